// Finds and reads theme files.
import { readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { expandTilde } from "../config/home.ts";
import { readJsonFile } from "../config/json-file.ts";
import { loadSettings } from "../config/settings.ts";
import type { Machine, ThemeColours } from "../hosts/terminal/surroundings.ts";
import { messageOf } from "../protocol/outcome.ts";
import { Type } from "../protocol/type.ts";
import type { Flags } from "./flags.ts";
import type { Workspace } from "./workspace.ts";

const COLOURS = Type.Record(Type.String(), Type.Union([Type.String(), Type.Integer({ minimum: 0, maximum: 255 })]));
const THEME_FILE = Type.Object({ name: Type.Optional(Type.String()), vars: Type.Optional(COLOURS), colors: COLOURS });

async function readTheme(file: string): Promise<[name: string, ThemeColours]> {
  const theme = await readJsonFile(file, THEME_FILE);
  if (!theme) throw new Error(`There is no theme in ${file}.`);
  const vars = new Map(Object.entries(theme.vars ?? {}));
  function resolved(role: string, given: string | number, through: string[] = []): string | number {
    const colour = typeof given === "string" ? given.trim() : given;
    if (typeof colour === "number" || /^(#|ok(lch|hsl)\(|$)/i.test(colour)) return colour;
    const next = vars.get(colour);
    if (next === undefined) throw new Error(`${file}: ${role} is "${colour}", which is neither a colour nor in vars.`);
    if (through.includes(colour)) throw new Error(`${file}: ${role} is "${colour}", which leads back to itself.`);
    return resolved(role, next, [...through, colour]);
  }
  const colours = Object.entries(theme.colors).map(([role, colour]) => [role, resolved(role, colour)] as const);
  return [theme.name?.trim() || basename(file, ".json"), Object.fromEntries(colours)];
}

function filesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  return readdirSync(path).flatMap((name) => (name.endsWith(".json") ? join(path, name) : []));
}

async function usualPlaces({ launch, agent }: Workspace): Promise<string[]> {
  const { settings, project } = await loadSettings(launch.home, agent.kernel.env.cwd, launch.approve);
  const folders = [launch.home, ...(project?.standing === "trusted" ? [project.folder] : [])];
  const places = folders.flatMap((folder) =>
    ["themes", ...(settings.themes ?? [])].map((path) => resolve(folder, expandTilde(path))),
  );
  return places.filter((path) => statSync(path, { throwIfNoEntry: false }));
}

/** Of two with one name, the later is used. */
export async function readThemes(workspace: Workspace, flags: Flags): ReturnType<Machine["themes"]> {
  const named = (flags.theme ?? []).map((path) => resolve(workspace.launch.cwd, expandTilde(path)));
  const places = [...(flags["no-themes"] ? [] : await usualPlaces(workspace)), ...named];
  const [themes, problems] = [new Map<string, ThemeColours>(), [] as string[]];
  for (const file of places.flatMap(filesAt))
    await readTheme(file).then(
      (theme) => themes.set(...theme),
      (error: unknown) => problems.push(messageOf(error)),
    );
  return { themes, problems };
}

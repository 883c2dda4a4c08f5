// Reads the theme files that the session has found.
import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { readJsonFile } from "../../config/json-file.ts";
import type { Machine, ThemeColours } from "../../hosts/terminal/surroundings.ts";
import type { Connection } from "../../protocol/connection.ts";
import { messageOf } from "../../protocol/outcome.ts";
import { Type } from "../../protocol/type.ts";

const COLOURS = Type.Record(Type.String(), Type.Union([Type.String(), Type.Integer({ minimum: 0, maximum: 255 })]));
const THEME_FILE = Type.Object({ name: Type.Optional(Type.String()), vars: Type.Optional(COLOURS), colors: COLOURS });

async function readTheme(file: string): Promise<[name: string, ThemeColours]> {
  const theme = await readJsonFile(file, THEME_FILE);
  if (!theme) throw new Error(`There is no theme in ${file}.`);
  const vars = new Map(Object.entries(theme.vars ?? {}));
  function resolved(role: string, given: string | number, through: string[] = []): string | number {
    const colour = typeof given === "string" ? given.trim() : given;
    if (typeof colour === "number" || /^(#|ok(lch|hsl)\(|$)/i.test(colour)) return colour;
    if (/^\d+$/.test(colour) && !vars.has(colour)) return Number(colour);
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

/** Of two with one name, the first is used. */
export async function readThemes(connection: Connection): ReturnType<Machine["themes"]> {
  const { resources } = await connection.send({ type: "get_resources" });
  const [themes, problems] = [new Map<string, ThemeColours>(), [] as string[]];
  for (const file of resources.flatMap(({ kind, path }) => (kind === "themes" ? filesAt(path) : [])))
    await readTheme(file).then(
      ([name, colours]) => themes.set(name, themes.get(name) ?? colours),
      (error: unknown) => problems.push(messageOf(error)),
    );
  return { themes, problems };
}

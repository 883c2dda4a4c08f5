import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { UsageError } from "../protocol/outcome.ts";
import { stricterOf } from "../protocol/permissions.ts";
import { type Settings, SETTINGS_SCHEMA } from "../protocol/settings.ts";
import { readJsonFile } from "./json-file.ts";
import type { Scope } from "./resources/discover.ts";
import { sharedSkillsOf } from "./resources/shared-skills.ts";
import type { Decision, Standing } from "./trust.ts";

/** A project may set these untrusted: they run nothing, and send nothing anywhere. */
const HARMLESS_KEYS = new Set(["$schema", "compaction"]);
/** These are never a project's to set. */
const USER_KEYS = new Set(["httpProxy", "reviewModel", "notifyCommand"]);
const INERT_FILES = /^(settings\.json|sessions|\.gitignore|\.DS_Store)$/;

export const TRUST_FILE = "trusted.json";

export interface ProjectConfig {
  folder: string;
  standing: Standing;
  /** Its resources, as it asks for them. */
  scope: Scope;
  /** Absent when `--approve` vouches for everything. */
  vet?: Decision["vet"];
  /** The settings and files that trust would load. */
  waiting: string[];
  /** The settings that no project gets. */
  refused: string[];
}

export interface LoadedSettings {
  settings: Settings;
  /** Without the project's. */
  user: Settings;
  project?: ProjectConfig;
  /** The config folder that was trusted with rules in it, and has since been changed, removed or shadowed. */
  lapsed?: string;
}

export const configFoldersOf = (cwd: string): string[] => [".cairn", ".pi"].map((name) => join(cwd, name));

/** `.cairn/`, or else `.pi/`. Nothing when the project is the folder that holds Cairn's own home. */
export function projectConfigFolder(cwd: string, home: string): string | undefined {
  const folder = configFoldersOf(cwd).find((path) => existsSync(path));
  return folder === home ? undefined : folder;
}

function isPlainObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function merged(base: unknown, over: unknown): unknown {
  if (!isPlainObject(base) || !isPlainObject(over)) return over;
  const keys = new Set([...Object.keys(base), ...Object.keys(over)]);
  return Object.fromEntries(
    [...keys].map((key) => [key, Object.hasOwn(over, key) ? merged(base[key], over[key]) : base[key]]),
  );
}

export async function readSettings(file: string): Promise<Settings> {
  const settings = (await readJsonFile(file, SETTINGS_SCHEMA)) ?? {};
  // Unknown keys are kept for extensions, but this slip would silently drop every rule.
  const misspelt = Object.keys(settings).find((key) => key !== "permissions" && /^per?m+i+s+i?ons?$/i.test(key));
  if (misspelt) throw new UsageError(`${file}: "${misspelt}" must be spelt "permissions".`);
  return settings;
}

/** A project can only add to what is asked and denied. Its file is protected, or the model could take that out again. */
function tightened(
  user: Settings["permissions"] = {},
  project: Settings["permissions"] = {},
  folder: string,
): Settings["permissions"] {
  return {
    ...user,
    level: stricterOf(user.level ?? "auto", project.level),
    ask: [...(user.ask ?? []), ...(project.ask ?? [])],
    deny: [...(user.deny ?? []), ...(project.deny ?? []), `write(${basename(folder)}/settings.json)`],
  };
}

async function decisionOn(home: string, scope: Scope): Promise<Decision | undefined> {
  return existsSync(join(home, TRUST_FILE)) ? (await import("./trust.ts")).decisionOn(home, scope) : undefined;
}

async function lapsedIn(home: string, cwd: string): Promise<string | undefined> {
  if (!existsSync(join(home, TRUST_FILE))) return undefined;
  return (await import("./trust-file.ts")).withRules(home, configFoldersOf(cwd));
}

/** `approve` takes the place of what the user has decided about the project. */
export async function loadSettings(home: string, cwd: string, approve: boolean | undefined): Promise<LoadedSettings> {
  const user = await readSettings(join(home, "settings.json"));
  const sharedSkills = sharedSkillsOf(cwd);
  // Skills in `.agents/` need trust too, which is kept under the name of the config folder.
  const folder = projectConfigFolder(cwd, home) ?? (sharedSkills.length > 0 ? join(cwd, ".cairn") : home);
  if (folder === home)
    return { settings: user, user, lapsed: approve === undefined ? await lapsedIn(home, cwd) : undefined };

  const { permissions, ...asked } = await readSettings(join(folder, "settings.json"));
  const refused = Object.keys(asked).filter((key) => USER_KEYS.has(key));
  const waiting = [
    ...Object.keys(asked).filter((key) => !USER_KEYS.has(key) && !HARMLESS_KEYS.has(key)),
    ...(statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : []).filter(
      (name) => !INERT_FILES.test(name),
    ),
    ...sharedSkills.map((path) => relative(folder, path)),
  ];
  const decided = approve === undefined ? undefined : approve ? "trusted" : "refused";
  const scope: Scope = { name: "project", base: folder, settings: asked, sharedSkills };
  const decision = decided || waiting.length === 0 ? undefined : await decisionOn(home, scope);
  const standing = decided ?? decision?.standing ?? "new";
  const isGranted = (key: string): boolean => HARMLESS_KEYS.has(key) || (standing === "trusted" && !USER_KEYS.has(key));
  const settings = merged(
    user,
    Object.fromEntries(Object.entries(asked).filter(([key]) => isGranted(key))),
  ) as Settings;
  if (permissions) settings.permissions = tightened(user.permissions, permissions, folder);
  if (permissions?.allow?.length) refused.push("permissions.allow");
  if (permissions?.level && permissions.level !== settings.permissions?.level) refused.push("permissions.level");
  return {
    settings,
    user,
    lapsed: decided || standing === "trusted" ? undefined : await lapsedIn(home, cwd),
    project: { folder, standing, scope, vet: decision?.vet, waiting: standing === "trusted" ? [] : waiting, refused },
  };
}

export function trustedFolderOf(project: ProjectConfig | undefined): string | undefined {
  return project?.standing === "trusted" ? project.folder : undefined;
}

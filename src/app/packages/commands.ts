// cairn install, remove, update and list.
import { join, relative, sep } from "node:path";
import { withChanges } from "../../config/json-edit.ts";
import { readTextFile } from "../../config/json-file.ts";
import { resourcesOfPackage, sourceIn } from "../../config/resources/discover.ts";
import { installFolderOf, rootOf, sourceOf } from "../../config/resources/sources.ts";
import { loadSettings, projectConfigFolder, readSettings } from "../../config/settings.ts";
import { messageOf, UsageError } from "../../protocol/outcome.ts";
import { RESOURCE_KINDS } from "../../protocol/resources.ts";
import type { PackageEntry } from "../../protocol/settings.ts";
import { createFiles } from "../../system/files.ts";
import type { Launch } from "../options.ts";
import { editProjectConfig } from "../own-edit.ts";
import { say } from "../print.ts";
import type { Invocation } from "../subcommands.ts";
import { fetchPackage, fetchUnlessThere, removeFolder } from "./fetch.ts";

/** One settings file's list of packages. */
interface Shelf {
  name: "user" | "project";
  base: string;
  entries: PackageEntry[];
}

const fileOf = ({ base }: Pick<Shelf, "base">): string => join(base, "settings.json");

async function shelfOf(name: Shelf["name"], { cwd, home }: Launch): Promise<Shelf> {
  const base = name === "user" ? home : (projectConfigFolder(cwd, home) ?? join(cwd, ".cairn"));
  if (name === "project" && base === home) throw new UsageError("This folder holds Cairn's home, and is no project.");
  return { name, base, entries: (await readSettings(fileOf({ base }))).packages ?? [] };
}

/** Installing runs a package's scripts, so a project's list counts only once it is trusted. */
async function usableShelves(launch: Launch): Promise<Shelf[]> {
  const { project } = await loadSettings(launch.home, launch.cwd, launch.approve);
  const hasOwn = project?.scope.settings.packages?.length;
  if (hasOwn && project.standing !== "trusted")
    await say(`The packages of ${project.folder} are left out. Run cairn trust, or pass --approve.`);
  const names = hasOwn && project.standing === "trusted" ? (["user", "project"] as const) : (["user"] as const);
  return Promise.all(names.map((name) => shelfOf(name, launch)));
}

const placeOf = ({ entries, base }: Shelf, identity: string): number =>
  entries.findIndex((entry) => sourceOf(sourceIn(entry), base).identity === identity);

async function change(shelf: Shelf, index: number, entry: PackageEntry | undefined, launch: Launch): Promise<void> {
  async function write(): Promise<void> {
    const text = withChanges((await readTextFile(fileOf(shelf))) || "{}\n", [[["packages", index], entry]]);
    await createFiles(launch.cwd).write(fileOf(shelf), Buffer.from(text));
  }
  if (shelf.name === "user") return write();
  if (!(await editProjectConfig(launch, write))) await say(`${shelf.base} is not trusted yet. Run cairn trust.`);
}

function discard(entry: PackageEntry, { base }: Shelf, home: string): void {
  const source = sourceOf(sourceIn(entry), base);
  if (source.type !== "folder") removeFolder(installFolderOf(source, base, home));
}

/** Such as `extensions: 1, skills: 2`. Empty for a package that brings nothing. */
async function contentsOf(entry: PackageEntry, shelf: Shelf, home: string): Promise<string> {
  const resources = await resourcesOfPackage(entry, shelf, home);
  return RESOURCE_KINDS.flatMap((kind) => {
    const count = resources.filter((resource) => resource.kind === kind).length;
    return count > 0 ? `${kind}: ${count}` : [];
  }).join(", ");
}

/** A project's own folder is written from its settings, so that it holds in every clone. */
function asWritten(given: string, shelf: Shelf, cwd: string): string {
  const source = sourceOf(given, cwd);
  if (source.type !== "folder") return given;
  return shelf.name === "user" ? source.path : relative(shelf.base, source.path).replaceAll(sep, "/") || ".";
}

async function installOne(given: string, shelf: Shelf, launch: Launch): Promise<void> {
  const { home, cwd } = launch;
  const text = asWritten(given, shelf, cwd);
  const source = sourceOf(text, shelf.base);
  const index = placeOf(shelf, source.identity);
  const old = shelf.entries[index];
  await fetchPackage(text, shelf.base, home);
  const contents = await contentsOf(text, shelf, home).catch((error: unknown) => {
    throw new UsageError(`${messageOf(error)}${source.type === "folder" ? " For one from npm, write npm:NAME." : ""}`);
  });
  const isMoved =
    !old || rootOf(sourceOf(sourceIn(old), shelf.base), shelf.base, home) !== rootOf(source, shelf.base, home);
  if (!contents) {
    if (isMoved) discard(text, shelf, home);
    throw new UsageError(`${given} holds no extensions, skills, prompts or themes.`);
  }
  await change(shelf, index, typeof old === "object" ? { ...old, source: text } : text, launch);
  if (old && isMoved) discard(old, shelf, home);
  await say(`Installed ${given} (${contents}).`);
}

/** One that fails doesn't keep the others from being fetched. */
async function fetchListed({ words, launch }: Invocation, fetch: typeof fetchPackage): Promise<number> {
  const wanted = words.map((given) => sourceOf(given, launch.cwd).identity);
  const listed = (await usableShelves(launch))
    .flatMap((shelf) => shelf.entries.map((entry) => ({ base: shelf.base, text: sourceIn(entry) })))
    .filter(({ base, text }) => wanted.length === 0 || wanted.includes(sourceOf(text, base).identity));
  if (listed.length < wanted.length) throw new UsageError("That package is not installed. See cairn list.");
  if (listed.length === 0) await say("No packages are listed in the settings.");
  let code = 0;
  for (const { base, text } of listed)
    try {
      await fetch(text, base, launch.home);
      await say(`${text} is in place.`);
    } catch (error) {
      await say(messageOf(error), process.stderr);
      code = 1;
    }
  return code;
}

/** With no source, it installs what the settings list and this machine lacks. */
export async function install(invocation: Invocation): Promise<number> {
  const { words, flags, launch } = invocation;
  if (words.length === 0) return fetchListed(invocation, fetchUnlessThere);
  for (const given of words) await installOne(given, await shelfOf(flags.local ? "project" : "user", launch), launch);
  return 0;
}

export const update = (invocation: Invocation): Promise<number> => fetchListed(invocation, fetchPackage);

export async function remove({ words, flags, launch }: Invocation): Promise<number> {
  if (words.length === 0) throw new UsageError("Name the package to remove. See cairn list.");
  for (const given of words) {
    const shelf = await shelfOf(flags.local ? "project" : "user", launch);
    const asListed = shelf.entries.findIndex((entry) => sourceIn(entry) === given);
    const index = asListed >= 0 ? asListed : placeOf(shelf, sourceOf(given, launch.cwd).identity);
    if (index < 0) throw new UsageError(`${given} is not in ${fileOf(shelf)}. See cairn list.`);
    await change(shelf, index, undefined, launch);
    discard(shelf.entries[index]!, shelf, launch.home);
    await say(`Removed ${given}.`);
  }
  return 0;
}

export async function list({ words, launch }: Invocation): Promise<number> {
  if (words.length > 0) throw new UsageError("cairn list takes no arguments. Put a prompt in quotes.");
  const shelves = (await usableShelves(launch)).filter(({ entries }) => entries.length > 0);
  if (shelves.length === 0) await say("No packages are installed.");
  for (const shelf of shelves) {
    await say(`${fileOf(shelf)}:`);
    for (const entry of shelf.entries)
      await say(`  ${sourceIn(entry)}  ${await contentsOf(entry, shelf, launch.home).catch(messageOf)}`);
  }
  return 0;
}

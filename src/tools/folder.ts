import { basename, dirname, join } from "node:path";
import type { FileFacts, Files, FolderEntry } from "../api/files.ts";
import { pathIn } from "../api/paths.ts";
import type { Target } from "./file-tools.ts";
import { likenessTo } from "./text.ts";

export async function sortedEntries(files: Files, path: string): Promise<FolderEntry[]> {
  const keyed = (await files.list(path)).map((entry) => ({ entry, key: entry.name.toLowerCase() }));
  return keyed.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key)).map(({ entry }) => entry);
}

export function labelOf({ name, kind }: FolderEntry): string {
  return kind === "folder" ? `${name}/` : name;
}

/** A path that the model can hand back as it is: from the project if it lies there, and otherwise absolute. */
export function nameOf(files: Files, path: string): string {
  return pathIn(files.resolve("."), path) ?? path;
}

/** Throws unless the target is a file or a folder. */
export async function factsOf(target: Target): Promise<FileFacts> {
  const facts = await target.files.stat(target.path);
  if (!facts) throw new Error(`${target.name} does not exist.${await nearNames(target)}`);
  if (facts.kind === "other") throw new Error(`${target.name} is a pipe, socket or device, not a file.`);
  return facts;
}

/** Finds the first part of the path that is missing, and names what resembles it. */
async function nearNames({ files, path, name }: Target): Promise<string> {
  // Small models write a path from the project as if the project were the root.
  const unrooted = name.replace(/^[/\\]+/, "");
  if (unrooted !== name && (await files.stat(files.resolve(unrooted)))) return ` Did you mean ${unrooted}?`;
  let missing = path;
  while (dirname(missing) !== missing && !(await files.stat(dirname(missing)))) missing = dirname(missing);
  const folder = dirname(missing);
  const entries = await sortedEntries(files, folder).catch(() => []);
  const padded = (name: string): string => `  ${name.toLowerCase()}  `;
  const likeness = likenessTo(padded(basename(missing)));
  const near = entries
    .map((entry) => ({ entry, score: likeness(padded(entry.name)) }))
    .filter(({ entry, score }) => score > 0 && entry.name !== basename(missing))
    .sort((a, b) => b.score - a.score)
    .slice(0, 3);
  const names = near.map(({ entry }) => labelOf({ ...entry, name: nameOf(files, join(folder, entry.name)) }));
  return names.length > 0 ? ` Did you mean ${names.join(" or ")}?` : "";
}

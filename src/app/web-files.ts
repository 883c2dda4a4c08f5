import { existsSync } from "node:fs";
import { mkdir, readdir, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, posix, resolve } from "node:path";
import { expandTilde } from "../config/home.ts";
import { messageOf, UsageError } from "../protocol/outcome.ts";
import type { Folder } from "../protocol/page.ts";
import { createFiles } from "../system/files.ts";
import { walk } from "../tools/walk.ts";

const MAX_COMPLETIONS = 30;
/** A walk gives what it has found by then, and serves the keystrokes of the next few seconds. */
const WALK_MS = 1500;
const FRESH_MS = 10_000;

/** On Windows no folder holds the drives, so the top of each lists the others. */
const otherDrives = (root: string): Folder["folders"] =>
  Array.from({ length: 24 }, (_, index) => `${String.fromCharCode(67 + index)}:\\`)
    .filter((drive) => process.platform === "win32" && drive !== root && existsSync(drive))
    .map((drive) => ({ name: drive, path: drive }));

export async function folderAt(base: string, given: string): Promise<Folder> {
  // Explorer's "Copy as path" adds quotes.
  const wanted = resolve(base, expandTilde(given.trim().replace(/^"(.*)"$/, "$1")));
  try {
    const path = await realpath(wanted);
    const folders: Folder["folders"] = [];
    for (const entry of await readdir(path, { withFileTypes: true })) {
      const inner = join(path, entry.name);
      const facts = entry.isSymbolicLink() ? await stat(inner).catch(() => undefined) : entry;
      if (facts?.isDirectory() && !entry.name.startsWith(".")) folders.push({ name: entry.name, path: inner });
    }
    folders.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
    const parent = dirname(path);
    return parent === path ? { path, folders: [...otherDrives(path), ...folders] } : { path, parent, folders };
  } catch (error) {
    const isAbsent = ["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "");
    throw new UsageError(isAbsent ? `There is no folder ${wanted}.` : `Cannot open ${wanted}: ${messageOf(error)}`);
  }
}

export async function createFolder(parent: string, name: string): Promise<Folder> {
  if (basename(name) !== name) throw new UsageError("A folder's name can't hold a slash.");
  await mkdir(join((await folderAt(parent, ".")).path, name), { recursive: true });
  return folderAt(parent, name);
}

let walked: { cwd: string; at: number; paths: Promise<string[]> } | undefined;

async function pathsIn(cwd: string): Promise<string[]> {
  const [paths, signal] = [[] as string[], AbortSignal.timeout(WALK_MS)];
  try {
    for await (const { relative, kind } of walk(createFiles(cwd), cwd, signal))
      paths.push(kind === "folder" ? `${relative}/` : relative);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return paths;
}

/** Paths that hold the query: those whose name starts with it first, and then the shortest. */
export async function completeFile(cwd: string, query: string): Promise<string[]> {
  if (walked?.cwd !== cwd || Date.now() - walked.at > FRESH_MS) walked = { cwd, at: Date.now(), paths: pathsIn(cwd) };
  const wanted = query.toLowerCase().replaceAll("\\", "/");
  return (await walked.paths)
    .filter((path) => path.toLowerCase().includes(wanted))
    .map((path) => ({ path, rank: posix.basename(path).toLowerCase().startsWith(wanted) ? 0 : 1 }))
    .sort((a, b) => a.rank - b.rank || a.path.length - b.path.length)
    .slice(0, MAX_COMPLETIONS)
    .map(({ path }) => path);
}

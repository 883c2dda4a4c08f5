import { existsSync } from "node:fs";
import { mkdir, readdir, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { expandTilde } from "../../config/home.ts";
import { messageOf, UsageError } from "../../protocol/outcome.ts";
import type { Folder } from "../../protocol/page.ts";
import { followLinks } from "../../system/files.ts";

/** On Windows no folder holds the drives, so the top of each lists the others. */
const otherDrives = (root: string): Folder["folders"] =>
  Array.from({ length: 24 }, (_, index) => `${String.fromCharCode(67 + index)}:\\`)
    .filter((drive) => process.platform === "win32" && drive !== root && existsSync(drive))
    .map((drive) => ({ name: drive, path: drive }));

export async function folderAt(base: string, given: string): Promise<Folder> {
  // Explorer's "Copy as path" adds quotes.
  const wanted = resolve(base, expandTilde(given.trim().replace(/^"(.*)"$/, "$1")));
  try {
    const path = followLinks(wanted);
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

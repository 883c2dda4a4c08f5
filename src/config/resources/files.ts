// Which files a path stands for, for each kind of resource.
import { readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import type { ResourceKind } from "../../protocol/resources.ts";

/** Far more than any collection of skills. A path such as `~` is refused here, instead of holding up the launch. */
const MOST_FOLDERS = 5000;

const ENDINGS: Record<ResourceKind, RegExp> = {
  extensions: /(?<!\.d)\.[cm]?[jt]s$/,
  skills: /\.md$/i,
  prompts: /\.md$/i,
  themes: /\.json$/i,
};

export function typeOf(path: string): "file" | "folder" | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isDirectory() ? "folder" : stats?.isFile() ? "file" : undefined;
  } catch {
    // A link that leads to itself, or a path through a file.
    return undefined;
  }
}

export const isOfKind = (kind: ResourceKind, path: string): boolean => ENDINGS[kind].test(path);

export function childrenOf(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => !name.startsWith(".") && name !== "node_modules")
    .sort()
    .map((name) => join(folder, name));
}

/** The folder and those below it, each once whatever links there are. It goes no deeper where `isLeaf`. */
export function foldersIn(root: string, isLeaf: (folder: string) => boolean = () => false): string[] {
  const found = new Map([[realpathSync.native(root), root]]);
  for (const folder of found.values()) {
    if (found.size > MOST_FOLDERS) throw new Error(`${root} holds over ${MOST_FOLDERS} folders.`);
    for (const child of isLeaf(folder) ? [] : childrenOf(folder)) {
      const real = typeOf(child) === "folder" && realpathSync.native(child);
      if (real && !found.has(real)) found.set(real, child);
    }
  }
  return [...found.values()];
}

function firstIn(folder: string, names: string[]): string | undefined {
  return names.map((name) => join(folder, name)).find((path) => typeOf(path) === "file");
}

export const indexIn = (folder: string): string | undefined => firstIn(folder, ["index.ts", "index.js"]);
const skillIn = (folder: string): string | undefined => firstIn(folder, ["SKILL.md"]);

/** A file stands for itself, and a folder for its own files of that kind. Skills are also looked for below it. */
export function filesAt(kind: ResourceKind, path: string): string[] {
  const type = typeOf(path);
  if (type !== "folder") return type ? [path] : [];
  const own = kind === "skills" ? skillIn(path) : undefined;
  if (own) return [own];
  const direct = childrenOf(path).filter((child) => isOfKind(kind, child) && typeOf(child) === "file");
  if (kind !== "skills") return direct;
  return [...direct, ...foldersIn(path, (folder) => !!skillIn(folder)).flatMap((folder) => skillIn(folder) ?? [])];
}

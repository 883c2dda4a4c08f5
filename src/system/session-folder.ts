import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { SessionHeader } from "../protocol/entries.ts";

/** A file name may have 255 bytes. Folders that are cut alike are told apart by the `cwd` in each header. */
const LONGEST_NAME_BYTES = 240;

export function projectSessionFolder(home: string, cwd: string): string {
  const name = Buffer.from(cwd.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-"));
  return join(home, "sessions", `--${name.subarray(-LONGEST_NAME_BYTES).toString()}--`);
}

export function sessionFileName({ timestamp, id }: SessionHeader): string {
  return `${timestamp.replace(/[:.]/g, "-")}_${id}.jsonl`;
}

export function subagentFolderOf(sessionFile: string): string {
  return `${sessionFile}.subagents`;
}

export function sessionIdOf(file: string): string {
  return /(?:^|[\\/])[^_\\/]*_([^\\/]*)\.jsonl$/.exec(file)?.[1] ?? "";
}

function pathsIn(folder: string): string[] {
  return statSync(folder, { throwIfNoEntry: false })?.isDirectory()
    ? readdirSync(folder).map((name) => join(folder, name))
    : [];
}

/** The most recently written first. */
export function sessionFilesIn(folder: string): string[] {
  return pathsIn(folder)
    .filter((path) => path.endsWith(".jsonl"))
    .map((path) => ({ path, stat: statSync(path, { throwIfNoEntry: false }) }))
    .filter(({ stat }) => stat?.size)
    .sort((a, b) => b.stat!.mtimeMs - a.stat!.mtimeMs)
    .map(({ path }) => path);
}

export function sessionFilesOfAllProjects(home: string): string[] {
  return pathsIn(join(home, "sessions")).flatMap(sessionFilesIn);
}

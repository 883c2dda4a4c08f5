import { posix } from "node:path";
import { createFiles } from "../system/files.ts";
import { walk } from "../tools/walk.ts";

const MAX_COMPLETIONS = 30;
/** A walk gives what it has found by then, and serves the keystrokes of the next few seconds. */
const WALK_MS = 1500;
const FRESH_MS = 10_000;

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

import * as fs from "node:fs";
import { homedir, tmpdir } from "node:os";
import * as paths from "node:path";
import type { FileFacts, Files } from "../api/files.ts";
import { realPathOf } from "./real-path.ts";

const MAX_LINKS = 40;

/**
 * Calls are synchronous inside: a trip through the thread pool takes longer than reading a source file.
 * `locate` says where the host keeps what commands see at a path.
 */
export function createFiles(cwd: string, locate = (path: string): string => path): Files {
  return {
    resolve(path) {
      // `@types/node` may be a real folder, and then the `@` is no mention.
      const mention = /^@[^/\\]*/.exec(path)?.[0];
      const meant = mention && !fs.existsSync(paths.join(cwd, mention)) ? path.slice(1) : path;
      const found = followLinks(locate(absolutePath(meant, cwd, paths)));
      // A symlink may lead into the commands' /tmp too.
      const located = locate(found);
      return located === found ? found : followLinks(located);
    },
    async stat(path) {
      const stats = statOf(path);
      return stats && { kind: kindOf(stats), size: stats.size, modifiedMs: stats.mtimeMs };
    },
    async read(path, range) {
      const stats = fs.statSync(path);
      if (!stats.isFile()) throw new Error(`${path} is not a regular file.`);
      // Without the flag, a pipe that took the file's place just now would block for ever.
      const file = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
      try {
        if (!range) return fs.readFileSync(file);
        return readRange(file, range.start, Math.max(0, Math.min(range.length, stats.size - range.start)));
      } finally {
        fs.closeSync(file);
      }
    },
    async write(path, bytes) {
      const { replaceFile } = await import("./replace-file.ts");
      const target = followLinks(path);
      if (process.platform === "win32") (await import("./windows-names.ts")).refuseOddName(target);
      replaceFile(target, bytes, statOf(target));
    },
    snapshot: async (roots) => (await import("./snapshot.ts")).takeSnapshot(roots),
    async list(path) {
      return fs
        .readdirSync(path, { withFileTypes: true })
        .map((entry) => ({ name: entry.name, kind: entry.isSymbolicLink() ? "link" : kindOf(entry) }));
    },
  };
}

/** `platform` is `node:path`, or one of its two flavours. */
export function absolutePath(path: string, cwd: string, platform: Pick<typeof paths, "sep" | "resolve">): string {
  const windows = platform.sep === "\\";
  const expanded = path.replace(windows ? /^~(?=$|[/\\])/ : /^~(?=$|\/)/, () => homedir());
  if (!windows) return platform.resolve(cwd, expanded);
  // Git Bash has the drives and the temporary folder at paths of its own.
  const native = expanded
    .replace(/^\/tmp(?=\/|$)/, () => tmpdir())
    .replace(/^\/(?:cygdrive\/)?([a-z])(?:\/|$)/i, "$1:/");
  return platform.resolve(cwd, native).replace(/^[a-z]:/, (drive) => drive.toUpperCase());
}

/** Resolves as much of an absolute path as exists. */
export function followLinks(path: string, followed = 0): string {
  try {
    return realPathOf(path);
  } catch {
    const parent = paths.dirname(path);
    if (parent === path) return path;
    const folder = followLinks(parent, followed);
    const candidate = paths.join(folder, paths.basename(path));
    const target = linkTarget(candidate);
    if (target === undefined) return candidate;
    if (followed >= MAX_LINKS) throw new Error(`${path} is a loop of symlinks.`);
    return followLinks(paths.resolve(folder, target), followed + 1);
  }
}

function linkTarget(path: string): string | undefined {
  try {
    return fs.readlinkSync(path);
  } catch {
    return undefined;
  }
}

function statOf(path: string): fs.Stats | undefined {
  try {
    return fs.statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOTDIR") return undefined;
    throw error;
  }
}

function kindOf(entry: fs.Stats | fs.Dirent): FileFacts["kind"] {
  if (entry.isFile()) return "file";
  return entry.isDirectory() ? "folder" : "other";
}

function readRange(file: number, start: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  let filled = 0;
  while (filled < length) {
    const count = fs.readSync(file, bytes, filled, length - filled, start + filled);
    if (count === 0) break;
    filled += count;
  }
  return bytes.subarray(0, filled);
}

// Turns paths into items, reading only the files whose stat has changed since any process last read them.
import * as fs from "node:fs";
import { chunksOf, hashOfChunks, type Pace } from "./content.ts";
import { type Listing, TooLarge } from "./listing.ts";
import { ownOutput } from "./own-output.ts";
import { type Stamp, StatCache } from "./stat-cache.ts";
import { type Item, nameOf, onDisk, OWN, type Tree, UNREADABLE } from "./tree.ts";

export const MB = 1 << 20;
const MOST_BYTES = 1024 * MB;

export interface Sizes {
  /** The first of these that keeps the total within the limit is the size of the largest file that is read. */
  cutoffs: number[];
  isWanted?(path: string, size: number): boolean;
}

export function lstat(path: fs.PathLike): fs.Stats | undefined {
  try {
    return fs.lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOTDIR") return undefined;
    throw error;
  }
}

const permissions = (mode: number): string => (mode & 0o7777).toString(8);
export const fileItem = (mode: number, hash: string): Item => `file:${permissions(mode)}:${hash}`;

export const statItem = (stats: Pick<fs.Stats, "mode" | "size" | "mtimeMs" | "ctimeMs">): Item =>
  `stat:${permissions(stats.mode)}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`;

/** For anything but a regular file. */
export function plainItem(path: fs.PathLike, stats: fs.Stats): Item {
  if (stats.isDirectory()) return `folder:${permissions(stats.mode)}`;
  return stats.isSymbolicLink()
    ? `link:${nameOf(fs.readlinkSync(path, "buffer"))}`
    : "omitted:a pipe, socket or device";
}

export class Reader {
  private readonly root: string;
  private readonly cacheFile: string;
  private cache: StatCache | undefined;

  constructor(root: string, cacheFile: string) {
    this.root = root;
    this.cacheFile = cacheFile;
  }

  async read(paths: Listing["paths"], sizes: Sizes, pace: Pace): Promise<Tree> {
    const startedAt = Date.now();
    // With `cairn > log.txt`, the project would never be the same twice.
    const isOutput = ownOutput();
    const tree: Tree = new Map();
    const totals = sizes.cutoffs.map(() => 0);
    const smallest = Math.min(...sizes.cutoffs);
    /** Files that are not in the cache, or that may prove too large. */
    const undecided: { path: string; stamp: Stamp & { mode: number }; item?: Item }[] = [];

    const itemAt = (path: string): Item | undefined => {
      const file = onDisk(this.root, path);
      const stats = lstat(file);
      if (!stats?.isFile()) return stats && plainItem(file, stats);
      const { mode, size, mtimeMs, ctimeMs, ino } = stats;
      if (isOutput(file, stats)) return OWN;
      if (sizes.isWanted?.(path, size) === false) return statItem(stats);
      for (let at = 0; at < totals.length; at++) if (size <= sizes.cutoffs[at]!) totals[at]! += size;
      const item = (this.cache ??= new StatCache(this.cacheFile)).get(path, stats);
      if (item && size <= smallest) return item;
      undecided.push({ path, stamp: { mode, size, mtimeMs, ctimeMs, ino }, item });
      return statItem(stats);
    };
    await pace.each(paths, (entry) => {
      try {
        const item = entry[1] ?? itemAt(entry[0]);
        if (item) tree.set(entry[0], item);
      } catch {
        tree.set(entry[0], UNREADABLE);
      }
    });

    const cutoff = sizes.cutoffs.find((_, at) => totals[at]! <= MOST_BYTES);
    if (cutoff === undefined) throw new TooLarge("its files take more than 1 GB");
    const read: Parameters<StatCache["learn"]>[0] = [];
    await pace.each(undecided, ({ path, stamp, item: known }) => {
      const item = stamp.size > cutoff ? undefined : (known ?? this.readFile(path, stamp.mode));
      if (item) tree.set(path, item);
      if (item && !known) read.push({ path, stamp, item });
    });
    this.cache?.learn(read, startedAt, tree);
    return tree;
  }

  private readFile(path: string, mode: number): Item | undefined {
    try {
      return fileItem(mode, hashOfChunks(chunksOf(onDisk(this.root, path))));
    } catch {
      return undefined;
    }
  }
}

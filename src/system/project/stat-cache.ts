// What each file held when it last had a given stat. It only saves time, so a cache that fails is done without.
import * as fs from "node:fs";
import { dirname } from "node:path";
import { readStored, writeStored } from "./stored.ts";
import type { Item } from "./tree.ts";

const FIELDS = 4;
/** What it costs to open a file, to wait for the disk in a save, and to save a row, in bytes hashed. */
const [OPENING_BYTES, SAVING_BYTES, ROW_BYTES] = [20_000, 1_000_000, 200];

export type Stamp = Pick<fs.Stats, "size" | "mtimeMs" | "ctimeMs" | "ino">;

/** In columns, and the numbers as bytes: an object for each file took longer to parse than the file to stat. */
interface Stored {
  paths: string[];
  items: Item[];
  stamps: string;
}

/** A file written within the clock's present tick could be written again with no trace in its stat. */
function hasSettled({ mtimeMs, ctimeMs }: Stamp, now: number): boolean {
  const tick = ctimeMs % 10 === 0 ? 2500 : 50;
  return now - ctimeMs > tick && Math.abs(now - mtimeMs) > tick;
}

export class StatCache {
  private readonly file: string;
  private paths: string[] = [];
  /** Scans ask in the order of the rows, so this is seldom needed. */
  private index: Map<string, number> | undefined;
  private nextRow = 0;
  private items: Item[] = [];
  private stamps: Float64Array = new Float64Array();
  private unsavedBytes = 0;

  constructor(file: string) {
    this.file = file;
    try {
      const stored = readStored<Stored>(file);
      if (stored)
        this.use(
          stored.paths,
          stored.items,
          new Float64Array(new Uint8Array(Buffer.from(stored.stamps, "base64")).buffer),
        );
    } catch {}
  }

  /** No program can put a ctime back, and a change of mode moves it too. */
  get(path: string, { size, mtimeMs, ctimeMs, ino }: Stamp): Item | undefined {
    const row = this.rowOf(path);
    if (row === undefined) return undefined;
    const { stamps } = this;
    const at = row * FIELDS;
    const isSame =
      stamps[at] === size && stamps[at + 1] === mtimeMs && stamps[at + 2] === ctimeMs && stamps[at + 3] === ino;
    return isSame ? this.items[row] : undefined;
  }

  /** Adds files whose stat was taken after `since`, and forgets those that are no longer `present`. */
  learn(read: { path: string; stamp: Stamp; item: Item }[], since: number, present: ReadonlyMap<string, Item>): void {
    const settled = read.filter(({ stamp }) => hasSettled(stamp, since));
    if (settled.length === 0) return;
    const [paths, items]: [string[], Item[]] = [[], []];
    const room = new Float64Array((this.paths.length + settled.length) * FIELDS);
    const renewed = new Map(settled.map((file) => [file.path, file]));
    const add = (path: string, item: Item, stamp: ArrayLike<number>): void => {
      room.set(stamp, paths.length * FIELDS);
      paths.push(path);
      items.push(item);
    };
    present.forEach((now, path) => {
      if (now.startsWith("folder:")) return;
      const [row, file] = [this.rowOf(path), renewed.get(path)];
      if (file) add(path, file.item, [file.stamp.size, file.stamp.mtimeMs, file.stamp.ctimeMs, file.stamp.ino]);
      else if (row !== undefined) add(path, this.items[row]!, this.stamps.subarray(row * FIELDS, (row + 1) * FIELDS));
    });
    this.use(paths, items, room);
    // Reading a few small files again costs the next process less than writing all of this does.
    this.unsavedBytes += settled.reduce((sum, { stamp }) => sum + stamp.size + OPENING_BYTES, 0);
    if (this.unsavedBytes < SAVING_BYTES + paths.length * ROW_BYTES) return;
    this.unsavedBytes = 0;
    const stamps = Buffer.from(room.buffer, 0, paths.length * FIELDS * room.BYTES_PER_ELEMENT).toString("base64");
    try {
      fs.mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
      writeStored(this.file, { paths, items, stamps } satisfies Stored);
    } catch {}
  }

  private rowOf(path: string): number | undefined {
    const row =
      this.paths[this.nextRow] === path
        ? this.nextRow
        : (this.index ??= new Map(this.paths.map((known, at) => [known, at]))).get(path);
    if (row !== undefined) this.nextRow = (row + 1) % this.paths.length;
    return row;
  }

  private use(paths: string[], items: Item[], stamps: Float64Array): void {
    [this.paths, this.items, this.stamps] = [paths, items, stamps];
    [this.index, this.nextRow] = [undefined, 0];
  }
}

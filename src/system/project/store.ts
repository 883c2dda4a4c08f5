// One project's records of change, its lock, and their pruning.
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import type { ChangeSet } from "../../protocol/changes.ts";
import { alone, PATIENCE_MS } from "../lock.ts";
import type { Pace } from "./content.ts";
import type { HistoryChange, Repository } from "./history.ts";
import type { Packs } from "./packs.ts";
import { lstat, MB } from "./reader.ts";
import { readStored, writeStored } from "./stored.ts";
import { type Difference, hashOf, type Item } from "./tree.ts";

const MOST_RECORDS = 20;
const MOST_AGE_MS = 30 * 24 * 3600_000;
/** Of contents that only earlier states have. */
const MOST_OLD_BYTES = 1024 * MB;

type About = Pick<ChangeSet, "id" | "sessionId" | "label" | "at">;

/** Its file's mtime is when its process was last alive. */
export interface OpenRecord extends About {
  kind: "open";
  files: [string, Item][];
  history?: { repository: Repository; files: [string, Item][] };
}

export interface ClosedRecord extends About {
  kind: ChangeSet["kind"];
  files: Difference[];
  history?: HistoryChange;
}

export type ChangeRecord = OpenRecord | ClosedRecord;

function hashesIn({ files, history }: ChangeRecord): string[] {
  const items = [...files, ...(history?.files ?? [])].flatMap(([, ...sides]) => sides);
  return items.flatMap((item) => hashOf(item) ?? []);
}

export class Store {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
  }

  get exists(): boolean {
    return lstat(this.folder) !== undefined;
  }

  locked<Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    return alone(join(this.folder, "store"), work, signal);
  }

  fileOf(id: number): string {
    return join(this.folder, `${id}.json`);
  }

  /** Where an undo puts earlier versions that it can't put back. */
  copiesOf(id: number): string {
    return join(this.folder, `${id}.copies`);
  }

  /** Newest first. */
  ids(): number[] {
    const ids = fs.readdirSync(this.folder).flatMap((name) => /^\d+(?=\.json$)/.exec(name) ?? []);
    return ids.map(Number).sort((a, b) => b - a);
  }

  nextId(): number {
    return (this.ids()[0] ?? 0) + 1;
  }

  /** Nothing if it is damaged. */
  read(id: number): ChangeRecord | undefined {
    const record = readStored<ChangeRecord>(this.fileOf(id));
    return Array.isArray(record?.files) ? record : undefined;
  }

  write(record: ChangeRecord): void {
    writeStored(this.fileOf(record.id), record);
  }

  remove(id: number): void {
    for (const path of [this.fileOf(id), this.copiesOf(id)]) fs.rmSync(path, { recursive: true, force: true });
  }

  /** `packs` have just kept the project as it is. `records` are newest first, and the newest always stays. */
  async prune(records: ChangeRecord[], packs: Packs, pace: Pace): Promise<void> {
    let oldBytes = 0;
    for (const [index, record] of records.entries()) {
      const hashes = new Set(hashesIn(record));
      oldBytes += packs.costOf(hashes);
      const isSpent = index >= MOST_RECORDS || oldBytes > MOST_OLD_BYTES || Date.now() - record.at > MOST_AGE_MS;
      if (isSpent && index > 0 && record.kind !== "open") this.remove(record.id);
      else for (const hash of hashes) packs.retain(hash);
    }
    await packs.prune(pace);
  }

  /** Removes what crashes left half written, and the stores of projects no longer used. Taking a lock touches a store. */
  sweep(): void {
    const parent = dirname(this.folder);
    const removeIfOlder = (path: string, ms: number): void => {
      if (Date.now() - (lstat(path)?.mtimeMs ?? Infinity) > ms) fs.rmSync(path, { recursive: true, force: true });
    };
    for (const name of fs.readdirSync(this.folder))
      if (name.endsWith(".tmp")) removeIfOlder(join(this.folder, name), PATIENCE_MS);
    for (const name of fs.readdirSync(parent)) removeIfOlder(join(parent, name), MOST_AGE_MS);
  }
}

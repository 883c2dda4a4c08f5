import type { LogStore } from "../../api/log-store.ts";
import {
  type Entry,
  type EntryBody,
  markOf,
  type Marks,
  type SessionHeader,
  type TreeNode,
} from "../../protocol/entries.ts";
import { UsageError } from "../../protocol/outcome.ts";
import { parseLog } from "./parse.ts";

interface Listing {
  /** In the order written, so a parent comes before its children. */
  entries: Entry[];
  /** From the root to the leaf. */
  branch: Entry[];
}

const ID_COUNT = 2 ** 32;
/** Odd, so that a walk visits every id before it repeats one. */
const ID_STRIDE = 0x9e3779b9;

/** Looking at a session, or choosing its model, leaves no file behind. */
function isWorthAFile(entry: Entry): boolean {
  return entry.type === "message" || entry.type === "session_info";
}

/** What still matters once it is compacted: requests, choices and records, as opposed to the steps of the work. */
function isLasting(entry: Entry): boolean {
  if (entry.type === "message") return entry.message.role === "user";
  if (entry.type === "custom") return !(markOf(entry, "cairn:intent") ?? markOf(entry, "cairn:decision"));
  return entry.type.endsWith("_change") || entry.type === "session_info" || entry.type === "label";
}

/** The entries that lead from `after` to `last`, unless one is missing. */
function findPath(entries: readonly Entry[], after: string | null, last: string | null): Entry[] | undefined {
  const path: Entry[] = [];
  let next = last;
  entries.findLast((entry) => {
    if (entry.id === next && next !== after) {
      path.push(entry);
      next = entry.parentId;
    }
    return next === after;
  });
  return next === after ? path.reverse() : undefined;
}

function noEntry(id: string | null): never {
  throw new UsageError(`This session has no entry "${id}".`);
}

/**
 * A session's entries: an append-only tree, and the branch that new entries grow from.
 * `entries` and `branch` are complete, and may have to read the file. What runs at every step uses `outline`.
 */
export class SessionLog {
  readonly header: SessionHeader;
  /** All but the steps that were compacted long ago. Nothing that the model's context holds is missing. */
  outline: Listing;
  private held: Listing | undefined;
  /** Whether anyone has wanted the whole log since the last compaction. */
  private isWanted = false;
  private readonly store: LogStore;
  private readonly inheritedIds: Set<string>;
  private lastId = Math.floor(Math.random() * ID_COUNT);
  private isStored: boolean;

  constructor(store: LogStore, header: SessionHeader, entries: Entry[], source: "stored" | "new") {
    this.store = store;
    this.header = header;
    this.inheritedIds = new Set(entries.map(({ id }) => id));
    const branch = findPath(entries, null, entries.at(-1)?.id ?? null)!;
    this.held = { entries, branch };
    this.outline = { entries: [...entries], branch: [...branch] };
    this.isStored = source === "stored";
    if (!this.isStored && entries.some(isWorthAFile)) this.storeAll([]);
  }

  get entries(): Entry[] {
    return this.whole().entries;
  }

  get branch(): Entry[] {
    return this.whole().branch;
  }

  get file(): string | undefined {
    return this.store.file;
  }

  get leafId(): string | null {
    return this.outline.branch.at(-1)?.id ?? null;
  }

  get name(): string | undefined {
    return this.outline.entries.findLast((entry) => entry.type === "session_info")?.name || undefined;
  }

  entry(id: string): Entry {
    const isIt = (entry: Entry): boolean => entry.id === id;
    return this.outline.entries.findLast(isIt) ?? this.entries.findLast(isIt) ?? noEntry(id);
  }

  /** If the write fails, the entry is not added. */
  append(body: EntryBody | ((id: string) => EntryBody)): Entry {
    const id = this.unusedId();
    const { type, ...fields } = typeof body === "function" ? body(id) : body;
    const entry = { type, id, parentId: this.leafId, timestamp: new Date().toISOString(), ...fields } as Entry;
    if (this.isStored) this.store.append(`${JSON.stringify(entry)}\n`);
    else if (isWorthAFile(entry)) this.storeAll([entry]);
    for (const listing of [this.outline, this.held]) {
      listing?.entries.push(entry);
      listing?.branch.push(entry);
    }
    return entry;
  }

  mark<Kind extends keyof Marks>(kind: Kind, data: Marks[Kind]): Entry {
    return this.append({ type: "custom", customType: kind, data });
  }

  /** Leaves the steps before `first` to the file, unless the whole log is in use: reading it again and again would cost more. */
  releaseBefore(first: Entry): void {
    const { entries, branch } = this.outline;
    const thinned = (list: Entry[]): Entry[] => {
      const start = list.lastIndexOf(first);
      return list.filter((entry, index) => index >= start || isLasting(entry));
    };
    this.outline = { entries: thinned(entries), branch: thinned(branch) };
    if (this.store.lines && !this.isWanted) this.held = undefined;
    this.isWanted = false;
  }

  pathTo(id: string | null): Entry[] {
    return this.between(null, id);
  }

  /** The path to `last` from its ancestor `after`, which is left out. */
  between(after: string | null, last: string | null): Entry[] {
    return findPath(this.outline.entries, after, last) ?? findPath(this.entries, after, last) ?? noEntry(last);
  }

  /** The move is stored by the next entry, as its parent. */
  moveTo(id: string | null): void {
    const whole = this.whole();
    whole.branch = this.pathTo(id);
    this.outline = { entries: [...whole.entries], branch: [...whole.branch] };
  }

  tree(): TreeNode[] {
    const roots: TreeNode[] = [];
    const nodes = new Map<string | null, TreeNode>();
    for (const entry of this.entries) {
      const node: TreeNode = { entry, children: [] };
      nodes.set(entry.id, node);
      (nodes.get(entry.parentId)?.children ?? roots).push(node);
      const labelled = entry.type === "label" && nodes.get(entry.targetId);
      if (labelled) labelled.label = entry.label;
    }
    return roots;
  }

  close(): void {
    this.store.close();
  }

  private whole(): Listing {
    this.isWanted = true;
    return (this.held ??= this.readBack());
  }

  private readBack(): Listing {
    const known = new Map(this.outline.entries.map((entry) => [entry.id, entry]));
    const entries = parseLog(this.store.lines!(), this.file!).entries.map((entry) => known.get(entry.id) ?? entry);
    const branch = findPath(entries, null, this.leafId);
    if (!branch)
      throw new UsageError(`Another program has cut ${this.file} short, so the session's earlier steps can't be read.`);
    return { entries, branch };
  }

  private storeAll(more: Entry[]): void {
    this.store.append([this.header, ...this.entries, ...more].map((record) => `${JSON.stringify(record)}\n`).join(""));
    this.isStored = true;
  }

  private unusedId(): string {
    for (;;) {
      this.lastId = (this.lastId + ID_STRIDE) % ID_COUNT;
      const id = this.lastId.toString(16).padStart(8, "0");
      if (!this.inheritedIds.has(id)) return id;
    }
  }
}

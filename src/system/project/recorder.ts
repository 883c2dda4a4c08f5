// Opens a record before a run's first change, and closes it with what the run changed.
import { statSync, utimes } from "node:fs";
import { join } from "node:path";
import type { Checkpoint, Checkpoints, Span } from "../../api/checkpoints.ts";
import { pathIn } from "../../api/paths.ts";
import { messageOf } from "../../protocol/outcome.ts";
import { claim } from "../lock.ts";
import { Pace } from "./content.ts";
import { findRepository, historyChange, readHistory, type Repository } from "./history.ts";
import { Packs } from "./packs.ts";
import { lstat, Reader } from "./reader.ts";
import { KnownScan, type Scanner } from "./scanner.ts";
import type { ChangeRecord, ClosedRecord, OpenRecord, Store } from "./store.ts";
import {
  DEPENDENCIES,
  type Difference,
  differences,
  foldersAbove,
  isWithin,
  type Item,
  kindOf,
  onDisk,
  OVERTAKEN,
  OWN,
  type Tree,
} from "./tree.ts";

const HEARTBEAT_MS = 500;
/** How long after its last heartbeat a killed run's commands may still have been writing. */
const AFTERLIFE_MS = 1500;

const isKept = (item: Item): boolean => !item.startsWith("omitted:") && !item.startsWith("stat:");

export class Recorder {
  private readonly scanner: Scanner;
  private readonly store: Store;
  private readonly historyReaders = new Map<string, Reader>();

  constructor(scanner: Scanner, store: Store) {
    this.scanner = scanner;
    this.store = store;
  }

  openPacks(): Packs {
    return new Packs(join(this.store.folder, "packs"));
  }

  readHistory(repository: Repository, pace: Pace): Promise<Tree> {
    const { folder } = repository;
    const reader = this.historyReaders.get(folder) ?? new Reader(folder, join(this.store.folder, "history.cache"));
    this.historyReaders.set(folder, reader);
    return readHistory(repository, reader, pace);
  }

  /** Newest first. Closes the records of runs that died, so an open one is under way. Needs the lock. */
  async records(pace: Pace): Promise<ChangeRecord[]> {
    const records: ChangeRecord[] = [];
    for (const id of this.store.ids()) {
      let record = this.store.read(id);
      const file = this.store.fileOf(id);
      const owner = record?.kind === "open" ? claim(file) : undefined;
      if (record?.kind === "open" && owner && "release" in owner) {
        owner.release();
        record = await this.close(record, "killed", [[statSync(file).mtimeMs + AFTERLIFE_MS, Infinity]], pace);
      }
      if (record) records.push(record);
    }
    return records;
  }

  async take(about: Parameters<Checkpoints["take"]>[0], signal?: AbortSignal): Promise<Checkpoint> {
    const { store, scanner } = this;
    const pace = new Pace(signal);
    const scan = await scanner.read(pace);
    const { tree } = scan;
    return store.locked(async () => {
      const records = await this.records(pace);
      const packs = this.openPacks();
      await packs.keep(scanner.root, tree, pace);
      let [history, historyProblem]: [OpenRecord["history"]?, string?] = [];
      try {
        const repository = findRepository(scanner.root);
        if (repository) {
          const historyTree = await this.readHistory(repository, pace);
          await packs.keep(repository.folder, historyTree, pace);
          history = { repository, files: [...historyTree] };
        }
      } catch (error) {
        signal?.throwIfAborted();
        historyProblem = messageOf(error);
      }
      // What can't be pruned now, as on a full disk, is pruned next time.
      await store
        .prune(records, packs, pace)
        .then(() => store.sweep())
        .catch(() => signal?.throwIfAborted());

      const record: OpenRecord = {
        kind: "open",
        id: store.nextId(),
        ...about,
        at: Date.now(),
        files: [...tree],
        history,
      };
      const file = store.fileOf(record.id);
      store.write(record);
      const owner = claim(file);
      const heartbeat = setInterval(() => utimes(file, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
      return {
        scan,
        historyProblem,
        holds: (path, stop) => this.holds(record, path, stop),
        close: async (idle) => {
          clearInterval(heartbeat);
          const release = (): void => ("release" in owner ? owner.release() : undefined);
          // Let go within the lock too, since the id of a run that changed nothing is used again.
          const closing = store.locked(() => this.close(record, "run", idle, new Pace()).finally(release));
          return (await closing.finally(release)) !== undefined;
        },
      };
    }, signal);
  }

  private async holds({ files, history }: OpenRecord, path: string, signal?: AbortSignal): Promise<boolean> {
    const { root } = this.scanner;
    const inner = pathIn(root, path);
    const now = inner === undefined ? undefined : await this.scanner.scan(signal);
    if (inner === undefined || !(now instanceof KnownScan)) return false;
    const heldRepository = history?.files.every(([, item]) => isKept(item)) && pathIn(root, history.repository.folder);
    // What has come since counts too: it may be something left out that the run has moved here.
    return [...files, ...now.tree].every(([other, item]) => {
      if (isKept(item) || other === heldRepository) return true;
      return !isWithin(inner, other) && (item === DEPENDENCIES || !isWithin(other, inner));
    });
  }

  /** Nothing is recorded of a run that changed nothing. */
  private async close(
    open: OpenRecord,
    kind: "run" | "killed",
    idle: Span[],
    pace: Pace,
  ): Promise<ClosedRecord | undefined> {
    const { root } = this.scanner;
    const before: Tree = new Map(open.files);
    const after = await this.present(before, pace);
    const scannedAt = Date.now();
    const isForeign = (folder: string, path: string): boolean => {
      const stats = lstat(onDisk(folder, path));
      // A time in whole seconds is too coarse to tell, and one in the future is from another clock.
      if (!stats || stats.isDirectory() || stats.ctimeMs % 1000 === 0 || stats.ctimeMs > scannedAt + 1) return false;
      return idle.some(([from, to]) => from + 1 < stats.ctimeMs && stats.ctimeMs < to);
    };
    const repositoryPath = open.history && pathIn(root, open.history.repository.folder);
    const files = differences(before, after).flatMap(([path, was, is]): Difference[] => {
      if (was === OWN || is === OWN || (path === repositoryPath && !is)) return [];
      // What lies in a folder that was left out may have been there all along.
      if (foldersAbove(path).some((folder) => kindOf(before.get(folder)) === "omitted")) return [];
      return [[path, was, is && kindOf(is) !== "omitted" && isForeign(root, path) ? OVERTAKEN : is]];
    });

    const history = open.history && (await this.closeHistory(open.history, files.length > 0, isForeign, pace));
    if (!history && files.every(([, was, is]) => !was && (is === OVERTAKEN || is === DEPENDENCIES))) {
      this.store.remove(open.id);
      return undefined;
    }
    const record: ClosedRecord = { ...open, kind, files, history };
    this.store.write(record);
    // Only the diff needs these, so a full disk may go without them.
    const results: Tree = new Map(files.flatMap(([path, , is]) => (is ? [[path, is]] : [])));
    await this.openPacks()
      .keep(root, results, pace)
      .catch(() => {});
    return record;
  }

  /** If the run has removed the project or made it too large to scan, what it had is still looked at. */
  private async present(before: Tree, pace: Pace): Promise<Tree> {
    const scan = await this.scanner.scan();
    if (scan instanceof KnownScan) return scan.tree;
    return this.scanner.readPaths(
      [...before].map(([path, item]) => (kindOf(item) === "omitted" ? [path, item] : [path])),
      pace,
    );
  }

  private async closeHistory(
    { repository, files }: NonNullable<OpenRecord["history"]>,
    withFiles: boolean,
    isForeign: (folder: string, path: string) => boolean,
    pace: Pace,
  ): Promise<ClosedRecord["history"]> {
    // Where it can't be read, all of it counts as lost, and undo brings back whatever is really missing.
    const after = await this.readHistory(repository, pace).catch((): Tree => new Map());
    for (const [path, , is] of differences(new Map(files), after))
      if (kindOf(is) === "ref" && (isForeign(repository.folder, path) || isForeign(repository.folder, "packed-refs")))
        after.set(path, OVERTAKEN);
    return historyChange(repository, [new Map(files), after], withFiles);
  }
}

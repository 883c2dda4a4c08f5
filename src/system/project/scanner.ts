import { join } from "node:path";
import { pathIn } from "../../api/paths.ts";
import type { PathChange, Scan } from "../../api/project.ts";
import { messageOf } from "../../protocol/outcome.ts";
import { createFiles } from "../files.ts";
import { subagentFolderOf } from "../session-folder.ts";
import { digestOf, newHash, Pace } from "./content.ts";
import { type Listing, listProject, TooLarge } from "./listing.ts";
import type { Place } from "./project.ts";
import { MB, Reader } from "./reader.ts";
import { changedPath, differences, type Item, kindOf, type Tree } from "./tree.ts";

const CUTOFFS = [32 * MB, MB, MB / 16];
const LARGEST_IGNORED_FILE = MB;
const REFUSAL_STANDS_MS = 60_000;

const counted = (item: Item | null): Item | null => (kindOf(item) === "omitted" ? null : item);

export class KnownScan implements Scan {
  readonly tree: Tree;
  private readonly isIgnored: Listing["isIgnored"];
  private digest: string | undefined;

  constructor(tree: Tree, isIgnored: Listing["isIgnored"]) {
    this.tree = tree;
    this.isIgnored = isIgnored;
  }

  get fingerprint(): string {
    if (this.digest) return this.digest;
    const parts: string[] = [];
    this.tree.forEach((item, path) => item.startsWith("omitted:") || parts.push(path, item));
    return (this.digest = digestOf(newHash().update(JSON.stringify(parts))));
  }

  files(): string[] {
    return [...this.tree].flatMap(([path, item]) =>
      kindOf(item) === "file" && !this.isIgnored(path, false) ? path : [],
    );
  }

  changesSince(earlier: Scan): PathChange[] | undefined {
    if (!(earlier instanceof KnownScan)) return undefined;
    return differences(earlier.tree, this.tree).flatMap(([path, was, is]): PathChange[] => {
      const [before, after] = [counted(was), counted(is)];
      if (before === after) return [];
      const changed = changedPath([path, before, after]);
      const ignored = this.isIgnored(path, changed.isFolder) && earlier.isIgnored(path, changed.isFolder);
      return [{ ...changed, ignored }];
    });
  }
}

export class Scanner {
  readonly root: string;
  private readonly ownPaths: string[];
  private readonly reader: Reader;
  private refusal: { error: TooLarge; until: number } | undefined;

  constructor({ cwd, home, sessionFile }: Place, storeFolder: string) {
    this.root = cwd;
    this.ownPaths = sessionFile ? [home, sessionFile, `${sessionFile}.lock`, subagentFolderOf(sessionFile)] : [home];
    this.reader = new Reader(cwd, join(storeFolder, "files.cache"));
  }

  /** Throws if the project can't be scanned. */
  async read(pace: Pace): Promise<KnownScan> {
    if (this.refusal && performance.now() < this.refusal.until) throw this.refusal.error;
    try {
      const files = createFiles(this.root);
      const own = this.ownPaths.flatMap((path) => pathIn(this.root, files.resolve(path)) ?? []);
      if (own.includes("")) throw new TooLarge("it is Cairn's own folder");
      const listing = await listProject(files, this.root, own, pace);
      const isIgnored: Listing["isIgnored"] = (path, isFolder) => listing.isIgnored(path, isFolder);
      const isWanted = (path: string, size: number): boolean => size <= LARGEST_IGNORED_FILE || !isIgnored(path, false);
      return new KnownScan(await this.reader.read(listing.paths, { cutoffs: CUTOFFS, isWanted }, pace), isIgnored);
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
      this.refusal = {
        error: new TooLarge(`${this.root} is not scanned: ${error.message}`),
        until: performance.now() + REFUSAL_STANDS_MS,
      };
      throw this.refusal.error;
    }
  }

  /** Looks at these paths and no others. */
  readPaths(paths: Listing["paths"], pace: Pace): Promise<Tree> {
    return this.reader.read(paths, { cutoffs: [...CUTOFFS, 0] }, pace);
  }

  async scan(signal?: AbortSignal): Promise<Scan> {
    try {
      return await this.read(new Pace(signal));
    } catch (error) {
      signal?.throwIfAborted();
      const fingerprint = `unknown-${Date.now()}-${Math.random().toString(36).slice(2)}`;
      return { fingerprint, unknown: messageOf(error), files: () => [], changesSince: () => undefined };
    }
  }
}

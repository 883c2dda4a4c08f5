// A git repository's data, read as plain files. Git itself never runs, and so neither do its hooks or filters.
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathIn } from "../../api/paths.ts";
import type { UndoPlan } from "../../protocol/changes.ts";
import type { Pace } from "./content.ts";
import { entriesOf, type Listing, MOST_PATHS, TooLarge } from "./listing.ts";
import { lstat, type Reader } from "./reader.ts";
import { childOf, detailOf, type Difference, differences, kindOf, onDisk, type Tree } from "./tree.ts";

export interface Repository {
  /** The folder with the objects and refs. */
  folder: string;
  /** Where in it the project's own HEAD and index are: empty, or `worktrees/NAME`. */
  own: string;
  /** Whether people may be at work in it outside the project. */
  isShared: boolean;
}

export interface HistoryChange {
  repository: Repository;
  /** What HEAD led to afterwards. */
  position: string;
  /** The branch that was checked out before. */
  branch?: string;
  files: Difference[];
}

/** Locks, half-written files, and caches that git rebuilds. */
const PASSING =
  /\.lock$|^(FETCH_HEAD|gc\.(pid|log)|fsmonitor--daemon.*)$|(^|\/)objects\/(info\/(packs|commit-graph)|(.*\/)?(tmp_|multi-pack-index))/;
const REF = /^(refs\/|(worktrees\/[^/]+\/)?HEAD$)/;
const OBJECT = /^(modules\/.*\/)?objects\//;
/** Left as they are where they exist, so that the run's own commits can still be found. The stash's log is the stash. */
const REFLOG = /(^|\/)logs\/(?!refs\/stash$)/;
const LARGEST_POINTER = 4096;

function pointerIn(path: fs.PathLike): string | undefined {
  const stats = lstat(path);
  return stats?.isFile() && stats.size <= LARGEST_POINTER ? fs.readFileSync(path, "utf8").trim() : undefined;
}

export function findRepository(root: string, top: string = root): Repository | undefined {
  const dotGit = join(top, ".git");
  if (!lstat(dotGit)) return dirname(top) === top ? undefined : findRepository(root, dirname(top));
  const own = resolve(top, pointerIn(dotGit)?.replace(/^gitdir: */, "") ?? ".git");
  const common = resolve(own, pointerIn(join(own, "commondir")) ?? ".");
  if (!lstat(join(own, "HEAD")) || !lstat(join(common, "objects"))) return undefined;
  const folder = fs.realpathSync(common);
  const isShared = top !== root || lstat(join(folder, "worktrees")) !== undefined;
  return { folder, own: pathIn(folder, fs.realpathSync(own)) ?? "", isShared };
}

/** Refs appear by name and value, whether git keeps them loose or packed. */
export async function readHistory({ folder }: Repository, reader: Reader, pace: Pace): Promise<Tree> {
  if (!lstat(folder)?.isDirectory()) return new Map();
  const paths: Listing["paths"] = [];
  const refs: Tree = new Map();
  for (const pending = [""]; pending.length > 0;) {
    const parent = pending.pop()!;
    if (pace.isDue) await pace.rest();
    for (const { name, isFolder } of entriesOf(folder, parent)) {
      const path = childOf(parent, name);
      if (PASSING.test(path) || path === "packed-refs") continue;
      const value = !isFolder && REF.test(path) && pointerIn(onDisk(folder, path));
      if (value) refs.set(path, `ref:${value}`);
      else paths.push(path === "lfs" ? [path, "omitted:Git LFS objects"] : [path]);
      if (isFolder && path !== "lfs") pending.push(path);
    }
    if (paths.length > MOST_PATHS) throw new TooLarge(`it has more than ${MOST_PATHS} files`);
  }
  // After the loose ones, because git packs a ref before it removes the loose file.
  const packedRefs = join(folder, "packed-refs");
  const packed = lstat(packedRefs)?.isFile() ? fs.readFileSync(packedRefs, "utf8") : "";
  const tree = await reader.read(paths, { cutoffs: [Infinity] }, pace);
  // Git allows no `..`, backslash or colon in a name, so none of these leads out of its folder.
  for (const [, value, name] of packed.matchAll(/^([\da-f]+) (refs\/(?!.*\.\.)[^ \r\n\\:]+)\r?$/gm))
    tree.set(name!, `ref:${value}`);
  return new Map([...tree, ...refs]);
}

function branchOf({ own }: Repository, tree: Tree): string | undefined {
  return /^ref:ref: (.+)/.exec(tree.get(childOf(own, "HEAD")) ?? "")?.[1];
}

function positionOf(repository: Repository, tree: Tree): string {
  const names = [childOf(repository.own, "HEAD"), branchOf(repository, tree) ?? "", "reftable/tables.list"];
  return names.map((name) => tree.get(name) ?? "").join(" ");
}

/** Only what was overwritten or lost counts, since undo removes nothing from a repository. */
export function historyChange(
  repository: Repository,
  [before, after]: [Tree, Tree],
  withFiles: boolean,
): HistoryChange | undefined {
  const files = differences(before, after).filter(([, was]) => was && kindOf(was) !== "omitted");
  // Even `git status` rewrites the index.
  const matters = ([path, was, is]: Difference): boolean =>
    kindOf(was) !== "folder" && (withFiles || !is || !/(^|\/)index$/.test(path));
  if (!files.some(matters)) return undefined;
  // A later gc may drop what an old ref needs.
  if (files.some(([path]) => REF.test(path) || path.startsWith("reftable/")))
    for (const [path, item] of before)
      if (OBJECT.test(path) && after.get(path) === item) files.push([path, item, item]);
  return { repository, position: positionOf(repository, after), branch: branchOf(repository, before), files };
}

/** Brings back what is missing. It overwrites only what nobody can have built on, and keeps other old refs under a new name. */
export function planHistory(
  { repository, position, branch, files }: HistoryChange,
  now: Tree,
  id: number,
): { steps: Difference[]; left: UndoPlan["left"] } {
  const { own, isShared } = repository;
  const [head, index] = [childOf(own, "HEAD"), childOf(own, "index")];
  const hasMovedOn = positionOf(repository, now) !== position;
  const mayOverwrite = (path: string): boolean =>
    !hasMovedOn && !REFLOG.test(path) && (!isShared || [head, index, branch].includes(path));
  const movesHead = files.some(([path]) => path === head || path === branch);
  const [steps, left]: [Difference[], UndoPlan["left"]] = [[], []];
  for (const [path, before, after] of files) {
    const present = now.get(path) ?? null;
    if (present === before || kindOf(before) === "stat" || (present && kindOf(before) === "folder")) continue;
    const isUntouched = present === after || (path === index && movesHead);
    const isLost = !present && (!after || OBJECT.test(path));
    if (isLost || (isUntouched && mayOverwrite(path))) steps.push([path, present, before]);
    else if (kindOf(before) === "ref" && !detailOf(before!).startsWith("ref:")) {
      const saved = `refs/cairn/${id}/${path.replace(/^refs\//, "")}`;
      if (!now.has(saved)) steps.push([saved, null, before]);
      left.push({ path, reason: `other work may rest on it; its earlier commit is kept as ${saved}` });
    }
  }
  // A ref must never name an object that isn't there yet.
  const rank = ([path, , item]: Difference): number => (kindOf(item) === "folder" ? 0 : OBJECT.test(path) ? 1 : 2);
  return { steps: steps.sort((a, b) => rank(a) - rank(b)), left };
}

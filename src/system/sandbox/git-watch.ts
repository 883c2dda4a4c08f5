import { chmodSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isWithin, pathIn } from "../../api/paths.ts";
import { riskyLines } from "./git-config.ts";
import { entryAt, real } from "./paths.ts";
import type { Policy } from "./policy.ts";
import { controlsOf, gitFolderOf, namesIn, repositoryAt, smallText, withInnerGitFolders } from "./repository.ts";
import type { Tree } from "./tree.ts";

/** How many folders, nearest first, are searched for repositories around each command. */
const MOST_FOLDERS = 3000;
const LARGEST_CONFIG = 1_000_000;

interface Threat {
  path: string;
  /** Changes when the threat does. */
  identity: string;
  /** Of a config file. Without it the whole file is the threat. */
  line?: number;
}

function wholeFile(path: string): Threat[] {
  const stats = entryAt(path);
  return stats ? [{ path, identity: `${path} ${stats.ino} ${stats.ctimeMs}` }] : [];
}

const configLines = (path: string): string[] => readFileSync(path, "latin1").split("\n");

function configThreats(path: string, project: string): Threat[] {
  const stats = entryAt(path);
  if (!stats?.isFile() || stats.size > LARGEST_CONFIG || !(stats.mode & 0o400)) return wholeFile(path);
  const isInProject = (tree: string): boolean => isWithin(real(resolve(dirname(path), tree)), project);
  return riskyLines(configLines(path), isInProject).map(({ index, identity }) => ({
    path,
    identity: `${path} ${identity}`,
    line: index,
  }));
}

const THREATS_IN: Record<string, (path: string, project: string) => Threat[]> = {
  config: configThreats,
  "config.worktree": configThreats,
  // Git takes its hooks and config from the folder that this file names.
  commondir(path) {
    const isOfWorktree = basename(dirname(dirname(path))) === "worktrees" && entryAt(path)?.isFile();
    return isOfWorktree && smallText(path) === "../..\n" ? [] : wholeFile(path);
  },
  hooks(path) {
    const stats = entryAt(path);
    if (!stats?.isDirectory() || !(stats.mode & 0o400)) return wholeFile(path);
    return namesIn(path).flatMap((name) => (name.includes(".") ? [] : wholeFile(join(path, name))));
  },
};

/** Nothing is deleted: a file is renamed, and a setting becomes a comment. */
function disarm(path: string, lines: (number | undefined)[]): void {
  const folder = dirname(path);
  chmodSync(folder, entryAt(folder)!.mode | 0o700);
  const aside = `${path}.disarmed${entryAt(`${path}.disarmed`) ? `-${Date.now()}` : ""}`;
  if (lines.includes(undefined)) return renameSync(path, aside);
  const text = configLines(path).map((line, index) => (lines.includes(index) ? `# disarmed: ${line}` : line));
  writeFileSync(aside, text.join("\n"), { encoding: "latin1", flag: "wx" });
  renameSync(aside, path);
}

/**
 * The user's git runs hooks and configured programs outside the sandbox. Repositories that the user made are locked;
 * those that commands make stay open to `git config` and `rm -r`, and are searched after each command instead.
 */
export class GitWatch {
  readonly #policy: Policy;
  readonly #tree: Tree;
  readonly #madeByCommands = new Set<string>();
  readonly #ofUser = new Set<string>();
  readonly #startedMs = Date.now();
  #gitFolders = new Set<string>();
  #accepted = new Set<string>();

  constructor(policy: Policy, tree: Tree) {
    this.#policy = policy;
    this.#tree = tree;
  }

  /** The paths to lock, in repositories other than the project's own. */
  controlsOfUser(roots: string[]): string[] {
    for (const tree of this.#search(roots)) if (!this.#madeByCommands.has(tree)) this.#ofUser.add(tree);
    const others = [...this.#ofUser].filter((root) => root !== this.#policy.repository?.root);
    return others.flatMap((root) => repositoryAt(root) ?? []).flatMap(controlsOf);
  }

  /** Takes what the last search found to be the user's doing. For when no command or job is running. */
  acceptPresent(isOpen: (path: string) => boolean): void {
    this.#accepted = new Set(this.#threats(isOpen).map(({ identity }) => identity));
  }

  /** Disarms what commands have planted, and says so. */
  sweep(roots: string[], isOpen: (path: string) => boolean): string[] {
    for (const tree of this.#search(roots)) if (!this.#ofUser.has(tree)) this.#madeByCommands.add(tree);
    const planted = this.#threats(isOpen).filter(({ identity }) => !this.#accepted.has(identity));
    return [...new Set(planted.map(({ path }) => path))].map((path) => {
      const name = pathIn(this.#policy.cwd, path) ?? path;
      try {
        disarm(
          path,
          planted.flatMap((threat) => (threat.path === path ? [threat.line] : [])),
        );
        return `Disarmed ${name}: git hooks and settings that run programs are the user's to add.`;
      } catch (error) {
        return `${name} could make git run a program, and could not be disarmed: ${(error as Error).message}`;
      }
    });
  }

  /** Returns the working trees, and notes the git folders. */
  #search(roots: string[]): string[] {
    const trees: string[] = [];
    const gitFolders = this.#policy.repository ? [this.#policy.repository.shared] : [];
    for (const root of roots) {
      let count = 0;
      for (const { folder, names } of this.#tree.walk(root, () => count++ < MOST_FOLDERS)) {
        if (names.has(".git")) trees.push(folder);
        if (names.has("HEAD") && (names.has("objects") || names.has("commondir"))) gitFolders.push(folder);
      }
    }
    const outer = new Set([...gitFolders, ...trees.map((tree) => gitFolderOf(join(tree, ".git")))]);
    this.#gitFolders = new Set([...outer].flatMap(withInnerGitFolders));
    return trees;
  }

  #threats(isOpen: (path: string) => boolean): Threat[] {
    const all = [...this.#gitFolders].flatMap((folder) =>
      Object.entries(THREATS_IN).flatMap(([name, find]) =>
        isOpen(join(folder, name)) ? find(join(folder, name), this.#policy.cwd) : [],
      ),
    );
    // Whatever is older than the first command is the user's, even if it has only now come into view.
    return all.filter(({ path }) => (entryAt(path)?.ctimeMs ?? 0) >= this.#startedMs);
  }
}

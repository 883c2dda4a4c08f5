import { homedir, tmpdir } from "node:os";
import { delimiter, dirname, isAbsolute, join, sep } from "node:path";
import { isWithin } from "../../api/paths.ts";
import type { Access } from "../../api/sandbox.ts";
import { followLinks } from "../files.ts";
import { hashOf } from "../hash.ts";
import { credentialStores } from "./credentials.ts";
import { lineage, real } from "./paths.ts";
import { controlsOf, repositoryAround, type Repository } from "./repository.ts";

/** Holds for the path and all below it, until a longer path says otherwise. Of equal paths the later holds. */
export interface Rule {
  path: string;
  access: Access;
}

export interface Places {
  cwd: string;
  /** Cairn's own folder. */
  home: string;
  /** The session's saved output. */
  outputs: string;
}

export interface Glob {
  /** Nothing outside this folder matches. */
  base: string;
  matches(path: string): boolean;
}

/** Where the host keeps sockets, devices and the environment of its processes. Commands get their own. */
export const SYSTEM_FOLDERS = process.platform === "linux" ? ["/run", "/proc", "/dev"] : [];
const GIT_CONTROL =
  /[\\/]\.git(?:[\\/](?:(?:modules|worktrees)[\\/].+[\\/])?(?:hooks(?:[\\/].*)?|config(?:\.worktree)?|commondir))?$/i;

export function ruleFor(path: string, rules: readonly Rule[]): Rule | undefined {
  let best: Rule | undefined;
  for (const rule of rules) if (rule.path.length >= (best?.path.length ?? 0) && isWithin(path, rule.path)) best = rule;
  return best;
}

export const rulesOf = (access: Access, paths: readonly string[]): Rule[] => paths.map((path) => ({ path, access }));

/** Says who may touch what. It knows nothing of how that is enforced. */
export class Policy {
  readonly cwd: string;
  readonly userHome = real(homedir());
  /** The session's own, which bubblewrap also shows as /tmp. */
  readonly temporary: string;
  /** One for each project, so that what a command plants there reaches no other. */
  readonly caches: string;
  readonly repository: Repository | undefined;
  readonly globs: Glob[] = [];
  readonly home: string;
  readonly #stores: string[];
  readonly #shown: string[];
  #rules: Rule[] | undefined;

  constructor({ cwd, home, outputs }: Places) {
    this.cwd = cwd;
    this.home = followLinks(home);
    this.#shown = [followLinks(outputs), real(join(this.home, "skills"))];
    this.temporary = join(this.#shown[0]!, "tmp");
    this.caches = join(this.home, "cache", "packages", hashOf(cwd));
    this.#stores = credentialStores(this.userHome, process.env).filter((path) => isAbsolute(path));
    const repository = repositoryAround(cwd);
    this.repository = repository && !this.holdsHome(repository.root) ? repository : undefined;
  }

  holdsHome(folder: string): boolean {
    return isWithin(this.userHome, folder);
  }

  show(path: string): void {
    this.#shown.push(real(path));
    this.#rules = undefined;
  }

  /** Looks at the disk again. The rules leave out the host's /tmp, and what the globs match. */
  refresh(): Rule[] {
    const stores = this.#stores.map(real).filter((path) => path !== this.home);
    const secrets = [this.home, ...stores];
    const isSecret = (path: string): boolean => secrets.some((secret) => isWithin(path, secret));
    const isShowable = (path: string): boolean =>
      path !== this.home && !stores.some((store) => isWithin(path, store) && !isWithin(this.home, store));
    const project = [this.cwd, ...(this.repository ? [this.repository.shared] : [])];
    const writable = project.filter((path) => !this.holdsHome(path) && !isSecret(path));
    const shown = this.#shown.filter(isShowable);
    const rules = [
      ...rulesOf("hidden", SYSTEM_FOLDERS),
      ...rulesOf(
        "read",
        this.#needed([...project, ...shown]).filter((path) => !isSecret(path)),
      ),
      ...rulesOf("write", writable),
      ...rulesOf("hidden", secrets),
      ...rulesOf(
        "locked",
        [...shown, this.cwd].filter((path) => isSecret(path) && isShowable(path)),
      ),
      ...rulesOf("write", [this.temporary, this.caches]),
    ];
    const controls = this.repository ? controlsOf(this.repository) : [];
    // A lock shows what it locks, so none goes on what is out of sight.
    const isInSight = (path: string): boolean =>
      (ruleFor(path, rules)?.access ?? (inHostTemporary(path) ? "hidden" : "read")) !== "hidden";
    const locks = controls.filter(isInSight);
    return (this.#rules = [...rules, ...rulesOf("locked", locks)]);
  }

  /** Whether the path is in the host's temporary folder, and no rule is about it. */
  isTemporary(path: string): boolean {
    return inHostTemporary(path) && !ruleFor(path, this.#rules ?? this.refresh());
  }

  accessTo(path: string): Access {
    const access = ruleFor(path, this.#rules ?? this.refresh())?.access ?? "read";
    if (access === "hidden") return access;
    const isProtected = this.globs.some((glob) => lineage(path).some((part) => glob.matches(part)));
    return isProtected || GIT_CONTROL.test(path) ? "locked" : access;
  }

  /** What commands can't do without, where it lies in a folder that they get their own copy of. */
  #needed(paths: string[]): string[] {
    const { PATH = "" } = process.env;
    const programs = [dirname(dirname(process.execPath)), real(process.argv[1] ?? ""), ...PATH.split(delimiter)];
    const ofSystem = SYSTEM_FOLDERS.length > 0 ? [real("/etc/resolv.conf"), "/run/current-system"] : [];
    const temporaries = hostTemporaries();
    const needed = [...paths, this.userHome, this.home, ...programs, ...ofSystem].flatMap((path) => {
      if (SYSTEM_FOLDERS.length > 0 && path.startsWith("/run/")) return path;
      // The whole entry is kept, so that commands can't move the folders that lead to the path.
      const folder = temporaries.find((candidate) => path.startsWith(candidate + sep));
      return folder ? lineage(path).filter((part) => dirname(part) === folder) : [];
    });
    return [...new Set(needed)].filter(
      (path) => this.holdsHome(this.cwd) || !isWithin(path, this.cwd) || path === this.cwd,
    );
  }
}

export function hostTemporaries(): string[] {
  if (process.platform === "linux") return ["/tmp"];
  return process.platform === "win32" ? [real(tmpdir())] : [real("/tmp")];
}

const inHostTemporary = (path: string): boolean => hostTemporaries().some((folder) => isWithin(path, folder));

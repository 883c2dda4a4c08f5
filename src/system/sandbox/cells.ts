import { mkdirSync } from "node:fs";
import { delimiter, dirname, isAbsolute } from "node:path";
import { isWithin } from "../../api/paths.ts";
import { UNATTENDED } from "../shell/dialects.ts";
import type { Launched, Launcher, OutputSink } from "../shell/launcher.ts";
import { Supervisor, type SupervisorOptions } from "../shell/supervisor.ts";
import type { Enclosure, Plan } from "./enclosure.ts";
import { GitWatch } from "./git-watch.ts";
import { entryAt, real } from "./paths.ts";
import { type Policy, type Rule, ruleFor, rulesOf } from "./policy.ts";
import { Tree } from "./tree.ts";
import { toolVariables, withoutSecrets } from "./variables.ts";

/**
 * What a command gets beyond the policy. `download` is the network, with nothing that commands wrote in reach of PATH.
 * `less` locks the project.
 */
export type Extra = { kind: "nothing" | "less" | "network" | "download" } | { kind: "folder"; path: string };

export const hasNetwork = ({ kind }: Extra): boolean => kind === "network" || kind === "download";

/** Through these, a program could be made to load code from the project. */
const LOADS_CODE = /^(?:NODE_(?:OPTIONS|PATH|COMPILE_CACHE)|BASH_ENV|ENV|LD_\w+|DYLD_\w+)$/;

/** Runs each command under a supervisor whose limits are, at that moment, what the policy wants. */
export class Cells implements Launcher {
  readonly #enclosure: Enclosure;
  readonly #policy: Policy;
  readonly #base: Pick<SupervisorOptions, "cwd" | "program" | "mkfifo">;
  readonly #tree = new Tree();
  readonly #git: GitWatch;
  readonly #supervisors = new Set<Supervisor>();
  /** The one that ordinary commands share. Any other ends with its last command. */
  #usual: { key: string; supervisor: Supervisor } | undefined;
  #turn: Promise<unknown> = Promise.resolve();
  /** For each command or job that is running, how to disarm what it has planted. */
  readonly #sweeps = new Set<() => string[]>();
  readonly #remarks: string[] = [];

  constructor(enclosure: Enclosure, policy: Policy, base: Pick<SupervisorOptions, "cwd" | "program" | "mkfifo">) {
    this.#enclosure = enclosure;
    this.#policy = policy;
    this.#base = base;
    this.#git = new GitWatch(policy, this.#tree);
  }

  launch(command: string, sink: OutputSink, extra: Extra = { kind: "nothing" }): Promise<Launched> {
    const launched = this.#turn.then(() => this.#launch(command, sink, extra));
    this.#turn = launched.catch(() => {});
    return launched;
  }

  /** What has been disarmed since the last call, the work of jobs that still run included. */
  takeRemarks(): string[] {
    for (const sweep of this.#sweeps) this.#remarks.push(...sweep());
    return this.#remarks.splice(0);
  }

  async close(): Promise<void> {
    await Promise.all([this.#enclosure.close(), ...[...this.#supervisors].map((supervisor) => supervisor.close())]);
  }

  async #launch(command: string, sink: OutputSink, extra: Extra): Promise<Launched> {
    const { rules, sweep } = await this.#rulesFor(extra);
    const plan = this.#enclosure.plan({ rules, network: hasNetwork(extra) });
    const supervisor = await this.#supervisorFor(plan, extra, rules);
    const launched = await supervisor.launch(command, sink);
    this.#sweeps.add(sweep);
    const release = (): void => {
      launched.release();
      this.#sweeps.delete(sweep);
      this.#remarks.push(...sweep());
      this.#retireIdle();
    };
    return { ...launched, release };
  }

  async #rulesFor(extra: Extra): Promise<{ rules: Rule[]; sweep: () => string[] }> {
    const policy = this.#policy;
    for (const folder of [policy.temporary, policy.caches])
      if (!entryAt(folder)) mkdirSync(folder, { recursive: true, mode: 0o700 });
    const isLocked = ({ path, access }: Rule): boolean =>
      extra.kind === "less" && access === "write" && path !== policy.temporary && path !== policy.caches;
    const standing = policy.refresh().map((rule): Rule => (isLocked(rule) ? { ...rule, access: "locked" } : rule));
    const granted = extra.kind === "folder" ? this.#open(extra.path) : [];
    // What is readable by name, as things in /tmp are, becomes writable with the folder around it.
    const isLifted = ({ path, access }: Rule): boolean =>
      access === "read" && granted.some((folder) => isWithin(path, folder));
    const rules = [...standing.filter((rule) => !isLifted(rule)), ...rulesOf("write", granted)];
    const isWritable = (path: string): boolean => ruleFor(path, rules)?.access === "write";
    const lock = (paths: string[]): void => void rules.push(...rulesOf("locked", paths.filter(isWritable)));
    const roots = [policy.cwd, ...granted].filter(isWritable);
    if (policy.globs.length > 0) lock((await import("./globs.ts")).pathsMatching(policy.globs, this.#tree).map(real));
    lock(this.#git.controlsOfUser(roots));
    // Only what exists can be mounted over.
    const absent = new Set(rules.flatMap(({ path, access }) => (access === "locked" && !entryAt(path) ? path : [])));
    const isOpen = (path: string): boolean => isWritable(absent.has(path) ? dirname(path) : path);
    if (this.#sweeps.size === 0) this.#git.acceptPresent(isOpen);
    return { rules, sweep: () => this.#git.sweep(roots, isOpen) };
  }

  /** Returns the folder, unless it is writable already. */
  #open(folder: string): string[] {
    const access = this.#policy.accessTo(folder);
    if (access === "write") return [];
    if (access !== "read") throw new Error(`No approval can make ${folder} writable.`);
    if (this.#policy.holdsHome(folder)) throw new Error(`${folder} holds the whole home folder. Name one inside it.`);
    if (!entryAt(folder)) mkdirSync(folder, { recursive: true });
    return [folder];
  }

  async #supervisorFor(plan: Plan, extra: Extra, rules: Rule[]): Promise<Supervisor> {
    const variables = toolVariables(this.#policy, hasNetwork(extra));
    const key = plan.key + JSON.stringify(variables);
    const isUsual = extra.kind === "nothing";
    if (isUsual && this.#usual?.key === key && this.#usual.supervisor.isUp) return this.#usual.supervisor;
    const inherited = withoutSecrets(process.env, hasNetwork(extra));
    const env = { ...inherited, ...UNATTENDED, ...variables, TMPDIR: this.#enclosure.temporary };
    const place = await plan.place(extra.kind === "download" ? forDownload(env, rules) : env);
    if (isUsual) this.#usual = undefined;
    this.#retireIdle();
    const supervisor = new Supervisor({ ...this.#base, ...place });
    this.#supervisors.add(supervisor);
    if (isUsual) this.#usual = { key, supervisor };
    return supervisor;
  }

  #retireIdle(): void {
    for (const supervisor of this.#supervisors)
      if (supervisor.isIdle && supervisor !== this.#usual?.supervisor)
        void supervisor.close().then(() => this.#supervisors.delete(supervisor));
  }
}

function forDownload(env: NodeJS.ProcessEnv, rules: Rule[]): NodeJS.ProcessEnv {
  const isFixed = (path: string): boolean =>
    ruleFor(path, rules)?.access === "read" || !(ruleFor(path, rules) ?? isWithin(path, "/tmp"));
  const folders = (env.PATH ?? "")
    .split(delimiter)
    .filter((path) => isAbsolute(path) && isFixed(path) && isFixed(real(path)));
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !LOADS_CODE.test(name))),
    PATH: folders.join(delimiter) || "/usr/bin",
    // npm would load compiled code from the temporary folder.
    NODE_DISABLE_COMPILE_CACHE: "1",
  };
}

// Runs checks, and knows which results still hold.
import type { Cairn } from "../../api/extension.ts";
import type { PathChange, Scan } from "../../api/project.ts";
import type { Room } from "../../api/room.ts";
import { textOf } from "../../protocol/messages.ts";
import type { Author } from "../../protocol/tasks.ts";
import { excerptOf } from "./excerpt.ts";
import { isOutput, isSource } from "./paths.ts";
import { type Evidence, now, type Store } from "./state.ts";

const DEFAULT_TIMEOUT_SECONDS = 600;
const STORED_OF_PASS = 300;
const STORED_OF_FAILURE: Room = { tokens: 2000, measure: (text) => text.length };
/** Enough for a formatter to settle, and for the others to be run after it. */
const MOST_ROUNDS = 4;

/** Each command with whose it is. */
export type Commands = ReadonlyMap<string, Author>;

export interface Result {
  evidence: Evidence;
  output: string;
  /** Has all of an output that was too long to hold. */
  log?: string;
  /** The files that changed while it ran. */
  wrote: Set<string>;
  /** How many calls with effects the model had made by then. */
  effects: number;
  /** A job was running, or the files can't be compared. It then holds only until the checks are next asked for. */
  isFleeting: boolean;
}

const RUNTIME_NOISE = /^(?:\s+at (?:.*[( ])?node:.*|Node\.js v[\d.]+)(?:\n|$)/gm;

/** A check's output without what only fills a small window: the runtime's own frames, and the project's path. */
function gistOf(output: string, cwd: string): string {
  return output.replace(RUNTIME_NOISE, "").replaceAll(`${cwd}/`, "").trimEnd();
}

/**
 * The results of one run. None from an earlier run is trusted, nor any from before the model's latest command or edit,
 * since those can change what no scan sees: a dependency, a database, a server.
 */
export class Checks {
  readonly results = new Map<string, Result>();
  private readonly lapsed = new WeakSet<Result>();
  private scan: Scan | undefined;
  private readonly cairn: Cairn;
  private readonly store: Store;
  private readonly run: { readonly effects: number };

  constructor(cairn: Cairn, store: Store, run: Checks["run"]) {
    this.cairn = cairn;
    this.store = store;
    this.run = run;
  }

  /** Why the files can't be compared, if they can't. */
  get blindness(): string | undefined {
    return this.scan?.unknown;
  }

  /** The project's files at the latest scan. */
  get files(): string[] {
    return this.scan?.files() ?? [];
  }

  /** The command's result, if it held at the latest scan. */
  current(command: string): Result | undefined {
    const result = this.results.get(command);
    if (result?.effects !== this.run.effects || this.lapsed.has(result)) return undefined;
    return this.blindness || result.evidence.fingerprint === this.scan?.fingerprint ? result : undefined;
  }

  passes(command: string): boolean {
    return this.current(command)?.evidence.exitCode === 0;
  }

  /** Runs the commands until each has a result that holds, or one has failed, or they prove never to settle. */
  async refresh(commands: Commands, signal: AbortSignal): Promise<void> {
    const all = [...commands.keys()];
    const wrote = (command: string): number => Math.sign(this.results.get(command)?.wrote.size ?? 0);
    const ran = new Set<string>();
    for (const result of this.results.values()) if (result.isFleeting) this.lapsed.add(result);
    this.scan = await this.cairn.env.project.scan(signal);
    for (let round = 0; round < MOST_ROUNDS; round++) {
      // With no scan to tell whether one check undid another, each is run again after all have run.
      const isForced = round === 1 && this.blindness !== undefined && all.length > 1;
      // Those that write go first, so that the rest see the files exactly as they are left.
      for (const command of round === 0 ? all : all.toSorted((a, b) => wrote(b) - wrote(a))) {
        if (this.passes(command) && !isForced) continue;
        await this.runOne(command, commands.get(command)!, ran.has(command), signal);
        ran.add(command);
      }
      if (all.some((command) => this.results.get(command)!.evidence.exitCode !== 0)) return;
    }
  }

  private async runOne(command: string, by: Author, isRepeat: boolean, signal: AbortSignal): Promise<void> {
    const { effects } = this.run;
    const before = this.scan!;
    const isFleeting = this.blindness !== undefined || this.cairn.env.shell.jobs().some(({ running }) => running);
    const { exitCode, output, log } = await this.execute(command, by, signal);
    signal.throwIfAborted();
    const after = (this.scan = await this.cairn.env.project.scan(signal));

    const changes = (after.changesSince(before) ?? []).filter(({ isFolder }) => !isFolder);
    const earlier = this.results.get(command)?.wrote;
    const isByProduct = ({ path, ignored }: PathChange): boolean =>
      ignored || isOutput(path) || (earlier?.has(path) === true && !isSource(path));
    const isHarmless = changes.every(isByProduct);
    const evidence: Evidence = {
      id: "",
      kind: "check",
      command,
      exitCode,
      output: exitCode === 0 ? output.slice(-STORED_OF_PASS) : excerptOf(output, STORED_OF_FAILURE),
      by,
      at: now(),
      // Anything else may have changed after the check had looked at it.
      fingerprint: (isHarmless ? after : before).fingerprint,
      before: before.fingerprint,
      after: after.fingerprint,
    };
    // Two checks that each rewrite a log would outdate each other for ever. Both have by now passed after the other.
    const carried = [...this.results.values()]
      .filter((other) => isRepeat && isHarmless && changes.length > 0 && other.wrote.size > 0)
      .map((other) => other.evidence)
      .filter((other) => other.command !== command && other.fingerprint === before.fingerprint);
    for (const other of carried) other.fingerprint = after.fingerprint;

    await this.store.change(({ counts }) => {
      evidence.id = `c${counts.check + 1}`;
      return [evidence, ...carried].map((each) => ({ type: "check", evidence: each }));
    });
    this.results.set(command, {
      evidence,
      output,
      log,
      wrote: new Set(changes.map(({ path }) => path)),
      effects,
      isFleeting,
    });
  }

  private async execute(
    command: string,
    by: Author,
    signal: AbortSignal,
  ): Promise<Pick<Evidence, "exitCode"> & Pick<Result, "output" | "log">> {
    const { session, env, settings } = this.cairn;
    const timeout = settings.checkTimeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
    const { outcome, result } = await session.runTool({ name: "bash", args: { command, timeout } }, { by, signal });
    const details = (result.details ?? {}) as { exitCode?: number; jobId?: number; fullOutputPath?: string };
    const { exitCode, jobId, fullOutputPath: log } = details;
    const job = env.shell.jobs().find(({ id }) => id === jobId);
    await job?.stop();
    const output = gistOf(textOf(result.content.slice(0, 1)), this.cairn.env.cwd);
    if (exitCode || (exitCode === 0 && outcome === "succeeded")) return { exitCode, output, log };
    return { exitCode: null, log, output: job ? `${output}\nStopped at the time limit of ${timeout} s.` : output };
  }
}

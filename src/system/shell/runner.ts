import { StringDecoder } from "node:string_decoder";
import type { CommandResult, Job, RunOptions } from "../../api/shell.ts";
import { Capture } from "./capture.ts";
import { adaptCommand } from "./dialects.ts";
import { KeyFilter } from "./key-filter.ts";
import type { Launched, Launcher } from "./launcher.ts";
import { hostLauncher } from "./launchers.ts";
import type { ShellProgram } from "./program.ts";
import type { ShellOptions } from "./shell.ts";

/** How often a command is checked on when no exit is expected to be reported. */
const WATCH_MS = 500;
/** Time for what a command leaves behind to end by itself, before it counts as a job. */
const LINGER_MS = 50;
/** Time between SIGTERM and SIGKILL, in which git, for one, removes its locks. */
const GRACE_MS = 500;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Waits for a time, or less if one of the events comes first. */
function pause(ms: number, ...events: Promise<unknown>[]): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    const wake = (): void => (clearTimeout(timer), resolve());
    for (const event of events) event.then(wake, wake);
  });
}

async function stop(launched: Launched): Promise<void> {
  await launched.signal("TERM");
  const killAt = Date.now() + GRACE_MS;
  // A process stuck in the kernel ignores even SIGKILL, and must not hold Cairn up.
  while (Date.now() < killAt + 5000 && (await launched.survivors())) {
    if (Date.now() >= killAt) await launched.signal("KILL");
    await pause(10);
  }
}

/** Takes each command from its launch to the end of its last process. */
export class Runner {
  readonly jobs: Job[] = [];
  readonly #program: ShellProgram;
  readonly #options: ShellOptions;
  readonly #launcher: Launcher;
  /** How to end each command that has not returned yet. */
  readonly #running = new Map<() => void, Promise<unknown>>();

  constructor(program: ShellProgram, options: ShellOptions, launcher = hostLauncher(options.cwd, program)) {
    this.#program = program;
    this.#options = options;
    this.#launcher = launcher;
  }

  async run(
    command: string,
    options: RunOptions,
    launch: Launcher["launch"] = (text, sink) => this.#launcher.launch(text, sink),
  ): Promise<CommandResult> {
    if (command.includes("\0")) throw new Error("A command can't contain a NUL character.");
    if (options.signal?.aborted) return { ending: "aborted", output: "" };
    let abort!: () => void;
    const aborted = new Promise<"aborted">((resolve) => (abort = () => resolve("aborted")));
    options.signal?.addEventListener("abort", abort);
    // The launcher's handles don't keep Node alive, so this does.
    const alive = setInterval(() => {}, LONGEST_TIMER_MS);
    const result = this.#follow(command, options, launch, aborted);
    this.#running.set(abort, result);
    try {
      return await result;
    } finally {
      clearInterval(alive);
      this.#running.delete(abort);
      options.signal?.removeEventListener("abort", abort);
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#running].map(([abort, result]) => (abort(), result)));
    await Promise.all(this.jobs.map((job) => job.stop()));
    await this.#launcher.close();
  }

  async #follow(
    command: string,
    options: RunOptions,
    launch: Launcher["launch"],
    aborted: Promise<"aborted">,
  ): Promise<CommandResult> {
    const { commandPrefix, outputs, keys } = this.#options;
    const capture = new Capture(outputs);
    const decoder = new StringDecoder();
    const filter = new KeyFilter(keys);
    let listener = options.onOutput?.bind(options);
    const text = adaptCommand(command, process.platform, this.#program);
    const take = (bytes: Buffer): Promise<void> | undefined => {
      capture.add(bytes);
      const piece = listener && decoder.write(bytes);
      return piece ? listener?.(piece)?.catch(() => {}) : undefined;
    };
    const startedAt = Date.now();
    const launched = await launch(commandPrefix ? `${commandPrefix}\n${text}` : text, (bytes) =>
      take(filter.pass(bytes)),
    );
    const release = (): void => (launched.release(), capture.add(filter.rest()), capture.close());
    let job: Job | undefined;
    try {
      const end = options.background ? "background" : await this.#wait(launched, options.timeoutMs, aborted);
      const hasExited = typeof end === "number";
      if (end === "aborted") await stop(launched);
      if (hasExited) await launched.flush();
      let stopCommand = end === "aborted" ? undefined : await launched.survivors();
      if (stopCommand && hasExited) stopCommand = await pause(LINGER_MS).then(() => launched.survivors());
      if (!hasExited || stopCommand) await launched.flush();
      if (stopCommand || end === "background") {
        capture.keepOnDisk();
        const facts = { command, startedAt, log: capture.path ?? "", stopCommand: stopCommand ?? "" };
        job = this.#adopt(facts, launched, release);
      }
      // A command may also end just as its time does.
      const exitCode = hasExited ? end : end === "timeout" && !job ? await launched.exited : undefined;
      if (!job) await launched.flush();
      await take(filter.rest());
      const rest = decoder.end();
      if (rest) await listener?.(rest);
      return {
        ...(exitCode === undefined && !hasExited ? { ending: end } : { ending: "exited", exitCode }),
        output: capture.text(),
        ...(capture.isExcerpt && capture.path && { fullOutputPath: capture.path }),
        ...(job && { job }),
      };
    } finally {
      listener = undefined;
      if (!job) release();
    }
  }

  async #wait(
    launched: Launched,
    timeoutMs: number | undefined,
    aborted: Promise<"aborted">,
  ): Promise<number | "aborted" | "timeout"> {
    const watch = setInterval(() => void launched.survivors(), 4 * WATCH_MS);
    let timer: NodeJS.Timeout | undefined;
    const timedOut = new Promise<"timeout">((resolve) => {
      if (timeoutMs !== undefined) timer = setTimeout(resolve, Math.min(timeoutMs, LONGEST_TIMER_MS), "timeout");
    });
    try {
      return await Promise.race([launched.exited, aborted, timedOut]);
    } finally {
      clearInterval(watch);
      clearTimeout(timer);
    }
  }

  #adopt(
    facts: Pick<Job, "command" | "startedAt" | "log" | "stopCommand">,
    launched: Launched,
    release: () => void,
  ): Job {
    let state: "running" | "stopping" | "stopped" = "running";
    let stopping: Promise<void> | undefined;
    let wake = (): void => {};
    const exitCode = launched.exited.catch(() => undefined);
    void exitCode.then(() => wake());
    const watch = async (): Promise<{ exitCode?: number }> => {
      while (state !== "stopped") {
        const woken = new Promise<void>((resolve) => (wake = resolve));
        if (!(await launched.survivors())) break;
        await pause(WATCH_MS, woken);
      }
      await Promise.all([stopping, launched.flush()]);
      release();
      job.running = false;
      return state === "running" ? { exitCode: await exitCode } : {};
    };
    const job: Job = {
      id: this.jobs.length + 1,
      ...facts,
      running: true,
      ended: watch(),
      async stop() {
        // Without a live handle, Node would exit with 0 in the middle of this.
        const alive = setInterval(() => {}, LONGEST_TIMER_MS);
        void job.ended.finally(() => clearInterval(alive));
        if (job.running && state === "running") {
          state = "stopping";
          await (stopping = stop(launched));
          state = "stopped";
          wake();
        }
        await job.ended;
      },
    };
    this.jobs.push(job);
    return job;
  }
}

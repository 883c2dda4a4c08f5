// `task wait`, and the timer that outlives its process.
import type { Cairn } from "../../api/extension.ts";
import { describeJob } from "../../api/jobs.ts";
import { textResult, type ToolResult } from "../../api/tool.ts";
import { UsageError } from "../../protocol/outcome.ts";
import type { Timer } from "../../protocol/tasks.ts";
import type { Store } from "./state.ts";
import type { TaskArguments } from "./tool.ts";

const DEFAULT_SECONDS = 600;
const MOST_SECONDS = 366 * 86_400;
/** Node's timers stand still while the machine sleeps, so the clock is looked at this often. */
const LOOK_MS = 30_000;
/** A host stops the run before it shuts down. Only if it is still there after this did the user call the wait off. */
const SHUTDOWN_MS = 1000;

/** Calls `ring` at the time `due`, unless the function that it returns is called first. */
export function alarm(due: number, ring: () => void): () => void {
  let timer: NodeJS.Timeout;
  const look = (): void => {
    const left = due - Date.now();
    timer = setTimeout(left > 0 ? look : ring, Math.max(0, Math.min(left, LOOK_MS)));
  };
  look();
  return () => clearTimeout(timer);
}

export class Waiting {
  private wake: (() => void) | undefined;
  private disarm = (): void => {};
  private readonly cairn: Cairn;
  private readonly store: Store;

  constructor(cairn: Cairn, store: Store) {
    this.cairn = cairn;
    this.store = store;
    cairn.on("queue_update", ({ followUp }) => (followUp.length > 0 ? this.wake?.() : undefined));
  }

  get timer(): Timer | undefined {
    return this.store.state.timers.get(this.cairn.session.id);
  }

  /** Calls `ring` when a timer that an earlier process left is due. */
  watch(ring: () => void): void {
    if (this.timer) this.disarm = alarm(this.timer.due, ring);
  }

  close(): void {
    this.disarm();
  }

  async set(timer: Timer | undefined): Promise<void> {
    this.disarm();
    if (timer ?? this.timer)
      await this.store.change(() => [{ type: "timer", sessionId: this.cairn.session.id, timer }]);
  }

  /** `known` holds the jobs that had ended before the model last looked. */
  async wait(
    { seconds, text = "" }: TaskArguments,
    known: ReadonlySet<number>,
    signal: AbortSignal,
  ): Promise<ToolResult> {
    const { env, session } = this.cairn;
    const jobs = env.shell.jobs().filter(({ id }) => !known.has(id));
    if (seconds !== undefined && !(seconds >= 0 && seconds <= MOST_SECONDS))
      throw new UsageError(`seconds must be from 0 to ${MOST_SECONDS}.`);
    const subagents = await session.subagents();
    const awaitsWork = jobs.length > 0 || subagents.expectsReport();
    if (seconds === undefined && !awaitsWork) throw new UsageError("No job is running. Give seconds to wait.");
    const startedAt = Date.now();
    const due = startedAt + (seconds ?? DEFAULT_SECONDS) * 1000;
    // Jobs and subagents end with this process, so after a restart there is nothing left to wait for.
    await this.set({ sessionId: session.id, sessionFile: session.file, due: awaitsWork ? startedAt : due, text });

    const woken = new Promise<void>((resolve) => (this.wake = resolve));
    const wake = this.wake!;
    const cancel = alarm(due, wake);
    signal.addEventListener("abort", wake);
    const stopListening = subagents.onMail(wake);
    if (!signal.aborted) await subagents.giveWay(Promise.race([woken, ...jobs.map((job) => job.ended)]));
    stopListening();
    cancel();
    signal.removeEventListener("abort", wake);
    if (signal.aborted) {
      this.disarm = alarm(Date.now() + SHUTDOWN_MS, () => void this.set(undefined).catch(() => {}));
      throw new Error("The wait was stopped.");
    }
    await this.set(undefined);

    const ended = jobs.filter(({ running }) => !running);
    const reports = await Promise.all((ended.length > 0 ? ended : jobs).map((job) => describeJob(job, env.files)));
    const mail = ended.length === 0 && Date.now() < due ? " A message has come for you." : "";
    const waited = `Waited ${Math.round((Date.now() - startedAt) / 1000)} s${text ? ` for: ${text}` : "."}${mail}`;
    return textResult([waited, ...reports].join("\n"), { details: { endedJobs: ended.map(({ id }) => id) } });
  }
}

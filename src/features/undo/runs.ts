import type { Checkpoint, Span } from "../../api/checkpoints.ts";
import { clipped } from "../../api/clipped.ts";
import { type Cairn, isOneShot } from "../../api/extension.ts";
import type { Action } from "../../api/tool.ts";
import { messageOf } from "../../protocol/outcome.ts";

const LABEL_LENGTH = 60;
/** A file's clock is not quite the process's. */
const CLOCK_SLACK_MS = 200;

export interface Runs {
  /** Of the run under way, taken when first asked for. Nothing if it can't be, and the user has then been told. */
  checkpoint(signal?: AbortSignal): Promise<Checkpoint | undefined>;
  beforeChange(action: Action, signal: AbortSignal): Promise<void>;
  /** Resolves once the changes of all settled runs are recorded and shown. */
  closed(): Promise<void>;
  showChanges(): void;
}

export function watchRuns(cairn: Cairn): Runs {
  const { session, env, ui, mode } = cairn;
  const warned = new Set<string>();
  let current: Promise<Checkpoint | undefined> | undefined;
  let closing: Promise<void> = Promise.resolve();
  const idle: Span[] = [];
  let quietSince: number | undefined;
  /** A tool that declares no effects may have started a server. */
  let mayActUnseen = false;
  /** A subagent of this run has made a change, and may make more while the model writes. */
  let hasOtherWriter = false;

  function warnOnce(text: string): void {
    if (!warned.has(text)) ui.notice("warning", text);
    warned.add(text);
  }

  async function take(signal?: AbortSignal): Promise<Checkpoint | undefined> {
    try {
      await closing;
      const label = clipped(session.userWords().at(-1) ?? "", LABEL_LENGTH);
      const taken = await (await env.project.checkpoints()).take({ sessionId: session.id, label }, signal);
      if (taken.historyProblem)
        warnOnce(`Undo covers the files, but not the repository's history: ${taken.historyProblem}`);
      else warned.clear();
      return taken;
    } catch (error) {
      if (signal?.aborted) current = undefined;
      else warnOnce(`No checkpoint was taken, so changes can't be undone: ${messageOf(error)}`);
      return undefined;
    }
  }

  function inTurn(work: () => Promise<void>): void {
    closing = closing.then(work).catch((error: unknown) => {
      ui.show({
        method: "notify",
        notifyType: "warning",
        message: `The run's changes can't be listed: ${messageOf(error)}`,
      });
    });
  }

  async function publish(): Promise<void> {
    if (!isOneShot(mode)) await (await import("./panel.ts")).publishChanges(cairn);
  }

  // While the model writes its reply, the run writes no files, unless it has left something running.
  cairn.on("message_start", ({ message }) => {
    const isQuiet =
      message.role === "assistant" && !mayActUnseen && !hasOtherWriter && !env.shell.jobs().some((job) => job.running);
    quietSince = isQuiet ? Date.now() : undefined;
  });
  cairn.on("message_end", () => {
    const now = Date.now();
    if (current && quietSince !== undefined && now - quietSince > 2 * CLOCK_SLACK_MS)
      idle.push([quietSince + CLOCK_SLACK_MS, now - CLOCK_SLACK_MS]);
    quietSince = undefined;
  });
  cairn.on("agent_settled", () => {
    const [taken, spans] = [current, idle.splice(0)];
    current = undefined;
    hasOtherWriter = false;
    if (!taken) return;
    const jobs = env.shell.jobs().filter((job) => job.running);
    if (jobs.length === 0) spans.push([Date.now(), Infinity]);
    inTurn(async () => {
      // A one-shot run's jobs end with it, and what they write until then is the run's.
      if (isOneShot(mode)) await Promise.all(jobs.map((job) => job.stop()));
      if (await (await taken)?.close(spans)) await publish();
    });
  });
  const checkpoint: Runs["checkpoint"] = async (signal) => (session.isIdle ? undefined : (current ??= take(signal)));
  return {
    checkpoint,
    async beforeChange({ effects, subagentId }, signal) {
      hasOtherWriter ||= subagentId !== undefined;
      mayActUnseen ||= effects === undefined;
      quietSince = undefined;
      await checkpoint(signal);
      // It was being taken for another agent, which has been stopped.
      while (!current && !signal.aborted && !session.isIdle) await checkpoint(signal);
    },
    closed: () => closing,
    showChanges: () => inTurn(publish),
  };
}

import { type Entry, lastRunMark, markOf } from "../protocol/entries.ts";
import { resultFor, UNKNOWN_OUTCOME } from "./context/conversation.ts";
import type { Kernel } from "./kernel.ts";

const NEVER_STARTED = "Not run: Cairn stopped before this call changed anything. Call it again if you still need it.";

/** Gives each call that has no result one that says what is known. Nothing is run again. */
export function closeOpenCalls(kernel: Kernel): void {
  const { branch } = kernel.log.outline;
  const open = [...kernel.conversation.awaited];
  if (open.length === 0) return;
  const started = new Set(branch.map((entry) => markOf(entry, "cairn:intent")?.toolCallId));
  // Only a run of Cairn's logs its intents. In any other, silence proves nothing.
  const logsIntents = isUnsettled(branch);
  for (const call of open) {
    const mayHaveRun = !logsIntents || started.has(call.id);
    kernel.record(mayHaveRun ? resultFor(call, UNKNOWN_OUTCOME, "unknown") : resultFor(call, NEVER_STARTED, "skipped"));
  }
}

/** Whether the branch ends inside a run. */
function isUnsettled(branch: readonly Entry[]): boolean {
  const last = lastRunMark(branch);
  return last !== undefined && markOf(last, "cairn:accepted") !== undefined;
}

/** Closes what a dead process, or a move to another branch, left open. */
export function recover(kernel: Kernel): void {
  closeOpenCalls(kernel);
  if (!isUnsettled(kernel.log.outline.branch)) return;
  // Not `agent_settled`, which belongs to the runs of this process.
  kernel.appendAloud({ type: "custom", customType: "cairn:settled", data: { status: "interrupted" } });
}

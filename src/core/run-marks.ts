// What the log is told when a run is accepted, and when it settles.
import { loggedThinkingLevel } from "../protocol/entries.ts";
import type { CustomMessage, UserMessage } from "../protocol/messages.ts";
import { modelName } from "../protocol/models.ts";
import { messageOf, type Outcome } from "../protocol/outcome.ts";
import { currentGoal } from "./context/user-words.ts";
import type { Kernel } from "./kernel.ts";
import { closeOpenCalls, recover } from "./recovery.ts";
import type { Run } from "./run.ts";

export function logOpening(kernel: Kernel, run: Run, message: UserMessage | CustomMessage): void {
  recover(kernel);
  const { thinkingLevel, model, log } = kernel;
  // A level that came from a flag or a setting is the session's from now on.
  if (model.reasoning && thinkingLevel !== loggedThinkingLevel(log.outline.branch))
    kernel.append({ type: "thinking_level_change", thinkingLevel });
  log.mark("cairn:accepted", { model: modelName(model) });
  run.open(message);
  kernel.goal = currentGoal(kernel.log.outline.branch);
}

/** A run whose end can't be logged has failed. */
export function logSettling(kernel: Kernel, outcome: Outcome): { outcome: Outcome; entryId?: string } {
  try {
    closeOpenCalls(kernel);
    return { outcome, entryId: kernel.mark("cairn:settled", outcome).id };
  } catch (error) {
    return { outcome: outcome.status === "failed" ? outcome : { status: "failed", reason: messageOf(error) } };
  }
}

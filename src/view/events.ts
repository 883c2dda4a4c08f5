import type { Notice } from "../protocol/entries.ts";
import type { AgentEvent, EventOf } from "../protocol/events.ts";
import type { Outcome } from "../protocol/outcome.ts";

export function outcomeOf(event: EventOf<"agent_settled"> & { seq: number }): Outcome {
  const { type: _type, seq: _seq, aborted: _aborted, entryId: _entryId, ...outcome } = event;
  return outcome;
}

/** What an event has to tell the user, if anything. */
export function alertOf(event: AgentEvent): Notice | undefined {
  switch (event.type) {
    case "notice":
      return { level: event.level, text: event.text };
    case "extension_error":
      return { level: "error", text: describeFault(event) };
    case "extension_ui_request":
      return event.method === "notify" ? { level: event.notifyType ?? "info", text: event.message } : undefined;
    case "compaction_end":
      return event.errorMessage ? { level: "error", text: `Compaction failed: ${event.errorMessage}` } : undefined;
    default:
      return undefined;
  }
}

/** An error that starts with its file and line needn't name the file again. */
function describeFault({ extensionPath, event, error }: EventOf<"extension_error">): string {
  return `${error.startsWith(`${extensionPath}:`) ? "An extension" : extensionPath} failed in ${event}: ${error}`;
}

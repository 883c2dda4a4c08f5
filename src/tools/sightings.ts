import type { Cairn } from "../api/extension.ts";
import type { Message } from "../protocol/messages.ts";
import type { Seen } from "./seen.ts";

/** By path, the fingerprint that the model last saw on this branch. It is read from the log once, and then kept up. */
export function followSightings(cairn: Cairn): () => ReadonlyMap<string, string> {
  let known: Map<string, string> | undefined;

  function note(message: Message): void {
    const seen = message.role === "toolResult" && (message.details as { seen?: Seen } | undefined)?.seen;
    if (seen) known?.set(seen.path, seen.fingerprint);
  }

  function sightings(): Map<string, string> {
    if (known) return known;
    known = new Map();
    for (const entry of cairn.session.entries()) if (entry.type === "message") note(entry.message);
    return known;
  }

  cairn.on("message_end", ({ message }) => note(message));
  // While the whole log is still in memory.
  cairn.on("compaction_start", () => void sightings());
  cairn.on("session_changed", () => void (known = undefined));
  return sightings;
}

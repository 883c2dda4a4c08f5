import { type Entry, markOf } from "../../protocol/entries.ts";
import { requestText } from "../../protocol/messages.ts";

/** What the user asked for in these entries, typed or piped in. */
export function requestsIn(entries: readonly Entry[]): string[] {
  return entries.flatMap((entry) =>
    entry.type === "message" && entry.message.role === "user" && entry.message.origin === "user"
      ? requestText(entry.message) || []
      : [],
  );
}

/** The entries from the start of the latest run that the user spoke in. */
export function sinceLatestRequest(branch: readonly Entry[]): readonly Entry[] {
  const spoke = branch.findLastIndex((entry) => requestsIn([entry]).length > 0);
  const start = branch.findLastIndex((entry, index) => index < spoke && markOf(entry, "cairn:accepted"));
  return spoke < 0 ? [] : branch.slice(start < 0 ? spoke : start);
}

import type { Session } from "../../api/extension.ts";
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

/** Each call gives what the user has asked since the call before. */
export function followRequests(session: Pick<Session, "outline">): () => string[] {
  let entries = session.outline();
  let read = entries.length;
  let count = requestsIn(entries).length;
  return () => {
    // A compaction makes a new outline, in which only the requests are sure to be as they were.
    const said =
      session.outline() === entries ? requestsIn(entries.slice(read)) : requestsIn(session.outline()).slice(count);
    entries = session.outline();
    read = entries.length;
    count += said.length;
    return said;
  };
}

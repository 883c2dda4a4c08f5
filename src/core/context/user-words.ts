import { type Entry, markOf } from "../../protocol/entries.ts";
import { requestText, typedText, type UserMessage } from "../../protocol/messages.ts";

function userMessageIn(entry: Entry): UserMessage | undefined {
  return entry.type === "message" && entry.message.role === "user" ? entry.message : undefined;
}

/** What the user asked for in an entry. A piped prompt and a subagent's brief count, though they carry no authority. */
export function requestIn(entry: Entry): string {
  const message = userMessageIn(entry);
  if (!message || ((message.origin ?? "user") !== "user" && message.origin !== "parent")) return "";
  return requestText(message);
}

/** Only what the user certainly typed. */
export function typedWords(branch: readonly Entry[]): string[] {
  return branch.flatMap((entry) => {
    const message = userMessageIn(entry);
    return message?.origin === "user" ? typedText(message) || [] : (markOf(entry, "cairn:steered")?.text ?? []);
  });
}

/** The request that opened the latest run that the user started. */
export function currentGoal(branch: readonly Entry[]): string {
  let goal = "";
  branch.findLast((entry) => {
    goal = requestIn(entry) || goal;
    return goal && markOf(entry, "cairn:accepted");
  });
  return goal;
}

import { clipped } from "../../api/clipped.ts";
import type { TaskView } from "../../protocol/tasks.ts";
import type { Evidence, Task } from "./state.ts";

const MOST_LISTED = 10;
const LINE_CHARACTERS = 200;

export function listed(items: readonly string[], separator: string = ", "): string {
  const more = items.length - MOST_LISTED;
  return [...items.slice(0, MOST_LISTED), ...(more > 0 ? [`… ${more} more`] : [])].join(separator);
}

export function oneLine(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  return clipped(line, LINE_CHARACTERS);
}

/** Such as `2 verified, 1 open`. */
export function tally(tasks: readonly Pick<TaskView, "status">[]): string {
  const counts = new Map<string, number>();
  for (const { status } of tasks) counts.set(status, (counts.get(status) ?? 0) + 1);
  return [...counts].map(([status, count]) => `${count} ${status}`).join(", ");
}

export function describeTask({ id, text, check }: Task): string {
  return `${id}: ${text}${check ? ` (check: \`${check}\`)` : ""}`;
}

export function describeResult({ exitCode }: Pick<Evidence, "exitCode">): string {
  return exitCode === 0 ? "passed" : exitCode === null ? "did not finish" : `failed with exit code ${exitCode}`;
}

export const doneCall = (id: string): string => `task ${JSON.stringify({ action: "done", id })}`;

/** Not spelled out as a call, which a small model would copy at its first failure. */
export const WAY_OUT = `Only if you have tried and need something from the user, ask for it with task's action "block".`;

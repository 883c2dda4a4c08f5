import type { Timer } from "../../protocol/tasks.ts";
import { pendingTimers } from "../tasks/timers.ts";

/** Reading them goes through every project's journal. */
const FRESH_MS = 60_000;

/** Gives the sessions whose waits have come due since it was last called. Each wait is given once. */
export function dueSessionsOf(home: string): () => string[] {
  const rung = new Set<string>();
  const keyOf = ({ sessionId, due }: Timer): string => `${sessionId} ${due}`;
  const isDue = (timer: Timer): boolean => timer.due <= Date.now() && !rung.has(keyOf(timer));
  let [timers, readAt] = [[] as Timer[], 0];
  return () => {
    // One that seems due may have been called off meanwhile.
    if (Date.now() - readAt > FRESH_MS || timers.some(isDue)) [timers, readAt] = [pendingTimers(home), Date.now()];
    const due = timers.filter(isDue);
    for (const timer of due) rung.add(keyOf(timer));
    return due.map(({ sessionId }) => sessionId);
  };
}

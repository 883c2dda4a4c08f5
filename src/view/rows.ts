import type { Outcome } from "../protocol/outcome.ts";
import type { Item, View } from "../protocol/view.ts";

export function isShown(item: Item): boolean {
  if (item.kind === "note") return item.display;
  return item.kind !== "reply" || Boolean(item.text.trim() || item.thinking || item.stopReason === "error");
}

/** A request that only failed needs no row when the next attempt, or the run's end, says the same. */
export function isRepeated(items: Item[], index: number): boolean {
  const [item, next] = [items[index], items[index + 1]];
  if (item?.kind !== "reply" || item.stopReason !== "error" || !item.error || item.text || item.thinking) return false;
  if (next?.kind === "outcome") return next.outcome.reason === item.error;
  return next?.kind === "reply" && next.stopReason === "error" && next.error === item.error;
}

const LIVE_STATES = new Set(["requested", "awaiting", "running"]);

/** The rows from `start` on, with the alerts in their places. A call that may have moved on reads as unknown. */
export function rowsOf(
  view: Pick<View, "items" | "alerts" | "openCalls">,
  start: number,
  doubt: "none" | "live" | "open",
): Item[] {
  const rows: Item[] = [];
  for (let index = start; index <= view.items.length; index++) {
    for (const { position, seq, level, text } of view.alerts)
      if (position === index) rows.push({ kind: "notice", id: `alert ${seq}`, level, text });
    const item = view.items[index];
    if (!item || !isShown(item) || isRepeated(view.items, index)) continue;
    const isDoubted =
      item.kind === "call" &&
      doubt !== "none" &&
      (doubt === "open" ? view.openCalls.includes(index) : LIVE_STATES.has(item.state));
    rows.push(isDoubted ? { ...item, state: "unknown" } : item);
  }
  return rows;
}

/** A process that dies logs no outcome, so the transcript has no row for it. */
export function unloggedOutcome({ run, items }: View): Outcome | undefined {
  if (run.kind !== "settled") return undefined;
  const last = items.findLast(({ kind }) => kind === "outcome" || kind === "user" || kind === "reply");
  return last?.kind === "outcome" ? undefined : run.outcome;
}

export function latestRunStart(items: Item[]): number {
  const lastStep = items.findLastIndex((item) => "at" in item);
  const before = items.findLastIndex(({ kind }, index) => kind === "outcome" && index < lastStep);
  return items.slice(before + 1).find((item) => "at" in item)?.at ?? Infinity;
}

/** Whether the user is offered to carry on after it. */
export function isUnfinished(outcome: Outcome): boolean {
  return outcome.status !== "completed" || outcome.verdict === "unmet";
}

// The list of a session's subagents. A row that changes is replaced, but its `view` is updated in place like any other.
import { type Entry, markOf } from "../protocol/entries.ts";
import { SLOT_STATUS, type Subagent, type SubagentEnd, type SubagentStart } from "../protocol/subagents.ts";
import type { ItemOf, View } from "../protocol/view.ts";

/** An id becomes a file's name, and a session file may be anybody's. */
const ID = /^a\d{1,9}$/;

type Holder = Pick<View, "subagents">;

export function subagentIn(view: Holder, id: string | undefined): Subagent | undefined {
  return view.subagents.findLast((subagent) => subagent.id === id);
}

export function isAtWork({ end, isCutOff }: Subagent): boolean {
  return !end && !isCutOff;
}

/** Whether a subagent is waiting for a slot at its server. */
export function isInLine({ statuses }: View): boolean {
  return statuses.some(({ key }) => key === SLOT_STATUS);
}

export function runningCall({ openCalls, items }: View): ItemOf<"call"> | undefined {
  return openCalls
    .map((index) => items[index] as ItemOf<"call">)
    .find(({ state }) => state === "running" || state === "awaiting");
}

function put(view: Holder, row: Subagent): void {
  const index = view.subagents.findLastIndex(({ id }) => id === row.id);
  view.subagents[index < 0 ? view.subagents.length : index] = row;
}

export function startSubagent(view: Holder, start: SubagentStart, own?: View): void {
  const toolCallIds = [...(subagentIn(view, start.id)?.toolCallIds ?? []), start.toolCallId];
  put(view, { ...start, toolCallIds, view: own });
}

export function endSubagent(view: Holder, end: SubagentEnd): void {
  const row = subagentIn(view, end.id);
  if (row) put(view, { ...row, end });
}

/** No subagent outlives its parent's run. */
export function cutOffSubagents(view: View): void {
  for (const row of view.subagents) if (isAtWork(row)) put(view, { ...row, isCutOff: true });
}

export function startIn(entry: Entry): SubagentStart | undefined {
  const start = markOf(entry, "cairn:subagent-start");
  return start && ID.test(start.id) ? start : undefined;
}

export function replaySubagent(view: Holder, entry: Entry): void {
  const [start, end] = [startIn(entry), markOf(entry, "cairn:subagent-end")];
  if (start) startSubagent(view, start);
  if (end) endSubagent(view, end);
}

/** As the log has them, whether or not those with no end are still at work. */
export function loggedSubagents(branch: readonly Entry[]): Subagent[] {
  const holder: Holder = { subagents: [] };
  for (const entry of branch) replaySubagent(holder, entry);
  return holder.subagents;
}

// The list of a session's subagents. A row that changes is replaced, but its `view` is updated in place like any other.
import type { Entry } from "../protocol/entries.ts";
import {
  type Subagent,
  SUBAGENT_ENDED,
  SUBAGENT_STARTED,
  type SubagentEnd,
  type SubagentStart,
} from "../protocol/subagents.ts";
import type { View } from "../protocol/view.ts";

export function subagentIn(view: View, id: string | undefined): Subagent | undefined {
  return view.subagents.findLast((subagent) => subagent.id === id);
}

export function isAtWork({ end, isCutOff }: Subagent): boolean {
  return !end && !isCutOff;
}

function put(view: View, row: Subagent): void {
  const index = view.subagents.findLastIndex(({ id }) => id === row.id);
  view.subagents[index < 0 ? view.subagents.length : index] = row;
}

export function startSubagent(view: View, start: SubagentStart, own?: View): void {
  const toolCallIds = [...(subagentIn(view, start.id)?.toolCallIds ?? []), start.toolCallId];
  put(view, { ...start, toolCallIds, view: own });
}

export function endSubagent(view: View, end: SubagentEnd): void {
  const row = subagentIn(view, end.id);
  if (row) put(view, { ...row, end });
}

/** No subagent outlives its parent's run. */
export function cutOffSubagents(view: View): void {
  for (const row of view.subagents) if (isAtWork(row)) put(view, { ...row, isCutOff: true });
}

export function replaySubagent(view: View, entry: Entry): void {
  if (entry.type !== "custom") return;
  if (entry.customType === SUBAGENT_STARTED) startSubagent(view, entry.data as SubagentStart);
  if (entry.customType === SUBAGENT_ENDED) endSubagent(view, entry.data as SubagentEnd);
}

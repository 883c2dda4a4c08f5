import type { CallOutcome, Usage } from "./messages.ts";
import type { Outcome } from "./outcome.ts";
import type { View } from "./view.ts";

/** A subagent is set to work: for the first time, or again under the same id. */
export interface SubagentStart {
  /** `a1`, `a2`, … within its parent's session. */
  id: string;
  /** Exactly as the parent's model wrote it. */
  brief: string;
  /** `provider/id`. */
  model: string;
  /** Its log. Absent when the parent's session is kept only in memory. */
  file?: string;
  /** The parent's call that set it to work. */
  toolCallId: string;
  background: boolean;
  readOnly: boolean;
  /** Milliseconds since 1970. */
  at: number;
}

export interface SubagentCommand {
  command: string;
  outcome: CallOutcome;
}

/** `report` is the subagent's own claim. The rest is what Cairn saw since the start. Paths start from the project. */
export interface SubagentEnd {
  id: string;
  /** Never `verified`: a subagent runs none of the user's checks. */
  outcome: Outcome;
  report: string;
  read: string[];
  /** By its own `write` and `edit` calls. */
  changed: string[];
  /** While a command of its ran, or a tool whose effects are unknown. Another's command at that time shows here too. */
  changedMeanwhile: string[];
  /** Those of them that another agent had written since this one started. */
  overwritten: string[];
  /** The project could not be scanned, or the process died during a command. */
  mayHaveChangedMore?: true;
  /** A tool whose effects are unknown is listed by its name. */
  commands: SubagentCommand[];
  /** What the user typed to it. */
  steering: string[];
  steps: number;
  usage: Usage;
  durationMs: number;
}

/** It came to its own end. Nothing has checked its work. */
export function hasReported({ outcome }: SubagentEnd): boolean {
  return outcome.status === "completed" && outcome.verdict === "unchecked";
}

/** A subagent on screen, as of its latest start. It is at work until it has an `end`, unless it `isCutOff`. */
export interface Subagent extends SubagentStart {
  end?: SubagentEnd;
  /** Its process died while it worked. */
  isCutOff?: boolean;
  /** Every call of the parent's that has set it to work. */
  toolCallIds: string[];
  /** Its whole transcript. Absent for one that last worked in an earlier process: `get_subagent` reads it from its log. */
  view?: View;
}

/** The key of the status that a subagent's view has while it waits for its turn at the server. */
export const SLOT_STATUS = "slot";

import type { Subagent, SubagentEnd } from "../protocol/subagents.ts";
import type { Note } from "./notes.ts";

/** What a subagent is to do. */
export interface Assignment {
  /** Of an earlier subagent, which goes on in its own context. One that is at work takes the brief as steering. */
  id?: string;
  /** It never counts as the user's words. */
  brief: string;
  /** Ends its system prompt. */
  role: string;
  /** It can change nothing, now or when it is spoken to again. */
  readOnly: boolean;
  /** For the record. It is the caller who waits, or doesn't. */
  background: boolean;
  toolCallId: string;
  /** Stops it. So does the end of its parent's run. */
  signal: AbortSignal;
}

export interface Working {
  id: string;
  /** Resolves once it can change nothing more. */
  ended: Promise<SubagentEnd>;
}

/** A session's children. Each has a context and a log of its own, and every call of theirs passes the session's hooks. */
export interface Subagents {
  /** Only during a run, and never from a subagent's call. */
  start(assignment: Assignment): Promise<Working>;
  atWork(): string[];
  /** Whether one is at work, or has a report waiting in the steer lane. */
  expectsReport(): boolean;
  /** With its whole transcript. */
  get(id: string): Subagent;
  /** Only for what the user typed, since it carries their authority. */
  steer(id: string, text: string): void;
  /** Without an id, all of them. */
  stop(reason: string, id?: string): Promise<void>;
  /** Ends the records that a dead process left open. Gives the ends that the model had not heard of when it died. */
  recover(): SubagentEnd[];
  /** Puts reports in the session's steer lane, each after Cairn's note on it. */
  deliver(reports: { note: Note; text: string }[]): void;
  /** Waits for `event`, and meanwhile leaves the session's slot at its server to the subagents. */
  giveWay<Value>(event: Promise<Value>): Promise<Value>;
  /** Calls `wake` once a report or the user's steering is waiting, unless the function that it returns is called first. */
  onMail(wake: () => void): () => void;
}

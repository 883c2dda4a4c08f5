import type { Lane } from "../protocol/entries.ts";
import type { CompactionReason } from "../protocol/events.ts";
import type {
  Arguments,
  CallOutcome,
  CustomMessage,
  ImageBlock,
  Origin,
  Repair,
  UserMessage,
} from "../protocol/messages.ts";
import type { Outcome } from "../protocol/outcome.ts";
import type { Decider } from "../protocol/permissions.ts";
import type { Post } from "./controls.ts";
import type { ModelMessage, ModelRequest, ReplyStream, ToolDefinition } from "./model.ts";
import type { Note } from "./notes.ts";
import type { Room } from "./room.ts";
import type { Action, ToolResult } from "./tool.ts";

export interface Call {
  name: string;
  args: Arguments;
  /** What a `prepare` hook has mended, for the log and the screen. */
  repairs?: Repair[];
  /** Set by a `prepare` hook to refuse a call that its schema would pass. The model is shown it, with the right shape. */
  problem?: string;
}

export interface Ruling {
  verdict: "allow" | "deny";
  /** For a denial, what the model is told. */
  reason?: string;
  /** The first approval that names who gave it is logged with the call's intent. */
  by?: Decider;
}

export type Completion = Extract<Outcome, { status: "completed" }>;

/** Why a session opens or closes. `process` is the program's own start or end. */
export interface Passage {
  cause: "process" | "new" | "resume" | "fork" | "reload";
  /** The file of the session on the other side, where it is known. */
  file?: string;
  /** Where a fork leaves the branch. */
  fork?: { entryId: string | null; position: "before" | "at" };
}

type Maybe<Value> = Value | undefined | void | Promise<Value | undefined | void>;

/** Hooks run in the order of registration. One that throws is reported and passed over, except where noted. */
export interface Hooks {
  /** Every extension is set up. Commands wait for it. */
  opened(passage: Passage): Maybe<never>;
  /** The user wants another session in place of this one. */
  beforeLeave(passage: Passage): Maybe<"stay">;
  /** Before a prompt is accepted. Rewritten text is the extension's; what was typed stays the user's. `lane` is set if it will wait. */
  input(
    text: string,
    about: { origin: Origin; images?: ImageBlock[]; lane?: Lane },
  ): Maybe<{ text: string; images?: ImageBlock[] } | "handled">;
  /**
   * A run is about to start. `system` replaces the system prompt for it, which is a logged reset unless the last
   * request had the same. `messages` follow the prompt.
   */
  beforeRun(run: {
    message: UserMessage | CustomMessage;
    system: string;
  }): Maybe<{ system?: string; messages?: Post[] }>;
  /** Adds to the system prompt. Asked once per prefix. */
  instructions(room: Room): Maybe<string>;
  /** Notes to append before a request. `fresh` means that the model has seen no earlier ones. */
  brief(moment: { fresh: boolean; room: Room }): Maybe<Note[]>;
  /** May wrap the stream of a reply to the conversation. Leaving the stream early closes the request. */
  reply(stream: ReplyStream, request: ModelRequest): Maybe<ReplyStream>;
  /** May mend a call. The result is validated, frozen and authorized afterwards. */
  prepare(call: Call, tools: readonly ToolDefinition[]): Maybe<Call>;
  /** Sees a valid call before anybody is asked about it. New arguments start over, as the model's. One that throws denies. */
  screen(
    call: Pick<Action, "callId" | "tool" | "args">,
    signal: AbortSignal,
  ): Maybe<{ args: Arguments } | { deny: string }>;
  /** Any denial wins, and a hook that throws denies. */
  authorize(action: Action, signal: AbortSignal): Maybe<Ruling>;
  /** May replace a result before it is cut to fit. `action` is absent for a call that was not valid. */
  result(ended: { call: Call; action?: Action; outcome: CallOutcome; result: ToolResult }): Maybe<ToolResult>;
  /** The first summary returned is used in place of the model's. */
  summarize(request: {
    reason: CompactionReason;
    messages: readonly ModelMessage[];
    room: Room;
    signal: AbortSignal;
  }): Maybe<string>;
  /** The model wants to stop. A note sends it back to work; of several verdicts the worst holds. One that throws fails the run. */
  beforeSettle(signal: AbortSignal): Maybe<Note | Completion>;
  /** An extension has stopped the run, so `beforeSettle` is not asked. May amend how it ends. One that throws fails the run. */
  stopped(completion: Completion, signal: AbortSignal): Maybe<Completion>;
  /** The run is about to settle, however it ended. It waits for whatever must not outlive it. */
  settling(): Maybe<void>;
  /** Rules that bind all work in the session. Each subagent is told them. */
  constraints(): Maybe<string[]>;
}

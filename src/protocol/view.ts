import type { Look, Dialog, Display } from "./dialogs.ts";
import type { CompactionDetails, Notice } from "./entries.ts";
import type { CompactionReason, ContextUsage, SessionRecord, ToolOutput } from "./events.ts";
import type {
  Arguments,
  BashExecutionMessage,
  CallOutcome,
  Content,
  Origin,
  Repair,
  StopReason,
  Usage,
} from "./messages.ts";
import type { Model, ThinkingLevel } from "./models.ts";
import type { Outcome } from "./outcome.ts";
import type { Panel } from "./panels.ts";
import type { Permissions } from "./permissions.ts";
import type { Subagent } from "./subagents.ts";

export type CallState = "requested" | "awaiting" | "running" | "interrupted" | CallOutcome;

/**
 * A row of the transcript. `id` is that of its log entry; a call adds its place in the reply, because `callId` may repeat.
 * A row that changes is replaced by a new object, so a screen can cache its drawing by identity.
 */
export type Item = { id: string } & (
  | { kind: "user"; text: string; attachments: Content[]; origin?: Origin; at: number }
  | {
      kind: "reply";
      text: string;
      thinking: string;
      model: string;
      stopReason: StopReason;
      error?: string;
      at: number;
      repairs?: Repair[];
    }
  | {
      kind: "call";
      callId: string;
      tool: string;
      /** As the model wrote them. */
      args: Arguments;
      state: CallState;
      /** The arguments that were authorized. Only while it runs: the log doesn't keep them. */
      runningArgs?: Arguments;
      /** Live while it runs, and then the result. */
      output?: ToolOutput;
      repairs?: Repair[];
    }
  /** Text for the model. `source` starts with `cairn:` for Cairn's own. */
  | { kind: "note"; source: string; text: string; display: boolean }
  | { kind: "bash"; run: BashExecutionMessage }
  | { kind: "compaction"; summary: string; tokensBefore: number; author?: CompactionDetails["author"] }
  | { kind: "branch"; summary: string }
  | ({ kind: "notice" } & Notice)
  | { kind: "outcome"; outcome: Outcome }
);

export type ItemOf<Kind extends Item["kind"]> = Extract<Item, { kind: Kind }>;

/** A block of the reply that is being streamed. A call's `text` is its arguments so far, as unfinished JSON. */
export interface DraftBlock {
  kind: "text" | "thinking" | "call";
  text: string;
  tool?: string;
}

/** `prefill` lasts until the first token. `finishing` follows `agent_end`: a retry or a check may yet bring more work. */
export type Activity = "prefill" | "thinking" | "writing" | "tools" | "subagents" | "finishing";

/** Times are milliseconds since 1970. */
export type Phase =
  | { kind: "idle" }
  | { kind: "accepted" }
  /** `since` is when the latest request was sent. */
  | { kind: "working"; activity: Activity; since?: number }
  | { kind: "retrying"; attempt: number; maxAttempts: number; until: number; error: string }
  | { kind: "compacting"; reason: CompactionReason }
  /** For the user, who has a dialog to answer. */
  | { kind: "waiting" }
  | { kind: "settled"; outcome: Outcome };

export type PhaseOf<Kind extends Phase["kind"]> = Extract<Phase, { kind: Kind }>;

export type OpenDialog = Dialog & { id: string; toolCallId?: string; subagentId?: string };

/** A message that is not in the log, and so is gone after a restart. `position` counts the items that came before it. */
export interface Alert extends Notice {
  seq: number;
  position: number;
}

export interface Widget {
  key: string;
  lines: string[];
  placement: NonNullable<Extract<Display, { method: "setWidget" }>["widgetPlacement"]>;
}

/** What a screen draws, as plain JSON data. `view/` derives it from events. */
export interface View {
  /** The last event that this state includes. */
  seq: number;
  session: Pick<SessionRecord, "id" | "file" | "cwd" | "name">;
  model?: Model;
  thinkingLevel: ThinkingLevel;
  permissions?: Permissions;

  items: Item[];
  /** Where in `items` the latest reply's calls are, for those with no logged result yet. */
  openCalls: number[];
  draft?: DraftBlock[];
  /** The end of what a command that the user is running directly has printed. */
  bashOutput?: string;
  /** In the order in which they were first started. A dialog of theirs is in `dialogs` both here and in their own view. */
  subagents: Subagent[];

  /** What to show: `waiting` while a dialog is open, and otherwise the first there is of the next three. */
  phase: Phase;
  retry?: PhaseOf<"retrying">;
  compaction?: PhaseOf<"compacting">;
  run: PhaseOf<"idle" | "accepted" | "working" | "settled">;
  queue: SessionRecord["queue"];

  dialogs: OpenDialog[];
  /** The latest few. */
  alerts: Alert[];
  statuses: { key: string; text: string }[];
  widgets: Widget[];
  panels: { key: string; panel: Panel }[];
  title?: string;
  look?: Look;
  /** What an extension last put in the editor. A screen applies it once for each `seq`. */
  editorText?: { text: string; seq: number };

  /** Totals for the active branch. */
  usage: Usage;
  /** The share of those prompt tokens that came from the server's cache, from 0 to 1. */
  cacheHitRate?: number;
  /** Of the latest reply that was timed. */
  tokensPerSecond?: number;
  context?: ContextUsage;
}

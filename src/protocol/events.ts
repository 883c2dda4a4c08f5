import type { Dialog, Display } from "./dialogs.ts";
import type { Drawing } from "./drawing.ts";
import type { CompactionDetails, Entry, Notice } from "./entries.ts";
import type {
  Arguments,
  AssistantMessage,
  CallOutcome,
  Content,
  Message,
  ToolCall,
  ToolResultMessage,
  Usage,
} from "./messages.ts";
import type { Model, ThinkingLevel } from "./models.ts";
import type { Outcome } from "./outcome.ts";
import type { Panel } from "./panels.ts";
import type { Permissions } from "./permissions.ts";
import type { SubagentEnd, SubagentStart } from "./subagents.ts";

export type ReplyUpdate = { contentIndex: number } & (
  | { type: "text_start" | "thinking_start" }
  | { type: "text_delta" | "thinking_delta" | "toolcall_delta"; delta: string }
  | { type: "text_end" | "thinking_end"; content: string }
  | { type: "toolcall_start"; id: string; toolName: string }
  | { type: "toolcall_end"; toolCall: ToolCall }
);

export type CompactionReason = "manual" | "threshold" | "overflow";

export interface CompactionResult {
  summary: string;
  firstKeptEntryId: string;
  tokensBefore: number;
  estimatedTokensAfter: number;
  usage?: Usage;
  details: CompactionDetails;
}

export interface ToolOutput {
  content: Content[];
  details?: unknown;
  drawing?: Drawing;
}

export interface ContextUsage {
  tokens: number;
  contextWindow: number;
  percent: number;
}

export function contextUsageOf(tokens: number, { contextWindow }: Model): ContextUsage {
  return { tokens, contextWindow, percent: (100 * tokens) / contextWindow };
}

/** Everything about a session that outlives its process: what a screen starts from. */
export interface SessionRecord {
  id: string;
  file?: string;
  cwd: string;
  name?: string;
  model?: Model;
  thinkingLevel: ThinkingLevel;
  context?: ContextUsage;
  /** The active branch, from its root. */
  entries: Entry[];
  queue: { steering: string[]; followUp: string[] };
}

export type AgentEvent =
  | { type: "agent_start" }
  | { type: "agent_end"; messages: Message[]; willRetry: boolean }
  | ({ type: "agent_settled"; aborted: boolean; entryId?: string } & Outcome)
  | { type: "turn_start" }
  | { type: "turn_end"; message: AssistantMessage; toolResults: ToolResultMessage[]; context: ContextUsage }
  | { type: "message_start"; message: Message }
  | { type: "message_update"; usage: Usage; assistantMessageEvent: ReplyUpdate }
  | { type: "message_end"; message: Message; entryId: string }
  /** The model asked for the call. It may yet be refused. */
  | { type: "tool_execution_start"; toolCallId: string; toolName: string; args: Arguments }
  /** The call was authorized, and runs now with these arguments. */
  | { type: "tool_execution_running"; toolCallId: string; toolName: string; args: Arguments }
  /** `partialResult` replaces the one before it. */
  | { type: "tool_execution_update"; toolCallId: string; toolName: string; args: Arguments; partialResult: ToolOutput }
  | {
      type: "tool_execution_end";
      toolCallId: string;
      toolName: string;
      result: ToolOutput;
      isError: boolean;
      outcome: CallOutcome;
      /** Absent when the tool did not run. */
      durationMs?: number;
    }
  | { type: "queue_update"; steering: string[]; followUp: string[] }
  | { type: "compaction_start"; reason: CompactionReason }
  | {
      type: "compaction_end";
      reason: CompactionReason;
      result?: CompactionResult;
      entryId?: string;
      aborted: boolean;
      willRetry: boolean;
      errorMessage?: string;
    }
  | {
      type: "auto_retry_start";
      attempt: number;
      maxAttempts: number;
      delayMs: number;
      errorMessage: string;
      at: number;
    }
  | { type: "auto_retry_end"; success: boolean; attempt: number; finalError?: string }
  | { type: "entry_appended"; entry: Entry }
  | { type: "session_info_changed"; name?: string }
  | { type: "thinking_level_changed"; level: ThinkingLevel }
  /** Also sent when the server turns out to have a smaller window. */
  | { type: "model_changed"; model: Model }
  | { type: "permissions_changed"; permissions: Permissions }
  /** Another session, or another branch, replaces all that was on screen. */
  | { type: "session_changed"; session: SessionRecord; isReloaded?: true }
  | { type: "bash_execution_update"; id?: string; delta: string }
  | ({ type: "notice"; entryId?: string } & Notice)
  /** Without `panel`, the key is withdrawn. */
  | { type: "panel"; key: string; panel?: Panel }
  /** `session` is the subagent's own, as it stands before this brief. */
  | ({ type: "subagent_start"; session: SessionRecord } & SubagentStart)
  /** Any event of the subagent's own session but its `agent_settled` and its dialogs. */
  | { type: "subagent_event"; id: string; event: AgentEvent }
  | ({ type: "subagent_end" } & SubagentEnd)
  /** `toolCallId` marks a dialog that a call is waiting on: with `subagentId`, a call of that subagent's. */
  | ({ type: "extension_ui_request"; id: string; toolCallId?: string; subagentId?: string } & (Dialog | Display))
  /** The dialog is over: answered, timed out or aborted. */
  | { type: "extension_ui_closed"; id: string }
  | { type: "extension_error"; extensionPath: string; event: string; error: string };

export type EventOf<Type extends AgentEvent["type"]> = Extract<AgentEvent, { type: Type }>;

/** `seq` counts from 1 for the life of a connection. Clients find gaps and repeats by it, never by text. */
export type NumberedEvent = AgentEvent & { seq: number };

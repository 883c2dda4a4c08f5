import type { Content, CustomMessage, Message, ReplyBlock, Usage, UserMessage } from "./messages.ts";
import type { ThinkingLevel } from "./models.ts";
import type { Outcome } from "./outcome.ts";
import type { Decider, Decision, Level } from "./permissions.ts";
import type { SubagentEnd, SubagentStart } from "./subagents.ts";

export const SESSION_VERSION = 3;

export interface SessionHeader {
  type: "session";
  version: number;
  id: string;
  timestamp: string;
  cwd: string;
  parentSession?: string;
}

export type Lane = "steer" | "followUp";
export type ResetCause = "start" | "reload" | "model" | "window" | "branch" | "extension";

export interface Notice {
  level: "info" | "warning" | "error";
  text: string;
}

/** Cairn's own records. They travel as `custom` entries, which other readers of the format pass over. */
export interface Marks {
  /** A run was accepted. Without a later `cairn:settled`, its process died. */
  "cairn:accepted": { model?: string };
  "cairn:settled": Outcome;
  /** The next request need not extend the last one. A `compaction` entry says the same. */
  "cairn:reset": { cause: ResetCause; model: string; system: string; tools: string };
  /** A call with effects is about to run. `by` and `reason` say who allowed it, and why. */
  "cairn:intent": { toolCallId: string; by?: Decider; reason?: string };
  /** A denial, or an approval that took a rule, the reviewer or the user. */
  "cairn:decision": { toolCallId: string; tool: string } & Decision;
  /** The user switched the permission level. */
  "cairn:level": { level: Level };
  /** An acknowledged message is waiting. The entry that delivers it names this one as `queuedAs`. */
  "cairn:queued": { lane: Lane; message: UserMessage | CustomMessage };
  "cairn:unqueued": { entryIds: string[] };
  /** The user typed this to a subagent. */
  "cairn:steered": { subagentId: string; text: string };
  "cairn:subagent-start": SubagentStart;
  "cairn:subagent-end": SubagentEnd;
  "cairn:notice": Notice;
  /** What the model was last told of the tool servers. */
  "cairn:mcp-servers": string;
  /** The time of the latest undo that the model was told of. */
  "cairn:undo-told": number;
}

export interface CompactionDetails {
  /** All that stands in for the dropped entries, exactly as the model reads it. */
  text?: string;
  /** Who wrote the summary. A `digest` is made mechanically when the model gives none. */
  author?: "model" | "extension" | "digest";
}

export type EntryBody =
  | { type: "message"; message: Message; queuedAs?: string }
  | { type: "model_change"; provider: string; modelId: string }
  | { type: "thinking_level_change"; thinkingLevel: ThinkingLevel }
  | { type: "usage"; kind: string; provider: string; model: string; usage: Usage }
  | {
      type: "compaction";
      summary: string;
      firstKeptEntryId: string;
      tokensBefore: number;
      usage?: Usage;
      details?: CompactionDetails;
    }
  | { type: "context_edit"; targetId: string; replacement: { content: string | (Content | ReplyBlock)[] } | null }
  | { type: "branch_summary"; fromId: string | null; summary: string; usage?: Usage }
  | { type: "custom"; customType: string; data?: unknown }
  | {
      type: "custom_message";
      customType: string;
      content: string | Content[];
      display: boolean;
      details?: unknown;
      queuedAs?: string;
    }
  | { type: "label"; targetId: string; label?: string }
  | { type: "session_info"; name?: string };

export type Entry = EntryBody & { id: string; parentId: string | null; timestamp: string };
export type EntryOf<Type extends Entry["type"]> = Extract<Entry, { type: Type }>;

export interface TreeNode {
  entry: Entry;
  children: TreeNode[];
  label?: string;
}

export function markOf<Kind extends keyof Marks>(entry: Entry, kind: Kind): Marks[Kind] | undefined {
  return entry.type === "custom" && entry.customType === kind ? (entry.data as Marks[Kind]) : undefined;
}

export function lastMark<Kind extends keyof Marks>(branch: readonly Entry[], kind: Kind): Marks[Kind] | undefined {
  const entry = branch.findLast((each) => markOf(each, kind) !== undefined);
  return entry && markOf(entry, kind);
}

/** The entry that opened or settled the latest run, whichever came last. */
export function lastRunMark(branch: readonly Entry[]): Entry | undefined {
  return branch.findLast((entry) => markOf(entry, "cairn:accepted") ?? markOf(entry, "cairn:settled"));
}

export function loggedThinkingLevel(branch: readonly Entry[]): ThinkingLevel | undefined {
  return branch.findLast((entry) => entry.type === "thinking_level_change")?.thinkingLevel;
}

export function entryFor(message: Message, queuedAs?: string): EntryBody {
  if (message.role !== "custom") return { type: "message", message, queuedAs };
  const { role: _role, timestamp: _timestamp, ...custom } = message;
  return { type: "custom_message", ...custom, queuedAs };
}

/** The message that an entry stands for, if any. */
export function messageIn(entry: Entry): Message | undefined {
  if (entry.type === "message") return entry.message.role === "system" ? undefined : entry.message;
  const timestamp = Date.parse(entry.timestamp);
  switch (entry.type) {
    case "custom_message": {
      const { customType, content, display, details } = entry;
      return { role: "custom", customType, content, display, details, timestamp };
    }
    case "compaction":
      return { role: "compactionSummary", summary: entry.summary, tokensBefore: entry.tokensBefore, timestamp };
    case "branch_summary":
      return { role: "branchSummary", summary: entry.summary, fromId: entry.fromId, timestamp };
    default:
      return undefined;
  }
}

/** The model usage that an entry accounts for, if any. */
export function usageIn(entry: Entry): Usage | undefined {
  if (entry.type === "message") return entry.message.role === "assistant" ? entry.message.usage : undefined;
  return "usage" in entry ? entry.usage : undefined;
}

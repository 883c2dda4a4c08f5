import type { Drawing } from "./drawing.ts";

/** Who wrote a piece of text. Only `user` carries authority. `parent` is the model that briefs a subagent. */
export type Origin = "user" | "attachment" | "extension" | "subagent" | "parent" | "tool" | "cairn";

export interface TextBlock {
  type: "text";
  text: string;
  /** Set where it differs from the origin of the message that holds the block. */
  origin?: Origin;
  textSignature?: string;
}

export interface ImageBlock {
  type: "image";
  /** Base64. */
  data: string;
  mimeType: string;
}

export interface ThinkingBlock {
  type: "thinking";
  thinking: string;
  /** What the adapter needs in order to replay the block. Opaque to everything else. */
  thinkingSignature?: string;
  redacted?: boolean;
}

export type Arguments = Record<string, unknown>;

/** Something that Cairn put right in what the model wrote. For screens; never sent to the model. */
export interface Repair {
  kind: "leaked" | "shown" | "thinking" | "json" | "name" | "arguments" | "runaway";
  /** A few words, such as `read_file → read`. */
  text: string;
}

export interface ToolCall {
  type: "toolCall";
  id: string;
  name: string;
  arguments: Arguments;
  thoughtSignature?: string;
  /** Why the arguments could not be read. Such a call is never run, and its `arguments` are empty. */
  flaw?: "cut-off" | "malformed";
  repairs?: Repair[];
}

export type Content = TextBlock | ImageBlock;
export type ReplyBlock = TextBlock | ThinkingBlock | ToolCall;

export interface TokenCounts {
  /** Prompt tokens that were not served from the cache. */
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export interface Usage extends TokenCounts {
  totalTokens: number;
  /** US dollars. */
  cost: TokenCounts & { total: number };
}

export interface UserMessage {
  role: "user";
  content: string | Content[];
  /** Absent in sessions that another program wrote, where typed words can't be told from attachments. */
  origin?: Origin;
  /** What the user typed, where an extension has reworded it. The model is sent `content`. */
  typed?: string;
  timestamp: number;
}

export type StopReason = "pending" | "stop" | "length" | "toolUse" | "error" | "aborted";

export interface AssistantMessage {
  role: "assistant";
  content: ReplyBlock[];
  api: string;
  provider: string;
  model: string;
  usage: Usage;
  stopReason: StopReason;
  errorMessage?: string;
  /** When the request was sent. */
  timestamp: number;
  /** Milliseconds from the request to the first token, and from there to the last. */
  timing?: { waitMs: number; writeMs: number };
  repairs?: Repair[];
}

/** `skipped` never started. `unknown` started, but the process died before its end was logged. */
export type CallOutcome = "succeeded" | "failed" | "denied" | "skipped" | "unknown";

export interface ToolResultMessage {
  role: "toolResult";
  toolCallId: string;
  toolName: string;
  content: Content[];
  /** For screens; never sent to the model. */
  details?: unknown;
  drawing?: Drawing;
  isError: boolean;
  /** Absent in sessions that another program wrote. */
  outcome?: CallOutcome;
  /** How the call was mended before it was checked. */
  repairs?: Repair[];
  timestamp: number;
}

/** A command that the user ran directly. */
export interface BashExecutionMessage {
  role: "bashExecution";
  command: string;
  output: string;
  exitCode: number | undefined;
  cancelled: boolean;
  truncated: boolean;
  fullOutputPath?: string;
  excludeFromContext?: boolean;
  timestamp: number;
}

/** Text for the model from an extension, or from Cairn if `customType` starts with `cairn:`. */
export interface CustomMessage {
  role: "custom";
  customType: string;
  content: string | Content[];
  display: boolean;
  details?: unknown;
  timestamp: number;
}

export interface BranchSummaryMessage {
  role: "branchSummary";
  summary: string;
  fromId: string | null;
  timestamp: number;
}

export interface CompactionSummaryMessage {
  role: "compactionSummary";
  summary: string;
  tokensBefore: number;
  timestamp: number;
}

/** pi logs its own prompt this way. Cairn keeps such entries and sends none of them. */
export interface SystemMessage {
  role: "system";
  timestamp: number;
}

export type Message =
  | UserMessage
  | AssistantMessage
  | ToolResultMessage
  | BashExecutionMessage
  | CustomMessage
  | BranchSummaryMessage
  | CompactionSummaryMessage
  | SystemMessage;

export function blocksOf<Block>(content: string | readonly Block[]): readonly (Block | TextBlock)[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

export function textOf(content: string | readonly (Content | ReplyBlock)[]): string {
  if (typeof content === "string") return content;
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n\n");
}

/** The part of a user message that is neither an attachment nor an extension's rewording. */
export function typedText(message: UserMessage | CustomMessage): string {
  if (message.role === "user" && message.typed !== undefined) return message.typed;
  return textOf(blocksOf(message.content).filter((block) => block.type === "text" && !block.origin));
}

/** What was typed, or else piped in. */
export function requestText(message: UserMessage): string {
  const given = blocksOf(message.content).filter((block) => block.type === "text" && block.origin !== "extension");
  return typedText(message) || textOf(given);
}

export function callsOf(message: AssistantMessage): ToolCall[] {
  return message.content.filter((block) => block.type === "toolCall");
}

/** A reply that broke off: it is logged and shown, but its calls never run. */
export function isBroken(message: AssistantMessage): boolean {
  return message.stopReason === "error" || message.stopReason === "aborted";
}

export function promptTokens(usage: TokenCounts): number {
  return usage.input + usage.cacheRead + usage.cacheWrite;
}

export function emptyUsage(): Usage {
  const none = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  return { ...none, totalTokens: 0, cost: { ...none, total: 0 } };
}

export function addUsage(total: Usage, more: Usage): void {
  for (const kind of ["input", "output", "cacheRead", "cacheWrite"] as const) {
    total[kind] += more[kind];
    total.cost[kind] += more.cost[kind];
  }
  total.totalTokens += more.totalTokens;
  total.cost.total += more.cost.total;
}

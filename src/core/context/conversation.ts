import type { ModelMessage } from "../../api/model.ts";
import { disarmTags, tagged } from "../../api/notes.ts";
import { type Entry, type EntryOf, markOf, messageIn } from "../../protocol/entries.ts";
import {
  type AssistantMessage,
  blocksOf,
  callsOf,
  type Content,
  emptyUsage,
  isBroken,
  type Message,
  promptTokens,
  textOf,
  type ToolCall,
  type ToolResultMessage,
  type UserMessage,
} from "../../protocol/messages.ts";

/** One entry's part in the conversation. `at` is the index of the message that holds it. */
export interface Piece {
  entry: Entry;
  message: ModelMessage;
  at: number;
}

/** The server counted `tokens` in the prefix and the first `length` messages. */
export interface Count {
  tokens: number;
  length: number;
}

export const UNKNOWN_OUTCOME =
  "Cairn stopped while this call was running, so its outcome is unknown. Check what it did before you repeat it.";

export function resultFor(call: ToolCall, text: string, outcome: "unknown" | "skipped"): ToolResultMessage {
  const content: Content[] = [{ type: "text", text }];
  return {
    role: "toolResult",
    toolCallId: call.id,
    toolName: call.name,
    content,
    isError: true,
    outcome,
    timestamp: Date.now(),
  };
}

const asUser = (content: UserMessage["content"], timestamp: number): UserMessage => ({
  role: "user",
  content,
  timestamp,
});

/** Stands where a reply is missing or empty: servers reject an empty one, and many demand that roles alternate. */
function standInReply(text: string, timestamp: number): AssistantMessage {
  const content = [{ type: "text" as const, text: disarmTags(text.trim()) || "[no reply]" }];
  return {
    role: "assistant",
    content,
    api: "",
    provider: "",
    model: "",
    usage: emptyUsage(),
    stopReason: "stop",
    timestamp,
  };
}

/** A note that the model wrote must not come back to it as Cairn's. Thinking may be signed, so it stays as it is. */
function disarmed(reply: AssistantMessage): AssistantMessage {
  if (!reply.content.some((block) => block.type === "text" && block.text.includes("cairn:"))) return reply;
  const content = reply.content.map((block) =>
    block.type === "text" ? { ...block, text: disarmTags(block.text) } : block,
  );
  return { ...reply, content };
}

function forModel(message: Message): ModelMessage | undefined {
  switch (message.role) {
    case "user":
    case "toolResult":
      return message;
    case "assistant": {
      const saysSomething = message.content.some(
        (block) => block.type === "toolCall" || (block.type === "text" && block.text.trim() !== ""),
      );
      return saysSomething ? disarmed(message) : standInReply("", message.timestamp);
    }
    case "custom":
      return asUser(message.content, message.timestamp);
    case "bashExecution": {
      if (message.excludeFromContext) return undefined;
      const ending = message.cancelled ? "was stopped" : `exited with ${message.exitCode}`;
      return asUser(`The user ran \`${message.command}\`, which ${ending}:\n${message.output}`, message.timestamp);
    }
    case "branchSummary":
      return asUser(tagged({ kind: "branch", text: message.summary }), message.timestamp);
    default:
      return undefined;
  }
}

/**
 * What the model sees, derived from a branch of the log. Whatever the log holds, the result is a valid request,
 * and adding an entry never changes a message that has been sent.
 */
export class Conversation {
  readonly messages: ModelMessage[] = [];
  readonly pieces: Piece[] = [];
  readonly compaction: EntryOf<"compaction"> | undefined;
  /** The latest count that still applies. */
  count: Count | undefined;
  /** Calls of the last reply that have no result yet. */
  awaited: ToolCall[] = [];
  /** What the model had said when its last request came to nothing. */
  private unanswered: string | undefined;
  private readonly edits = new Map<string, EntryOf<"context_edit">["replacement"]>();

  constructor(branch: readonly Entry[]) {
    const compactedAt = branch.findLastIndex((entry) => entry.type === "compaction");
    const compaction = (this.compaction = branch[compactedAt] as EntryOf<"compaction"> | undefined);
    let start = 0;
    if (compaction) {
      const text = compaction.details?.text ?? tagged({ kind: "summary", text: compaction.summary });
      this.messages.push(asUser(text, Date.parse(compaction.timestamp)));
      const firstKept = branch.findLastIndex((entry) => entry.id === compaction.firstKeptEntryId);
      start = firstKept < 0 ? compactedAt : firstKept;
    }
    const kept = branch.slice(start);
    kept.forEach((entry) => entry.type === "context_edit" && this.edits.set(entry.targetId, entry.replacement));
    kept.forEach((entry) => this.add(entry));
  }

  add(entry: Entry): void {
    if (entry.type === "compaction" || entry.type === "context_edit" || markOf(entry, "cairn:reset"))
      this.count = undefined;
    if (markOf(entry, "cairn:settled") && this.messages.at(-1)?.role === "user") this.unanswered ??= "";

    const logged = messageIn(entry);
    const edit = this.edits.get(entry.id);
    if (!logged || edit === null) return;
    if (logged.role === "assistant" && isBroken(logged)) {
      this.unanswered = logged.stopReason === "aborted" ? textOf(logged.content) : "";
      return;
    }
    const message = forModel(edit ? ({ ...logged, content: blocksOf(edit.content) } as Message) : logged);
    if (!message) return;

    if (message.role === "toolResult") this.addResult(message);
    else if (message.role === "user") this.addUserText(message);
    else this.addReply(message);
    this.pieces.push({ entry, message, at: this.messages.length - 1 });
  }

  private addReply(reply: AssistantMessage): void {
    this.closeAwaited();
    const tokens = reply.usage ? promptTokens(reply.usage) : 0;
    if (tokens > 0) this.count = { tokens, length: this.messages.length };
    this.messages.push(reply);
    this.awaited = callsOf(reply);
    this.unanswered = undefined;
  }

  private addResult(result: ToolResultMessage): void {
    const index = this.awaited.findIndex((call) => call.id === result.toolCallId);
    if (index < 0)
      return this.addUserText(asUser(`Result of ${result.toolName}:\n${textOf(result.content)}`, result.timestamp));
    this.awaited.splice(index, 1);
    this.messages.push(result);
  }

  private addUserText(message: UserMessage): void {
    this.closeAwaited();
    if (this.unanswered !== undefined) this.messages.push(standInReply(this.unanswered, message.timestamp));
    this.unanswered = undefined;
    const last = this.messages.at(-1);
    if (last?.role !== "user") return void this.messages.push(message);
    // Nothing was sent between the two, so they can still become one message.
    const content = [...blocksOf(last.content), ...blocksOf(message.content)];
    this.messages[this.messages.length - 1] = asUser(content, last.timestamp);
  }

  /** Only a damaged or foreign log gets here with calls open: a run of Cairn's logs a result for each. */
  private closeAwaited(): void {
    for (const call of this.awaited.splice(0)) this.messages.push(resultFor(call, UNKNOWN_OUTCOME, "unknown"));
  }
}

import {
  type IsLast,
  ModelError,
  type ModelFault,
  type ModelRequest,
  type Models,
  type ReplyPart,
  type Unfinished,
} from "../api/model.ts";
import type { ReplyUpdate } from "../protocol/events.ts";
import {
  type Arguments,
  type AssistantMessage,
  emptyUsage,
  promptTokens,
  type Repair,
  type ReplyBlock,
  type TokenCounts,
  type ToolCall,
  type Usage,
} from "../protocol/messages.ts";
import type { Model } from "../protocol/models.ts";
import { messageOf } from "../protocol/outcome.ts";
import type { Bus } from "./bus.ts";
import type { Registry } from "./registry.ts";

export interface Reply {
  message: AssistantMessage;
  /** Present when `stopReason` is `error`. */
  fault?: ModelFault;
  unfinished?: Unfinished;
  isLast?: IsLast;
}

function priced({ input, output, cacheRead, cacheWrite }: TokenCounts, { cost: price }: Model): Usage {
  const counts = { input, output, cacheRead, cacheWrite };
  const cost = { ...counts, total: 0 };
  for (const kind of ["input", "output", "cacheRead", "cacheWrite"] as const) {
    cost[kind] = (counts[kind] * price[kind]) / 1e6;
    cost.total += cost[kind];
  }
  return { ...counts, totalTokens: promptTokens(counts) + output, cost };
}

function parseArguments(json: string): Arguments | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Arguments) : undefined;
  } catch {
    return undefined;
  }
}

/** Nine letters and digits suit every server. */
const newCallId = (): string => `c${Math.random().toString(36).slice(2, 10).padEnd(8, "0")}`;

/** Builds one assistant message from the parts of a stream, and reports each change to it. */
class ReplyBuilder {
  readonly content: ReplyBlock[] = [];
  usage = emptyUsage();
  repairs: Repair[] | undefined;
  finish: Extract<ReplyPart, { type: "finish" }> | undefined;
  /** Deltas that the last block has yet to take in. One by one, each would cost it a node that lives as long as the reply. */
  private readonly deltas: string[] = [];
  private sealed: ReplyBlock | undefined;
  private readonly calls = new Map<number, { block: ToolCall; contentIndex: number; json: string }>();
  /** A block that is last again after a retraction, and whose end has been announced. */
  private ended: ReplyBlock | undefined;
  private readonly model: Model;
  private readonly report: (update: ReplyUpdate) => void;
  private readonly usedCallIds: Set<string>;

  constructor(model: Model, usedCallIds: Set<string>, report: (update: ReplyUpdate) => void) {
    this.model = model;
    this.usedCallIds = usedCallIds;
    this.report = report;
  }

  addAll(parts: readonly ReplyPart[]): void {
    for (const part of parts) {
      if (part.type !== this.content.at(-1)?.type) this.takeInDeltas();
      this.add(part);
    }
    this.takeInDeltas();
  }

  private takeInDeltas(): void {
    const [block, text] = [this.content.at(-1), this.deltas.splice(0).join("")];
    if (block?.type === "text") block.text += text;
    if (block?.type === "thinking") block.thinking += text;
  }

  private add(part: ReplyPart): void {
    switch (part.type) {
      case "text":
        return this.addText(part.text);
      case "thinking":
        return this.addThinking(part.text, part.signature);
      case "seal":
        return this.seal(part);
      case "call":
        return this.startCall(part);
      case "arguments": {
        const call = this.calls.get(part.call);
        if (!call) return;
        call.json += part.json;
        return this.report({ type: "toolcall_delta", contentIndex: call.contentIndex, delta: part.json });
      }
      case "repair": {
        const call = this.calls.get(part.call ?? -1);
        if (call) call.json = part.json ?? call.json;
        return void ((call?.block ?? this).repairs ??= []).push(part.repair);
      }
      case "retract":
        if (this.content.at(-1)?.type !== "text") return;
        this.content.pop();
        return void (this.ended = this.content.at(-1));
      case "usage":
        return void (this.usage = priced(part, this.model));
      case "finish":
        return void (this.finish = part);
    }
  }

  close(): void {
    this.endProse();
    for (const { block, contentIndex, json } of this.calls.values()) {
      const mayBeCut = this.finish?.reason !== "stop" && contentIndex === this.content.length - 1;
      const args = parseArguments(json.trim() === "" && !mayBeCut ? "{}" : json);
      if (args) block.arguments = args;
      else block.flaw = mayBeCut ? "cut-off" : "malformed";
      this.report({ type: "toolcall_end", contentIndex, toolCall: block });
    }
  }

  /** The block that more text or thinking may join. */
  private get open(): ReplyBlock | undefined {
    const block = this.content.at(-1);
    return block === this.sealed ? undefined : block;
  }

  private addText(delta: string): void {
    if (delta === "") return;
    if (this.open?.type !== "text") this.start({ type: "text", text: "" });
    this.deltas.push(delta);
    this.report({ type: "text_delta", contentIndex: this.content.length - 1, delta });
  }

  private addThinking(delta: string, signature: string | undefined): void {
    let block = this.open;
    if (block?.type !== "thinking" || block === this.ended) this.start((block = { type: "thinking", thinking: "" }));
    this.deltas.push(delta);
    if (signature !== undefined) block.thinkingSignature = signature;
    if (delta !== "") this.report({ type: "thinking_delta", contentIndex: this.content.length - 1, delta });
  }

  private seal({ block: type, signature, redacted }: Extract<ReplyPart, { type: "seal" }>): void {
    if (this.open?.type !== type) this.start(type === "text" ? { type, text: "" } : { type, thinking: "" });
    if (type === "text") Object.assign(this.open!, { textSignature: signature });
    else this.sealed = Object.assign(this.open!, { thinkingSignature: signature }, redacted && { redacted });
  }

  private startCall({ call, id, name, signature }: Extract<ReplyPart, { type: "call" }>): void {
    // Screens and recovery find a call by its id, and some servers give every call the same one.
    const block: ToolCall = {
      type: "toolCall",
      id: id && !this.usedCallIds.has(id) ? id : newCallId(),
      name,
      arguments: {},
    };
    if (signature !== undefined) block.thoughtSignature = signature;
    this.usedCallIds.add(block.id);
    this.calls.set(call, { block, contentIndex: this.content.length, json: "" });
    this.start(block);
  }

  private start(block: ReplyBlock): void {
    this.endProse();
    const contentIndex = this.content.push(block) - 1;
    if (block.type === "toolCall")
      this.report({ type: "toolcall_start", contentIndex, id: block.id, toolName: block.name });
    else this.report({ type: `${block.type}_start`, contentIndex });
  }

  private endProse(): void {
    const contentIndex = this.content.length - 1;
    const block = this.content[contentIndex];
    if (block === this.ended) return;
    if (block?.type === "text") this.report({ type: "text_end", contentIndex, content: block.text });
    if (block?.type === "thinking") this.report({ type: "thinking_end", contentIndex, content: block.thinking });
  }
}

/**
 * Sends one request, and never throws: a failure is a message with `stopReason` `error` or `aborted`.
 * Given a bus, it announces the reply as it grows; the caller announces its end.
 */
export async function requestReply(
  models: Models,
  request: ModelRequest,
  { bus, registry, usedCallIds = new Set() }: { bus?: Bus; registry?: Registry; usedCallIds?: Set<string> } = {},
): Promise<Reply> {
  const { model, signal } = request;
  const builder: ReplyBuilder = new ReplyBuilder(model, usedCallIds, (assistantMessageEvent) =>
    bus?.emit({ type: "message_update", usage: builder.usage, assistantMessageEvent }),
  );
  const pending: AssistantMessage = {
    role: "assistant",
    content: [],
    api: model.api,
    provider: model.provider,
    model: model.id,
    usage: builder.usage,
    stopReason: "pending",
    timestamp: Date.now(),
  };
  bus?.emit({ type: "message_start", message: pending });

  let firstPartAt: number | undefined;
  let failure: { error: unknown } | undefined;
  try {
    const sent = models.stream(request);
    const wrapped = await registry?.ask("reply", (latest) => [latest ?? sent, request]);
    for await (const parts of wrapped?.at(-1) ?? sent) {
      builder.addAll(parts);
      // Empty text stands for text that a hook is holding back.
      if (builder.content.length > 0 || parts[0]?.type === "text") firstPartAt ??= Date.now();
      await bus?.drained(signal);
      signal.throwIfAborted();
    }
  } catch (error) {
    failure = { error };
  }
  builder.close();

  const endedAt = Date.now();
  const timing = { waitMs: (firstPartAt ?? endedAt) - pending.timestamp, writeMs: endedAt - (firstPartAt ?? endedAt) };
  const message = { ...pending, content: builder.content, usage: builder.usage, timing, repairs: builder.repairs };
  if (signal.aborted) return { message: { ...message, stopReason: "aborted" } };
  if (failure) {
    const fault: ModelFault = failure.error instanceof ModelError ? failure.error.fault : { kind: "refused" };
    return { message: { ...message, stopReason: "error", errorMessage: messageOf(failure.error) }, fault };
  }
  const hasCalls = builder.content.some((block) => block.type === "toolCall");
  const { reason, unfinished, isLast } = builder.finish ?? {};
  return {
    message: { ...message, stopReason: reason === "length" ? "length" : hasCalls ? "toolUse" : "stop" },
    unfinished,
    isLast,
  };
}

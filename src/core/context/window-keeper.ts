import type { ModelFault } from "../../api/model.ts";
import type { CompactionReason } from "../../protocol/events.ts";
import { isBroken, promptTokens } from "../../protocol/messages.ts";
import { type Model, modelName } from "../../protocol/models.ts";
import type { Kernel } from "../kernel.ts";
import type { Reply } from "../reply.ts";
import { outputCap } from "./request.ts";

const MOST_OVERFLOWS_IN_A_ROW = 5;
/** A server that refuses a prompt without naming its window is taken to hold this share of it. */
const BLIND_SHRINK = 0.75;

/** Keeps the requests of one run inside the window, and learns the real window from the server. */
export class WindowKeeper {
  /** Size and output cap of the latest request. */
  private sent = { size: 0, maxTokens: 0 };
  /** The model that it went to. What that one's server says is no guide to another. */
  private sentTo: Model | undefined;
  private overflows = 0;
  private wasRefused = false;
  private readonly kernel: Kernel;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
  }

  /** Compacts if that is due, and resolves with the output cap of the next request. Throws if nothing can make it fit. */
  async makeRoom(signal: AbortSignal): Promise<number> {
    const { kernel } = this;
    const { model } = kernel;
    const assumed = model.contextWindow;
    await kernel.models.learnWindow(model);
    if (model.contextWindow !== assumed) kernel.bus.emit({ type: "model_changed", model: kernel.model });
    await kernel.refreshPrefix();
    kernel.logPrefix();
    const reason = this.reasonToCompact();
    if (reason) {
      const { compact } = await import("../compaction/compact.ts");
      const wanted = kernel.wantedCompaction;
      kernel.wantedCompaction = undefined;
      const { model } = kernel;
      await compact(kernel, { reason, ...wanted, signal });
      // The user has switched models meanwhile, perhaps to a smaller window.
      if (kernel.model !== model && !signal.aborted) return this.makeRoom(signal);
    }
    if (this.wasRefused && !signal.aborted && this.isUnchanged())
      throw new Error(
        `The request can't be made to fit the window of ${modelName(kernel.model)}. Give the model a larger one.`,
      );
    this.wasRefused = false;
    const { size } = kernel;
    this.sent = { size, maxTokens: outputCap(kernel, size) };
    this.sentTo = kernel.model;
    return this.sent.maxTokens;
  }

  /** Learns from a reply's counts. If they show that the server cut the prompt, the reply becomes a failure. */
  examine(reply: Reply): Reply {
    const { meter, conversation, model } = this.kernel;
    const tokens = promptTokens(reply.message.usage);
    if (isBroken(reply.message) || model !== this.sentTo) return reply;
    const window = meter.truncatedTo(conversation, tokens, model.contextWindow);
    if (window === undefined) {
      this.overflows = 0;
      if (tokens > 0) meter.learn(conversation, tokens);
      return reply;
    }
    const errorMessage = `The server silently cut the prompt to ${tokens} tokens, so its answer was discarded. For Ollama, raise OLLAMA_CONTEXT_LENGTH.`;
    this.kernel.notice("warning", errorMessage);
    return { message: { ...reply.message, stopReason: "error", errorMessage }, fault: { kind: "overflow", window } };
  }

  /** Takes in what an overflow says. Returns whether another attempt is worth making. */
  shrink(fault: Extract<ModelFault, { kind: "overflow" }>): boolean {
    const { kernel } = this;
    const { model, meter, conversation } = kernel;
    if (model !== this.sentTo) return true;
    const knownToFit = this.overflows === 0 ? (conversation.count?.tokens ?? 0) : 0;
    const window =
      fault.window ?? Math.floor(Math.max(knownToFit, (fault.promptTokens ?? this.sent.size) * BLIND_SHRINK));
    // If the server gave no count, all that is known is that the prompt filled the window.
    const tokens = fault.promptTokens ?? Math.max(this.sent.size, fault.window ?? 0);
    if (fault.promptTokens) meter.learn(conversation, tokens);
    else conversation.count = { tokens, length: conversation.messages.length };
    this.sent.size = tokens;

    if (window < model.contextWindow) {
      kernel.choice = { ...model, contextWindow: window };
      kernel.bus.emit({ type: "model_changed", model: kernel.model });
      const found = fault.window ? `${window}` : `about ${window}`;
      kernel.notice(
        "warning",
        `The server's window is ${found} tokens, not ${model.contextWindow}. Working within that; set contextWindow in models.json to match.`,
      );
    }
    this.wasRefused = true;
    return ++this.overflows <= MOST_OVERFLOWS_IN_A_ROW;
  }

  private reasonToCompact(): CompactionReason | undefined {
    const { kernel } = this;
    if (kernel.wantedCompaction) return "manual";
    const isFull = kernel.size > kernel.budget.trigger;
    if (!this.wasRefused) return isFull && kernel.autoCompaction ? "threshold" : undefined;
    if (!isFull && !this.isUnchanged()) return undefined;
    if (kernel.autoCompaction) return "overflow";
    throw new Error(
      "The conversation no longer fits the window, and compaction is off. Compact it, or set compaction.enabled.",
    );
  }

  private isUnchanged(): boolean {
    const { size } = this.kernel;
    return size >= this.sent.size && outputCap(this.kernel, size) >= this.sent.maxTokens;
  }
}

import type { Completion } from "../api/hooks.ts";
import { entryFor, messageIn } from "../protocol/entries.ts";
import type { AssistantMessage, CustomMessage, Message, ToolResultMessage, UserMessage } from "../protocol/messages.ts";
import { messageOf } from "../protocol/outcome.ts";
import type { Kernel } from "./kernel.ts";
import { Retries } from "./retry.ts";
import { unlessAborted } from "./waiting.ts";

function messagesBetween({ log, bus }: Kernel, after: string | null, last: string | null): Message[] {
  try {
    return log.between(after, last).flatMap((entry) => (entry.type !== "compaction" && messageIn(entry)) || []);
  } catch (error) {
    bus.emit({ type: "notice", level: "error", text: messageOf(error) });
    return [];
  }
}

/** One accepted prompt, until it settles. It brackets the work in `agent_*` and `turn_*` events. */
export class Run {
  readonly retries: Retries;
  /** Set when an extension has called the run off. */
  stoppedWith: Completion | undefined;
  /** Set when the user has. */
  isInterrupted = false;
  private readonly controller = new AbortController();
  /** The entry that the stretch of work under way follows, if one is. */
  private stretch: { after: string | null } | undefined;
  private isInTurn = false;
  private readonly kernel: Kernel;
  private readonly inputsAccepted: () => Promise<void>;

  constructor(kernel: Kernel, inputsAccepted: () => Promise<void>) {
    this.inputsAccepted = inputsAccepted;
    this.kernel = kernel;
    this.retries = new Retries(kernel);
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  get isOver(): boolean {
    return this.signal.aborted || this.stoppedWith !== undefined;
  }

  abort(): void {
    this.isInterrupted = true;
    this.controller.abort();
  }

  stop(completion: Completion, atOnce: boolean): void {
    this.stoppedWith ??= completion;
    if (atOnce) this.controller.abort();
  }

  /** Waits for the extensions that follow events, and for the messages that they posted. */
  followed(): Promise<void> | undefined {
    const { followed } = this.kernel.registry;
    return followed && unlessAborted(followed.then(this.inputsAccepted), this.signal);
  }

  /** Logs the prompt. If that fails, the run was never heard of. */
  open(message: UserMessage | CustomMessage): void {
    const { id, parentId } = this.kernel.append(entryFor(message));
    this.beginTurn();
    this.stretch = { after: parentId };
    this.kernel.bus.emit({ type: "message_start", message });
    this.ended(message, id);
  }

  beginTurn(): void {
    if (!this.stretch) this.kernel.bus.emit({ type: "agent_start" });
    this.stretch ??= { after: this.kernel.log.leafId };
    if (!this.isInTurn) this.kernel.bus.emit({ type: "turn_start" });
    this.isInTurn = true;
  }

  record(message: Message, queuedAs?: string): void {
    this.beginTurn();
    this.kernel.record(message, queuedAs);
  }

  /** `text` is already tagged. */
  recordNote(kind: string, text: string): void {
    const message: CustomMessage = {
      role: "custom",
      customType: `cairn:${kind}`,
      content: text,
      display: true,
      timestamp: Date.now(),
    };
    this.record(message);
  }

  /** A reply's start was announced while it streamed. */
  recordReply(message: AssistantMessage): void {
    this.ended(message, this.kernel.append({ type: "message", message }).id);
  }

  endTurn(message: AssistantMessage, toolResults: ToolResultMessage[]): void {
    this.isInTurn = false;
    this.kernel.bus.emit({ type: "turn_end", message, toolResults, context: this.kernel.contextUsage() });
  }

  endStretch(willRetry: boolean): void {
    const { stretch, kernel } = this;
    this.stretch = undefined;
    this.isInTurn = false;
    if (!stretch) return;
    const last = kernel.log.leafId;
    let messages: Message[] | undefined;
    kernel.bus.emit({
      type: "agent_end",
      // Those of a long stretch are on disk, and few listeners want them.
      get messages() {
        return (messages ??= messagesBetween(kernel, stretch.after, last));
      },
      willRetry,
    });
  }

  private ended(message: Message, entryId: string): void {
    this.kernel.bus.emit({ type: "message_end", message, entryId });
  }
}

import type { Dialog, DialogAnswer } from "../protocol/dialogs.ts";
import type { Bus } from "./bus.ts";

/** Questions that are waiting for a client's answer. */
export class Dialogs {
  interactive: boolean;
  /** Names the subagent, if any, on whose behalf a question is being asked. */
  asker: (() => string | undefined) | undefined;
  private readonly bus: Bus;
  private readonly open = new Map<string, { resolve(answer: DialogAnswer): void; subagentId?: string }>();
  // An answer meant for an earlier process must not fit a dialog of this one.
  private readonly idPrefix = Math.random().toString(36).slice(2, 10);
  private count = 0;

  constructor(bus: Bus, interactive: boolean) {
    this.bus = bus;
    this.interactive = interactive;
  }

  newId(): string {
    return `${this.idPrefix}-${++this.count}`;
  }

  async ask(
    dialog: Dialog,
    { signal, toolCallId }: { signal?: AbortSignal; toolCallId?: string } = {},
  ): Promise<DialogAnswer> {
    if (!this.interactive || signal?.aborted) return {};
    const id = this.newId();
    const dismiss = (): void => this.answer(id, {});
    const timer = dialog.timeout ? setTimeout(dismiss, dialog.timeout) : undefined;
    signal?.addEventListener("abort", dismiss);
    const answer = await new Promise<DialogAnswer>((resolve) => {
      const subagentId = this.asker?.();
      const whose = subagentId && { subagentId, title: `Subagent ${subagentId}: ${dialog.title}` };
      this.open.set(id, { resolve, subagentId });
      this.bus.emit({ type: "extension_ui_request", id, toolCallId, ...dialog, ...whose });
    });
    clearTimeout(timer);
    signal?.removeEventListener("abort", dismiss);
    const isOffered = dialog.method !== "select" || dialog.options.includes(answer.value ?? "");
    return isOffered ? answer : {};
  }

  /** An answer to a dialog that is over is ignored: several clients may race to give it. */
  answer(id: string, answer: DialogAnswer): void {
    const waiting = this.open.get(id);
    if (!waiting) return;
    this.open.delete(id);
    this.bus.emit({ type: "extension_ui_closed", id });
    waiting.resolve(answer);
  }

  /** With `of`, only that subagent's. */
  dismissAll(of?: string): void {
    for (const [id, { subagentId }] of this.open) if (!of || of === subagentId) this.answer(id, {});
  }

  /** Nobody is left to answer. */
  close(): void {
    this.interactive = false;
    this.dismissAll();
  }
}

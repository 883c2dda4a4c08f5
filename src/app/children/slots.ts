import type { ReplyStream } from "../../api/model.ts";

/**
 * The places at one provider. A server caches one conversation in each, so a place is kept from one request to the
 * next: of those who are in line, only the first `limit` may send.
 */
export class Slots {
  private line: string[] = [];
  private sending = 0;
  /** Every server has one place. It is asked about more only when a second is wanted. */
  private limit = 1;
  private learning: Promise<void> | undefined;
  private readonly learnLimit: () => Promise<number>;
  private readonly waiting = new Set<() => void>();

  constructor(learnLimit: () => Promise<number>) {
    this.learnLimit = learnLimit;
  }

  /** Whoever joins at the front takes the last holder's place, once that one's request has ended. */
  join(who: string, where: "front" | "back"): void {
    if (!this.line.includes(who)) this.line[where === "front" ? "unshift" : "push"](who);
  }

  leave(who: string): void {
    this.line = this.line.filter((other) => other !== who);
    this.reconsider();
  }

  /** Holds a request back until its sender has a place. `onWait` is told when a wait starts and ends. */
  async *admit(who: string, stream: ReplyStream, signal: AbortSignal, onWait?: (waits: boolean) => void): ReplyStream {
    const mustWait = (): boolean => this.line.indexOf(who) >= this.limit || this.sending >= this.limit;
    if (mustWait()) await (this.learning ??= this.learnLimit().then((limit) => void (this.limit = limit)));
    if (mustWait()) {
      onWait?.(true);
      while (mustWait() && !signal.aborted) await this.change(signal);
      onWait?.(false);
    }
    signal.throwIfAborted();
    this.sending++;
    try {
      yield* stream;
    } finally {
      this.sending--;
      this.reconsider();
    }
  }

  private change(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        this.waiting.delete(wake);
        signal.removeEventListener("abort", wake);
        resolve();
      };
      this.waiting.add(wake);
      signal.addEventListener("abort", wake);
    });
  }

  private reconsider(): void {
    for (const wake of this.waiting) wake();
  }
}

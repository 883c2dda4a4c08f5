import type { Session } from "../../api/extension.ts";
import type { Action, Effect } from "../../api/tool.ts";

/** One page could otherwise keep the reviewer, or the user, busy for ever. */
const MOST_QUESTIONS = 12;

export type Occasion = Pick<Action, "callId" | "tool"> & { signal: AbortSignal };

/**
 * Puts to the guard what pages come upon. A question waits for the model's next action in the browser, so that nobody
 * is asked while nothing is being done, and the reviewer doesn't compete with the model for its server.
 */
export class Questions {
  private readonly session: Session;
  private readonly closed = new AbortController();
  private readonly occasions = new Set<Occasion>();
  private readonly waiting: { effect: Effect; answer: (denial: string | undefined) => void }[] = [];
  private asked = 0;
  isAsking = false;

  constructor(session: Session) {
    this.session = session;
  }

  /** Questions are put until the returned function is called. */
  during(occasion: Occasion): () => void {
    this.occasions.add(occasion);
    this.asked = 0;
    void this.askWaiting();
    return () => void this.occasions.delete(occasion);
  }

  /** Resolves with the reason of a denial. */
  ask(effect: Effect): Promise<string | undefined> {
    if (this.asked + this.waiting.length >= MOST_QUESTIONS)
      return Promise.resolve(`One step may ask about ${MOST_QUESTIONS} sites at most.`);
    return new Promise((answer) => {
      this.waiting.push({ effect, answer });
      void this.askWaiting();
    });
  }

  /** Asks at once: for the model's own step, and for what only a rule of the user's would stop. */
  check(...effects: Effect[]): Promise<string | undefined> {
    const { callId = "browser", tool = "browser", signal = this.closed.signal } = [...this.occasions].at(-1) ?? {};
    const args = Object.assign({}, ...effects, { kind: undefined }) as Action["args"];
    return this.session.authorize({ callId, tool, args, effects }, signal);
  }

  /** For when the pages that asked are gone. */
  dropWaiting(): void {
    for (const { answer } of this.waiting.splice(0)) answer("");
  }

  close(): void {
    this.dropWaiting();
    this.closed.abort();
  }

  private async askWaiting(): Promise<void> {
    if (this.isAsking) return;
    this.isAsking = true;
    for (let next; this.occasions.size > 0 && (next = this.waiting.shift()); this.asked++)
      next.answer(await this.check(next.effect));
    this.isAsking = false;
  }
}

// A session has one page, and its agents must never see or act on each other's.
import type { Cairn } from "../../api/extension.ts";
import { textResult, type ToolContext } from "../../api/tool.ts";

/** A subagent keeps the browser from its first action until it reports. Their parent is known by no id. */
export class Sharing {
  private holder: { id: string; done: AbortController } | undefined;
  /** The agent that opened the page. */
  private opener: string | undefined;

  constructor(cairn: Cairn) {
    cairn.on("subagent_end", ({ id }) => (id === this.holder?.id ? this.release() : undefined));
    cairn.on("agent_settled", () => this.release());
  }

  /** The parent is refused rather than held up, since the holder may need the parent's place at the model's server. */
  async awaitTurn(context: ToolContext): Promise<void> {
    const { subagentId, signal } = context;
    while (this.holder && this.holder.id !== subagentId) {
      const { id, done } = this.holder;
      if (!subagentId) throw new Error(`Nothing was done: subagent ${id} has the browser until it reports.`);
      context.update(textResult(`Waiting for subagent ${id} to finish with the browser.`));
      await untilAborted(done.signal, signal);
    }
    if (subagentId) this.holder ??= { id: subagentId, done: new AbortController() };
  }

  /** Throws for a step on another agent's page. */
  assertOwnPage({ subagentId }: ToolContext): void {
    if (subagentId !== this.opener)
      throw new Error("Nothing was done: another agent has used the browser since. Call browser.open.");
  }

  opened({ subagentId }: ToolContext): void {
    this.opener = subagentId;
  }

  /** A page that the user opens is for the agent that has the browser. */
  openedByUser(): void {
    this.opener = this.holder?.id;
  }

  private release(): void {
    this.holder?.done.abort();
    this.holder = undefined;
  }
}

/** Rejects if `stop` comes first. */
export async function untilAborted(awaited: AbortSignal, stop: AbortSignal): Promise<void> {
  const either = AbortSignal.any([awaited, stop]);
  if (!either.aborted) await new Promise((resolve) => either.addEventListener("abort", resolve));
  stop.throwIfAborted();
}

import type { Cairn } from "../../api/extension.ts";
import { usageIn } from "../../protocol/entries.ts";
import { emptyUsage, isBroken, promptTokens, type Usage } from "../../protocol/messages.ts";
import type { Run } from "./run.ts";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Ends a run that has spent the steps, tokens or time that the user gave it. */
export class Budgets {
  private run: Run | undefined;
  private used = { steps: 0, tokens: 0 };
  private timer: NodeJS.Timeout | undefined;
  private readonly cairn: Cairn;

  constructor(cairn: Cairn) {
    this.cairn = cairn;
    cairn.on("turn_end", ({ message, toolResults }) => {
      if (!isBroken(message)) this.used.steps++;
      // A reply that was cut short, or whose server counts nothing, is estimated.
      const isCounted = isBroken(message) || promptTokens(message.usage) > 0;
      this.spend(isCounted ? message.usage : { ...emptyUsage(), input: cairn.session.contextUsage()?.tokens ?? 0 });
      // A final answer goes to the gate, which may yet find the work done.
      if (toolResults.length > 0) this.stopIfSpent();
    });
    // Their tokens come as entries.
    cairn.on("subagent_event", ({ event }) => {
      if (event.type !== "turn_end" || isBroken(event.message)) return;
      this.used.steps++;
      this.spend(emptyUsage());
      this.stopIfSpent();
    });
    cairn.on("turn_start", () => this.stopIfSpent());
    cairn.on("compaction_end", ({ result }) => this.spend(result?.usage));
    cairn.on("entry_appended", ({ entry }) => this.spend(usageIn(entry)));
    cairn.on("agent_settled", () => {
      clearTimeout(this.timer);
      this.run = undefined;
    });
  }

  start(run: Run): void {
    const { minutes } = run.terms.budget ?? {};
    [this.run, this.used] = [run, { steps: 0, tokens: 0 }];
    if (minutes === undefined) return;
    const timeUp = (): void => {
      run.spent = `the budget of ${minutes} min is spent`;
      this.stopIfSpent(true);
    };
    this.timer = setTimeout(timeUp, Math.min(minutes * 60_000, LONGEST_TIMER_MS));
  }

  private spend(usage: Usage | undefined): void {
    if (!this.run || !usage) return;
    this.used.tokens += promptTokens(usage) + usage.output;
    for (const unit of ["steps", "tokens"] as const) {
      const most = this.run.terms.budget?.[unit] ?? Infinity;
      if (this.used[unit] >= most) this.run.spent ??= `the budget of ${most} ${unit} is spent`;
    }
  }

  private stopIfSpent(atOnce: boolean = false): void {
    const spent = this.run?.spent;
    if (spent)
      this.cairn.session.stop({ status: "completed", verdict: "unmet", reason: `T${spent.slice(1)}.` }, { atOnce });
  }
}

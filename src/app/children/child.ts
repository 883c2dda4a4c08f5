import type { Cairn, Extension } from "../../api/extension.ts";
import type { Assignment } from "../../api/subagents.ts";
import { Agent } from "../../core/agent.ts";
import { Bus } from "../../core/bus.ts";
import type { Dialogs } from "../../core/dialogs.ts";
import { installExtensions } from "../../core/extension-host.ts";
import type { SessionLog } from "../../core/log/session-log.ts";
import { userMessageOf } from "../../core/user-message.ts";
import { countDenials } from "../../features/guard/denials.ts";
import { usageIn } from "../../protocol/entries.ts";
import type { AgentEvent, NumberedEvent } from "../../protocol/events.ts";
import { textOf, type Usage } from "../../protocol/messages.ts";
import { type Model, modelName, nearestThinkingLevel } from "../../protocol/models.ts";
import { SLOT_STATUS, type SubagentEnd, type SubagentStart } from "../../protocol/subagents.ts";
import type { View } from "../../protocol/view.ts";
import { reduce, viewOf } from "../../view/reduce.ts";
import { accountOf, keepAccount } from "./account.ts";
import { extensionsFor, lendConstraints, type Loan, shellFor, toolsFor } from "./lend.ts";
import type { Slots } from "./slots.ts";

export interface ChildParts {
  loan: Loan;
  log: SessionLog;
  model: Model;
  slots: Slots;
  dialogs: Dialogs;
  /** All of the parent's. */
  extensions: readonly Extension[];
}

function usageOf(event: AgentEvent): Usage | undefined {
  if (event.type === "turn_end") return event.message.usage;
  if (event.type === "compaction_end") return event.result?.usage;
  return event.type === "entry_appended" ? usageIn(event.entry) : undefined;
}

/** One run of a subagent, from a brief to the report. Between runs there is only its log. */
export class Child {
  readonly agent: Agent;
  readonly view: View;
  private readonly parts: ChildParts;
  private stopReason: string | undefined;
  private finishAccount = async (): Promise<void> => {};

  constructor(parts: ChildParts) {
    const { loan, log, model } = parts;
    const { env, models, settings, thinkingLevel, autoCompaction, autoRetry } = loan.parent;
    this.parts = parts;
    this.agent = new Agent({
      log,
      bus: new Bus(),
      env: { ...env, shell: shellFor(loan) },
      models,
      settings,
      model,
      thinkingLevel: nearestThinkingLevel(model, thinkingLevel),
      selectTools: (own) => toolsFor(loan, own),
    });
    Object.assign(this.agent.kernel, { autoCompaction, autoRetry });
    this.view = viewOf(this.agent.record(), 0);
  }

  /** Throws if the brief is refused, and the parent has then heard of nothing. */
  async start({ brief, role, background, toolCallId }: Assignment): Promise<void> {
    const { agent, parts } = this;
    const { parent, id, readOnly } = parts.loan;
    const { bus, log } = agent.kernel;
    const session = agent.record();
    const release = bus.hold();
    const own = extensionsFor(parts.loan, parts.extensions, agent.kernel);
    const link: Extension = { name: "subagent", setup: (cairn) => this.link(cairn, role) };
    await installExtensions(agent, [...own, link], "json", parts.dialogs);
    await agent.submit({ message: brief }, { origin: "parent" });

    const model = modelName(parts.model);
    const start: SubagentStart = { id, brief, model, file: log.file, toolCallId, background, readOnly, at: Date.now() };
    parent.mark("cairn:subagent-start", start);
    parent.bus.emit({ type: "subagent_start", ...start, session });
    bus.subscribe((event) => this.passUp(event));
    release();
  }

  /** Returns false if it is too late. */
  tell(message: string, origin: "user" | "parent"): boolean {
    const { kernel, isRunning, isEnding } = this.agent;
    if (!isRunning || isEnding) return false;
    kernel.inbox.add("steer", userMessageOf(kernel, { message }, origin));
    return true;
  }

  stop(reason: string): void {
    this.stopReason ??= reason;
    void this.agent.abort();
    this.parts.dialogs.dismissAll(this.parts.loan.id);
  }

  async finished(): Promise<SubagentEnd> {
    const { agent } = this;
    const { env, log } = agent.kernel;
    try {
      const settled = (await agent.latestOutcome)!;
      await env.shell.close();
      await this.finishAccount();
      const outcome = settled.status === "interrupted" ? { ...settled, reason: this.stopReason } : settled;
      return accountOf(this.parts.loan.id, log.branch, env.cwd, outcome);
    } finally {
      await agent.close();
    }
  }

  private link(cairn: Cairn, role: string): void {
    const { loan, slots, model } = this.parts;
    const { kernel } = this.agent;
    lendConstraints(loan, cairn);
    // The guard is the parent's, and leaves these uncounted: they must end this run and not that one.
    const count = countDenials(cairn);
    cairn.hook("result", ({ outcome, result }) => count(outcome === "denied" ? textOf(result.content) : undefined));
    const log = (customType: string, data: unknown): unknown => kernel.append({ type: "custom", customType, data });
    this.finishAccount = keepAccount(cairn, log, !loan.readOnly);
    cairn.hook("instructions", () => role);
    const showWait = (waits: boolean): void => {
      const statusText = waits ? `Waiting for a free slot at ${model.provider}` : undefined;
      cairn.ui.show({ method: "setStatus", statusKey: SLOT_STATUS, statusText });
    };
    cairn.hook("reply", (stream, { signal }) => slots.admit(loan.id, stream, signal, showWait));
  }

  private passUp(event: NumberedEvent): Promise<void> | undefined {
    const { loan, model } = this.parts;
    const { parent, id } = loan;
    reduce(this.view, event);
    if (event.type === "agent_settled") return undefined;
    const usage = usageOf(event);
    // In the parent's log too, where its totals and its budget find it.
    if (usage?.totalTokens) {
      const entry = parent.append({
        type: "usage",
        kind: "subagent",
        provider: model.provider,
        model: model.id,
        usage,
      });
      parent.bus.emit({ type: "entry_appended", entry });
    }
    const { seq: _seq, ...unnumbered } = event;
    parent.bus.emit({ type: "subagent_event", id, event: unnumbered });
    return parent.bus.isBackedUp ? parent.bus.drained(new AbortController().signal) : undefined;
  }
}

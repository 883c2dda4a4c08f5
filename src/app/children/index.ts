import { AsyncLocalStorage } from "node:async_hooks";
import type { Extension } from "../../api/extension.ts";
import { disarmTags, type Note, tagged } from "../../api/notes.ts";
import type { Assignment, Subagents, Working } from "../../api/subagents.ts";
import type { Agent } from "../../core/agent.ts";
import { CAP, SHARE } from "../../core/context/budget.ts";
import { cutMiddle } from "../../core/context/cut.ts";
import type { Dialogs } from "../../core/dialogs.ts";
import type { Kernel } from "../../core/kernel.ts";
import { markOf, messageIn } from "../../protocol/entries.ts";
import type { AgentEvent } from "../../protocol/events.ts";
import type { Content } from "../../protocol/messages.ts";
import type { Model } from "../../protocol/models.ts";
import { UsageError } from "../../protocol/outcome.ts";
import type { Subagent, SubagentEnd } from "../../protocol/subagents.ts";
import { loggedSubagents } from "../../view/subagents.ts";
import { accountOf } from "./account.ts";
import { Child } from "./child.ts";
import { ChildLogs } from "./logs.ts";
import { Slots } from "./slots.ts";

const MOST_AT_WORK = 16;
/** For a server that doesn't say. */
const USUAL_SLOTS = 4;
/** Enough to say what was cut and where it is. */
const LEAST_REPORT_TOKENS = 100;
const PARENT = "parent";
const RUN_ENDED = "Its parent's run ended.";

/** The subagents of one session. */
export class Children implements Subagents {
  private readonly agent: Agent;
  private readonly parent: Kernel;
  private readonly dialogs: Dialogs;
  private readonly extensions: readonly Extension[];
  private readonly logs: ChildLogs;
  private readonly working = new Map<string, Working & { child: Child }>();
  private readonly slots = new Map<string, Slots>();
  /** The subagent on whose behalf the parent's code is running. */
  private readonly caller = new AsyncLocalStorage<string>();
  /** Starts take turns, so that ids follow the order of the calls and no log is opened twice. */
  private starting: Promise<unknown> = Promise.resolve();
  private isLinked = false;
  private waits = 0;

  constructor(agent: Agent, dialogs: Dialogs, extensions: readonly Extension[]) {
    this.agent = agent;
    this.parent = agent.kernel;
    this.dialogs = dialogs;
    this.extensions = extensions;
    this.logs = new ChildLogs(this.parent.log);
  }

  async start(assignment: Assignment): Promise<Working> {
    if (this.callerAtWork()) throw new UsageError("A subagent can't start a subagent.");
    this.link();
    const started = this.starting.then(() => this.startInTurn(assignment));
    this.starting = started.catch(() => {});
    return started;
  }

  atWork(): string[] {
    return [...this.working.keys()];
  }

  expectsReport(): boolean {
    return this.working.size > 0 || this.parent.inbox.reports > 0;
  }

  get(id: string): Subagent {
    const row = this.logs.find(id);
    const live = this.working.get(id)?.child.view;
    return live ? { ...row, view: structuredClone(live) } : this.logs.withView(row);
  }

  steer(id: string, text: string): void {
    this.logs.find(id);
    if (!this.working.get(id)?.child.tell(text, "user"))
      throw new UsageError(`Subagent ${id} is not at work. Ask the main agent to go on with it.`);
    this.parent.log.mark("cairn:steered", { subagentId: id, text: this.parent.env.keys.hide(text) });
  }

  async stop(reason: string, id?: string): Promise<void> {
    await this.starting;
    if (id !== undefined) this.logs.find(id);
    const stopped = [...this.working.values()].filter((working) => (id ?? working.id) === working.id);
    for (const { child } of stopped) child.stop(reason);
    await Promise.allSettled(stopped.map(({ ended }) => ended));
  }

  recover(): SubagentEnd[] {
    const { log, env } = this.parent;
    const all = loggedSubagents(log.outline.branch).filter(({ id }) => !this.working.has(id));
    const since = Math.min(...all.flatMap(({ end, at }) => (end ? [] : at)));
    const endedLately = new Set(
      log.outline.branch.flatMap(
        (entry) => (Date.parse(entry.timestamp) >= since && markOf(entry, "cairn:subagent-end")?.id) || [],
      ),
    );
    // Calls that run side by side get their results together, so one that ended early had not been heard either.
    const isUnheard = ({ toolCallId }: Subagent): boolean =>
      log.branch.some((entry) => {
        const message = messageIn(entry);
        return message?.role === "toolResult" && message.toolCallId === toolCallId && message.outcome === "unknown";
      });
    return all.flatMap((row) => {
      if (!row.end) return this.announce(accountOf(row.id, this.logs.read(row.id).branch, env.cwd));
      return endedLately.has(row.id) && isUnheard(row) ? row.end : [];
    });
  }

  deliver(reports: { note: Note; text: string }[]): void {
    const { parent } = this;
    // All of them may reach the model in one step. If they overfilled it, a compaction would take them unread.
    const together = reports.length + parent.inbox.reports + this.working.size;
    const share = Math.min(parent.freeRoom * Math.min(SHARE.cutResult, SHARE.results / together), CAP.result);
    for (const report of reports) {
      const note = tagged(report.note);
      const room = parent.room(Math.max(share - parent.meter.estimator.measure(note), LEAST_REPORT_TOKENS));
      const content: Content[] = [
        { type: "text", text: note, origin: "cairn" },
        { type: "text", text: cutMiddle(disarmTags(report.text), room, parent.env.outputs) },
      ];
      parent.inbox.add("steer", { role: "user", content, origin: "subagent", timestamp: Date.now() });
    }
  }

  async giveWay<Value>(event: Promise<Value>): Promise<Value> {
    this.waits++;
    for (const slots of this.slots.values()) slots.leave(PARENT);
    try {
      return await event;
    } finally {
      if (--this.waits === 0) this.seatParent();
    }
  }

  onMail(wake: () => void): () => void {
    const look = (): void => (this.parent.inbox.hasSteering ? wake() : undefined);
    look();
    return this.parent.bus.subscribe(({ type }) => (type === "queue_update" ? look() : undefined));
  }

  /** A session that starts no subagent pays for none of this. */
  private link(): void {
    if (this.isLinked) return;
    this.isLinked = true;
    const { registry, bus } = this.parent;
    const owner = "cairn";
    this.dialogs.asker = () => this.callerAtWork();
    this.seatParent();
    registry.addHook("reply", {
      owner,
      value: (stream, { signal }) => this.seatParent().admit(PARENT, stream, signal),
    });
    registry.addHook("settling", { owner, value: () => this.stop(RUN_ENDED).then(() => this.caller.disable()) });
    const stopListening = bus.subscribe((event) =>
      event.type === "subagent_event" ? this.followParent(event.id, event.event) : undefined,
    );
    registry.cleanUps.push({ owner, value: stopListening });
  }

  /** A run that is to stop after its step would otherwise wait for the subagents that are part of that step. */
  private followParent(id: string, event: AgentEvent): void {
    if (event.type !== "turn_end" || !this.agent.isEnding) return;
    const hasReported = event.toolResults.length === 0;
    for (const working of this.working.values()) if (working.id !== id || !hasReported) working.child.stop(RUN_ENDED);
  }

  private callerAtWork(): string | undefined {
    const id = this.caller.getStore();
    return id && this.working.has(id) ? id : undefined;
  }

  /** The parent comes before its children, except while it waits for them. */
  private seatParent(): Slots {
    const own = this.slotsAt(this.parent.model);
    for (const slots of this.slots.values()) if (slots !== own) slots.leave(PARENT);
    if (this.waits === 0) own.join(PARENT, "front");
    return own;
  }

  private slotsAt(model: Model): Slots {
    const { settings, models } = this.parent;
    const limit = async (): Promise<number> =>
      settings.concurrency?.[model.provider] ?? (await models.slotsOf(model)) ?? USUAL_SLOTS;
    if (!this.slots.has(model.provider)) this.slots.set(model.provider, new Slots(limit));
    return this.slots.get(model.provider)!;
  }

  private async startInTurn(assignment: Assignment): Promise<Working> {
    const { parent, agent, dialogs, extensions } = this;
    const earlier = assignment.id === undefined ? undefined : this.logs.find(assignment.id);
    const working = earlier && this.working.get(earlier.id);
    if (working && assignment.readOnly && !earlier.readOnly)
      throw new UsageError(`Subagent ${earlier.id} is at work, and is not read-only.`);
    if (working?.child.tell(assignment.brief, "parent")) return working;
    await working?.ended;
    if (this.working.size >= MOST_AT_WORK)
      throw new UsageError(`${MOST_AT_WORK} subagents are at work already. Wait for one to report.`);
    const model = await this.chooseModel();
    if (!agent.isRunning || agent.isEnding) throw new UsageError("A subagent can only be started during a run.");

    const id = earlier?.id ?? this.logs.newId();
    const readOnly = assignment.readOnly || earlier?.readOnly === true;
    const loan = { parent, id, readOnly, onBehalf: <Result>(work: () => Result): Result => this.caller.run(id, work) };
    const slots = this.slotsAt(model);
    const child = new Child({ loan, log: this.logs.open(id), model, slots, dialogs, extensions });
    try {
      await child.start(assignment);
    } catch (error) {
      await child.agent.close();
      throw error;
    }
    slots.join(id, "back");
    const started = { id, child, ended: this.seeThrough(id, child, slots, assignment.signal) };
    this.working.set(id, started);
    return started;
  }

  private async chooseModel(): Promise<Model> {
    const { settings, models, model } = this.parent;
    if (!settings.subagentModel) return model;
    const chosen = models.find(settings.subagentModel);
    await models.learnWindow(chosen);
    return chosen;
  }

  private async seeThrough(id: string, child: Child, slots: Slots, given: AbortSignal): Promise<SubagentEnd> {
    // A signal of its own, as Node warns when one has more than ten listeners.
    const signal = AbortSignal.any([given]);
    const stop = (): void => child.stop(RUN_ENDED);
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    try {
      return this.announce(await child.finished());
    } finally {
      signal.removeEventListener("abort", stop);
      this.working.delete(id);
      // A parent that the report wakes gets the place before the next child starts to fill it.
      setImmediate(() => this.working.has(id) || slots.leave(id));
    }
  }

  private announce(end: SubagentEnd): SubagentEnd {
    this.parent.mark("cairn:subagent-end", end);
    this.parent.bus.emit({ type: "subagent_end", ...end });
    return end;
  }
}

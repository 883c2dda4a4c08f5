import type { CompactionWish } from "../api/controls.ts";
import type { Environment } from "../api/environment.ts";
import type { Models } from "../api/model.ts";
import type { Room } from "../api/room.ts";
import type { Subagents } from "../api/subagents.ts";
import type { Tool } from "../api/tool.ts";
import { type Entry, type EntryBody, entryFor, type Marks, type Notice } from "../protocol/entries.ts";
import { type ContextUsage, contextUsageOf } from "../protocol/events.ts";
import { callsOf, type Message } from "../protocol/messages.ts";
import type { Model, ThinkingLevel } from "../protocol/models.ts";
import { UsageError } from "../protocol/outcome.ts";
import type { Settings } from "../protocol/settings.ts";
import type { Bus } from "./bus.ts";
import { type Budget, budgetOf, instructionsBeside } from "./context/budget.ts";
import { Conversation } from "./context/conversation.ts";
import { Meter } from "./context/meter.ts";
import { Prefix } from "./context/prefix.ts";
import { currentGoal } from "./context/user-words.ts";
import { Inbox } from "./inbox.ts";
import type { SessionLog } from "./log/session-log.ts";
import { Registry } from "./registry.ts";

/** A server that repeats call ids counts from its start again, so the first ones are remembered for good. */
const FIRST_CALL_IDS = 1000;

export interface KernelParts {
  log: SessionLog;
  bus: Bus;
  env: Environment;
  models: Models;
  settings: Settings;
  /** Or why there is none, which is what a prompt is then refused with. */
  model: Model | { missing: string };
  thinkingLevel: ThinkingLevel;
  /** Chooses the tools that the model gets, from all that are registered. */
  selectTools(this: void, tools: Tool[]): Tool[];
}

/** The state of one session, which the loop and its steps share. */
export class Kernel {
  readonly log: SessionLog;
  readonly bus: Bus;
  readonly env: Environment;
  readonly models: Models;
  readonly settings: Settings;
  readonly registry: Registry;
  readonly prefix: Prefix;
  readonly usedCallIds = new Set<string>();
  inbox: Inbox;
  meter = new Meter();
  conversation: Conversation;
  /** The user's words that opened the latest run. They are never cut. */
  goal: string;
  choice: KernelParts["model"];
  thinkingLevel: ThinkingLevel;
  /** A compaction that an extension has asked for. */
  wantedCompaction: CompactionWish | undefined;
  /** Whoever assembles a session that may have children replaces this. */
  subagents = (): Promise<Subagents> => Promise.reject(new UsageError("A subagent can't start a subagent."));
  isCompacting = false;
  autoCompaction: boolean;
  autoRetry: boolean;

  constructor(parts: KernelParts) {
    const { log, bus, settings } = parts;
    this.log = log;
    this.bus = bus;
    this.env = parts.env;
    this.models = parts.models;
    this.settings = settings;
    this.choice = parts.model;
    this.thinkingLevel = parts.thinkingLevel;
    this.autoCompaction = settings.compaction?.enabled ?? true;
    this.autoRetry = settings.retry?.enabled ?? true;
    this.registry = new Registry(bus);
    this.prefix = new Prefix(this.registry, log, parts.selectTools);
    const modes = {
      steer: settings.steeringMode ?? "one-at-a-time",
      followUp: settings.followUpMode ?? "one-at-a-time",
    };
    this.inbox = new Inbox(log, bus, modes);
    this.conversation = new Conversation(log.branch);
    this.goal = currentGoal(log.branch);
    this.noteCallIds(log.branch);
  }

  get modelIfAny(): Model | undefined {
    return "missing" in this.choice ? undefined : this.choice;
  }

  get model(): Model {
    if ("missing" in this.choice) throw new UsageError(this.choice.missing);
    return this.choice;
  }

  get budget(): Budget {
    return budgetOf(this.model, this.settings.compaction);
  }

  /** Tokens in the next prompt. */
  get size(): number {
    return this.meter.size(this.conversation);
  }

  /** Tokens that the trigger leaves beside the prefix and the goal. Most budgets are shares of this. */
  get freeRoom(): number {
    return this.budget.trigger - this.meter.prefixTokens - this.meter.estimator.measure(this.goal);
  }

  room(tokens: number): Room {
    return { tokens: Math.max(0, Math.floor(tokens)), measure: this.meter.estimator.measure };
  }

  contextUsage(): ContextUsage {
    return contextUsageOf(this.size, this.model);
  }

  /** Brings the system prompt and the tools up to date. */
  async refreshPrefix(goal: string = this.goal): Promise<void> {
    await this.prefix.refresh(this.model, this.room(instructionsBeside(goal, this.budget)));
    this.meter.prefix = this.prefix.makeup;
  }

  /** Logs a reset if the next request will not extend the last one. */
  logPrefix(): void {
    const reset = this.prefix.takeReset();
    if (reset) this.mark("cairn:reset", reset);
  }

  append(body: EntryBody | ((id: string) => EntryBody)): Entry {
    const entry = this.log.append(body);
    if (entry.type === "compaction") this.leaveContext(entry);
    else this.conversation.add(entry);
    return entry;
  }

  mark<Kind extends keyof Marks>(kind: Kind, data: Marks[Kind]): Entry {
    return this.append({ type: "custom", customType: kind, data });
  }

  /** Logs and announces an entry that has no event of its own. */
  appendAloud(body: EntryBody): void {
    this.bus.emit({ type: "entry_appended", entry: this.append(body) });
  }

  /** Logs a whole message, and then announces it. */
  record(message: Message, queuedAs?: string): void {
    const { id } = this.append(entryFor(message, queuedAs));
    this.bus.emit({ type: "message_start", message });
    this.bus.emit({ type: "message_end", message, entryId: id });
  }

  notice(level: Notice["level"], text: string): void {
    this.bus.emit({ type: "notice", level, text, entryId: this.log.mark("cairn:notice", { level, text }).id });
  }

  /** Goes on where another kernel on the same log has stopped. That one may have written since this one was made. */
  takeOverFrom({ conversation, inbox, goal }: Kernel): void {
    Object.assign(this, { conversation, inbox, goal });
  }

  /** Goes back to an entry. What came after it stays in the log, as another branch. */
  moveTo(entryId: string | null): void {
    this.log.moveTo(entryId);
    this.conversation = new Conversation(this.log.branch);
    this.inbox = new Inbox(this.log, this.bus, this.inbox.modes);
    this.goal = currentGoal(this.log.branch);
    this.prefix.branched();
    this.noteCallIds(this.log.branch);
  }

  /** The context that ends here stays in memory for one more, so that a look back over the latest steps needs no file. */
  private leaveContext(compaction: Entry): void {
    const { log, usedCallIds } = this;
    log.releaseBefore(this.conversation.pieces[0]?.entry ?? compaction);
    this.conversation = new Conversation(log.outline.branch);
    for (const id of [...usedCallIds].slice(FIRST_CALL_IDS)) usedCallIds.delete(id);
    this.noteCallIds(log.outline.branch);
  }

  private noteCallIds(entries: readonly Entry[]): void {
    entries.forEach((entry) => {
      if (entry.type === "message" && entry.message.role === "assistant")
        callsOf(entry.message).forEach(({ id }) => this.usedCallIds.add(id));
    });
  }
}

import type { CompactionWish, Post } from "../api/controls.ts";
import type { Completion, Passage } from "../api/hooks.ts";
import { lazy } from "../api/lazy.ts";
import type { Disposition } from "../protocol/commands.ts";
import type { Lane } from "../protocol/entries.ts";
import type { CompactionResult, SessionRecord } from "../protocol/events.ts";
import type { CustomMessage, Message, UserMessage } from "../protocol/messages.ts";
import { type Model, nearestThinkingLevel, type ThinkingLevel } from "../protocol/models.ts";
import { messageOf, type Outcome, UsageError } from "../protocol/outcome.ts";
import { Meter } from "./context/meter.ts";
import { draftOf, slashCommandIn, type Submission } from "./intake.ts";
import { Kernel, type KernelParts } from "./kernel.ts";
import { work } from "./loop.ts";
import { recover } from "./recovery.ts";
import { logOpening, logSettling } from "./run-marks.ts";
import { Run } from "./run.ts";
import { UserShell } from "./user-shell.ts";
import { type Input, postedMessageOf, refuseOversized } from "./user-message.ts";

const runHooks = lazy(() => import("./before-run.ts"));

/** What the session is busy with. It does one thing at a time. */
interface Activity {
  run?: Run;
  abort(): void;
  ended: Promise<unknown>;
}

/** What can be asked of one session. */
export class Agent {
  readonly kernel: Kernel;
  readonly userShell: UserShell;
  /** How the run that is under way, or else the last one, settles. */
  latestOutcome: Promise<Outcome> | undefined;
  /** How this session came to be the current one. */
  arrival: Passage = { cause: "process" };
  /** Set by whoever can put a new agent on this log. */
  reload = (): void => this.kernel.notice("warning", "This session can't be reloaded.");
  private activity: Activity | undefined;
  /** Inputs are accepted one at a time, in the order that they came. */
  private accepting: Promise<unknown> = Promise.resolve();
  /** Messages that arrived during a run and must not come between a call and its result. */
  private readonly deferred: Message[] = [];
  private isClosed = false;

  constructor(parts: KernelParts) {
    this.kernel = new Kernel(parts);
    this.userShell = new UserShell(this.kernel, (message) => this.tell(message));
  }

  get isIdle(): boolean {
    return this.activity === undefined;
  }

  get isRunning(): boolean {
    return this.activity?.run !== undefined;
  }

  get signal(): AbortSignal | undefined {
    return this.activity?.run?.signal;
  }

  /** The run has been aborted, or is to settle after its current step. */
  get isEnding(): boolean {
    return this.activity?.run?.isOver ?? false;
  }

  /** Tells the extensions that all of them are set up. */
  async open(): Promise<void> {
    const { registry, prefix } = this.kernel;
    if (registry.handlers("opened").length === 0) return;
    // They may read the system prompt. Whatever keeps it from being built refuses the first prompt too.
    await this.kernel.refreshPrefix().catch(() => {});
    prefix.forget();
    await registry.ask("opened", () => [this.arrival]);
  }

  /** Starts a run. If one is under way, the input waits in `lane`; `onlyQueue` makes it wait in any case. */
  async submit(input: Input, how: Submission = {}): Promise<Disposition> {
    const { origin = "user", onlyQueue } = how;
    refuseOversized(input);
    const slashCommand = origin === "user" && !onlyQueue ? slashCommandIn(this.kernel, input.message) : undefined;
    // By the time of the answer, a run that the command asked for has started.
    if (slashCommand)
      return slashCommand()
        .then(() => this.accepting)
        .then(() => "handled");
    const accepted = this.accepting.then(() => this.accept(input, how));
    this.accepting = accepted.catch(() => {});
    return accepted;
  }

  async post(post: Post, lane: Lane | "aside"): Promise<void> {
    const { text: message, images, ...how } = post;
    if (lane === "aside") this.tell(postedMessageOf(this.kernel, post));
    else await this.submit({ message, images }, { ...how, lane, origin: "extension" });
  }

  /** Resolves when every input given so far has been accepted or refused. */
  async inputsAccepted(): Promise<void> {
    await this.accepting;
  }

  async abort(): Promise<void> {
    this.activity?.abort();
    // A prompt that was given before this may not have started its run yet.
    await this.accepting;
    this.activity?.abort();
    await this.activity?.ended;
  }

  abortRetry(): void {
    this.activity?.run?.retries.cancel();
  }

  stop(completion: Completion, atOnce: boolean = false): void {
    this.activity?.run?.stop(completion, atOnce);
  }

  async waitForIdle(): Promise<void> {
    for (let accepting; accepting !== this.accepting || this.activity;) {
      await (accepting = this.accepting);
      await this.activity?.ended;
    }
  }

  async compact(wish: CompactionWish): Promise<CompactionResult> {
    const { kernel } = this;
    this.refuseUnlessIdle("compact");
    if (kernel.conversation.messages.length < 2) throw new UsageError("There is nothing to compact yet.");
    if ((wish.focus ?? wish.summary) === undefined && kernel.log.outline.branch.at(-1)?.type === "compaction")
      throw new UsageError("Already compacted: nothing has been added since.");
    const controller = new AbortController();
    const compacted = (async () => {
      const { compact } = await import("./compaction/compact.ts");
      await kernel.refreshPrefix();
      recover(kernel);
      kernel.logPrefix();
      return compact(kernel, { ...wish, reason: "manual", signal: controller.signal });
    })().finally(() => this.becomeIdle());
    this.activity = { abort: () => controller.abort(), ended: compacted.catch(() => {}) };
    const result = await compacted;
    if (!result) throw new UsageError("The compaction was stopped.");
    return result;
  }

  setModel(model: Model): void {
    const { kernel } = this;
    kernel.append({ type: "model_change", provider: model.provider, modelId: model.id });
    kernel.choice = model;
    // Another model has another tokenizer.
    kernel.meter = Object.assign(new Meter(), { prefix: kernel.meter.prefix });
    kernel.bus.emit({ type: "model_changed", model });
    this.setThinkingLevel(kernel.thinkingLevel);
  }

  setThinkingLevel(wanted: ThinkingLevel): void {
    const { kernel } = this;
    const level = nearestThinkingLevel(kernel.model, wanted);
    if (level === kernel.thinkingLevel) return;
    kernel.append({ type: "thinking_level_change", thinkingLevel: level });
    kernel.thinkingLevel = level;
    kernel.bus.emit({ type: "thinking_level_changed", level });
  }

  setName(name: string): void {
    this.kernel.append({ type: "session_info", name });
    this.kernel.bus.emit({ type: "session_info_changed", name: name || undefined });
  }

  async moveTo(entryId: string | null): Promise<void> {
    const { kernel } = this;
    this.refuseUnlessIdle("go to another branch");
    kernel.moveTo(entryId);
    await kernel.refreshPrefix();
    kernel.logPrefix();
    // What was queued at that point was delivered on the branch being left.
    kernel.inbox.clear();
    kernel.bus.emit({ type: "session_changed", session: this.record() });
  }

  record(): SessionRecord {
    const { log, env, modelIfAny: model, thinkingLevel, inbox } = this.kernel;
    const context = model && this.kernel.contextUsage();
    const { file, name, branch } = log;
    return {
      id: log.header.id,
      file,
      cwd: env.cwd,
      name,
      model,
      thinkingLevel,
      context,
      entries: [...branch],
      queue: inbox.texts(),
    };
  }

  async close(passage: Passage = { cause: "process" }): Promise<void> {
    const { registry, env, log } = this.kernel;
    if (this.isClosed) return;
    this.isClosed = true;
    await Promise.all([this.abort(), this.userShell.abort()]);
    await registry.followed;
    for (const { owner, value } of registry.cleanUps) await registry.attempt(owner, "close", () => value(passage));
    // The log and the jobs pass to the next agent.
    if (passage.cause === "reload") return;
    await env.shell.close();
    log.close();
  }

  /** Adds a message that starts no run. During one, it waits until that has settled. */
  private tell(message: Message): void {
    if (this.activity) return void this.deferred.push(message);
    recover(this.kernel);
    this.kernel.record(message);
  }

  private refuseUnlessIdle(what: string): void {
    if (this.activity) throw new UsageError(`Cairn is working. Stop it, or wait until it settles, to ${what}.`);
  }

  private refuseIfClosed(): void {
    if (this.isClosed) throw new UsageError("This session is closed.");
  }

  private async accept(given: Input, how: Submission): Promise<Disposition> {
    const { kernel } = this;
    const { onlyQueue } = how;
    const draft = await draftOf(kernel, given, { ...how, lane: this.isIdle && !onlyQueue ? undefined : how.lane });
    if (draft === "handled") return draft;
    // A run that has been aborted would never deliver it.
    if (!this.isRunning || this.activity?.run?.isInterrupted) await this.activity?.ended;
    if (!this.isRunning) await kernel.refreshPrefix(onlyQueue ? undefined : draft.text);
    this.refuseIfClosed();

    const message = draft.toMessage();
    const isHooked = this.isIdle && !onlyQueue && kernel.registry.handlers("beforeRun").length > 0;
    const added = isHooked ? await (await runHooks()).beforeRun(kernel, message) : [];
    this.refuseIfClosed();
    if (this.isIdle && !onlyQueue) {
      this.start(message, added);
      return "started";
    }
    if (!how.lane)
      throw new UsageError('Cairn is working. Set streamingBehavior to "steer" or "followUp" to queue the message.');
    kernel.inbox.add(how.lane, message);
    return "queued";
  }

  private start(message: UserMessage | CustomMessage, added: Message[]): void {
    const { kernel } = this;
    const run = new Run(kernel, () => this.inputsAccepted());
    // The prompt is logged before it is acknowledged, and acknowledged before its run is heard of.
    const release = kernel.bus.hold();
    const heard = new Promise((resolve) => setImmediate(resolve)).then(release);
    logOpening(kernel, run, message);

    const ended = heard
      .then(() => {
        for (const message of added) run.record(message);
        return work(kernel, run);
      })
      .catch((error: unknown): Outcome => ({ status: "failed", reason: messageOf(error) }))
      .then((outcome) => kernel.registry.ask("settling", () => []).then(() => this.settle(run, outcome)));
    this.activity = { run, abort: () => run.abort(), ended };
    this.latestOutcome = ended;
  }

  private settle(run: Run, reached: Outcome): Outcome {
    const { kernel } = this;
    const { outcome, entryId } = logSettling(kernel, reached);
    const release = kernel.bus.hold();
    run.endStretch(false);
    kernel.bus.emit({ type: "agent_settled", aborted: outcome.status === "interrupted", entryId, ...outcome });
    // Whoever hears of the settling finds the session idle.
    this.becomeIdle();
    release();
    return outcome;
  }

  private becomeIdle(): void {
    this.activity = undefined;
    try {
      while (this.deferred[0]) {
        this.tell(this.deferred[0]);
        this.deferred.shift();
      }
    } catch (error) {
      this.kernel.bus.emit({ type: "notice", level: "error", text: messageOf(error) });
    }
  }
}

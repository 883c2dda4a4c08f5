import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { isOneShot } from "../api/extension.ts";
import type { Passage } from "../api/hooks.ts";
import { cairnHome, expandTilde } from "../config/home.ts";
import type { Agent } from "../core/agent.ts";
import { Bus } from "../core/bus.ts";
import { Dialogs } from "../core/dialogs.ts";
import type { SessionLog } from "../core/log/session-log.ts";
import type { Connection, Listener } from "../protocol/connection.ts";
import type { NumberedEvent } from "../protocol/events.ts";
import { modelName } from "../protocol/models.ts";
import { messageOf, UsageError } from "../protocol/outcome.ts";
import type { View } from "../protocol/view.ts";
import { followLinks } from "../system/files.ts";
import { forgetRows, restoreRows } from "../view/forget.ts";
import { reduce, viewOf } from "../view/reduce.ts";
import type { Additions } from "./additions.ts";
import { assemble, type Assembled } from "./assemble.ts";
import { dispatch } from "./commands/dispatch.ts";
import type { Launch, Options } from "./options.ts";
import { type OpenedLog, sessionDirOf, Sessions } from "./sessions.ts";

export function launchOf(options: Options, host: Pick<Launch, "mode" | "interactive">): Launch {
  const home = options.home ? resolve(expandTilde(options.home)) : cairnHome();
  try {
    // The project is spelt as the tools will spell its files, or on Windows they could seem to lie outside it.
    return { ...options, ...host, home, cwd: followLinks(realpathSync(options.cwd ?? process.cwd())) };
  } catch (error) {
    throw new UsageError(`Cannot work in that folder: ${messageOf(error)}`);
  }
}

async function assembleOrClose(launch: Launch, opened: OpenedLog, bus: Bus): Promise<Assembled> {
  try {
    return await assemble(launch, opened, bus);
  } catch (error) {
    opened.log.close();
    throw error;
  }
}

/** What a host is handed: one stream of events and one screen state, over whichever session is current. */
export class Workspace implements Connection {
  readonly launch: Launch;
  readonly sessions: Sessions;
  readonly dialogs: Dialogs;
  /** Resolves when the current session's extensions are set up. Commands wait for it; the answers to dialogs don't. */
  ready: Promise<void>;
  /** Resolves when the commands sent so far have had their turn. */
  nextTurn: Promise<unknown> = Promise.resolve();
  private current: Assembled;
  /** What the current session was opened with. That of a resumed run has the run's rights. */
  private sessionLaunch: Launch;
  private loadedAt = Date.now();
  private isReloading = false;
  private isClosed = false;
  private readonly bus: Bus;
  private seq = 0;
  /** A one-shot host takes a snapshot before its first prompt or never, so there the view is made on demand. */
  private view: View | undefined;
  /** The view leaves the rows up to this compaction to the log. */
  private forgotten: { log: SessionLog; entryId: string } | undefined;
  /** What happened before the first listener came. */
  private unheard: NumberedEvent[] | undefined = [];

  static async open(launch: Launch): Promise<Workspace> {
    const sessions = new Sessions(launch, await sessionDirOf(launch));
    const [bus, opened] = [new Bus(), sessions.choose(launch.session ?? { kind: "new" })];
    const first = await assembleOrClose(launch, opened, bus);
    if (launch.name !== undefined) opened.log.append({ type: "session_info", name: launch.name });
    return new Workspace(launch, sessions, bus, opened, first);
  }

  private constructor(launch: Launch, sessions: Sessions, bus: Bus, opened: OpenedLog, first: Assembled) {
    this.launch = this.sessionLaunch = launch;
    this.sessions = sessions;
    this.bus = bus;
    this.dialogs = new Dialogs(bus, launch.interactive);
    this.current = first;
    if (!isOneShot(launch.mode)) this.view = viewOf(this.agent.record(), 0);
    bus.subscribe((event) => {
      this.seq = event.seq;
      if (this.view) this.follow(this.view, event);
      this.unheard?.push(event);
    });
    this.ready = this.setUp(first, opened, launch);
    // Whoever waits for it hears of the failure.
    this.ready.catch(() => {});
  }

  get agent(): Agent {
    return this.current.agent;
  }

  get additions(): Additions {
    return this.current.additions;
  }

  readonly send = ((command: { type: string }) => dispatch(this, command)) as Connection["send"];

  subscribe(listener: Listener): () => void {
    const unheard = this.unheard ?? [];
    this.unheard = undefined;
    for (const event of unheard) void listener(event);
    return this.bus.subscribe(listener);
  }

  snapshot(reach: "whole" | "recent" = "whole"): View {
    const { items, ...rest } = (this.view ??= viewOf(this.agent.record(), this.seq));
    // The reducer replaces an item and never changes it, so a long transcript needs no deep copy.
    const copy = { ...structuredClone(rest), items: [...items] };
    if (this.forgotten && reach === "whole") {
      const entries = this.forgotten.log.pathTo(this.forgotten.entryId);
      restoreRows(copy, viewOf({ ...this.agent.record(), entries }, 0).items);
    }
    return copy;
  }

  /** Makes another session the current one. If that can't be opened, nothing changes. */
  async switchTo(opened: OpenedLog, given: Launch, cause: Passage["cause"] = "resume"): Promise<void> {
    const chosenLevel = this.current.chosenLevel();
    if (chosenLevel) this.launch.permissions = chosenLevel;
    const launch = { ...given, permissions: chosenLevel ?? given.permissions };
    const before = cause === "reload" ? this.current : undefined;
    const assembled = this.ready
      .catch(() => {})
      .then(async () => {
        const { confirmEdits } = await import("./loader/model-edits.ts");
        await confirmEdits(launch, this.agent.kernel, this.loadedAt, this.dialogs).catch((error: unknown) => {
          if (!before) opened.log.close();
          throw error;
        });
      })
      .then(() => (before ? assemble(launch, opened, this.bus, before) : assembleOrClose(launch, opened, this.bus)));
    const switched = assembled.then(async (next) => {
      const { kernel } = this.agent;
      this.dialogs.dismissAll();
      next.agent.arrival = { cause, file: kernel.log.file };
      await this.agent.close({ cause, file: opened.log.file });
      if (before) next.agent.kernel.takeOverFrom(kernel);
      this.sessionLaunch = launch;
      this.adopt(next);
      return next;
    });
    const setUp = (next: Assembled): Promise<void> => this.setUp(next, opened, launch, before);
    this.ready = switched.then(setUp, () => {});
    await Promise.all([switched, this.ready]);
  }

  /** Puts a new agent on the same log, with the model that is in use. If settings can't be read, nothing changes. */
  async reload(): Promise<void> {
    if (!this.agent.isIdle) throw new UsageError("Cairn is working. Stop it, or wait until it settles, to reload.");
    const { log, modelIfAny: model, thinkingLevel } = this.agent.kernel;
    const inUse = model && { model: modelName(model), thinkingLevel };
    await this.switchTo({ log }, { ...this.sessionLaunch, ...inUse }, "reload");
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.dialogs.close();
    await this.ready.catch(() => {});
    await this.agent.close();
  }

  private follow(view: View, event: NumberedEvent): void {
    reduce(view, event);
    if (event.type === "session_changed") this.forgotten = undefined;
    else if (event.type === "compaction_end" && event.entryId && forgetRows(view))
      this.forgotten = { log: this.agent.kernel.log, entryId: event.entryId };
  }

  private adopt(next: Assembled): void {
    this.current = next;
    this.loadedAt = Date.now();
    this.bus.emit({
      type: "session_changed",
      session: next.agent.record(),
      ...(next.agent.arrival.cause === "reload" && { isReloaded: true }),
    });
  }

  /** An extension doesn't wait for this: the reload may be waiting for that extension. */
  private async reloadWhenIdle(agent: Agent): Promise<void> {
    if (this.isReloading) return;
    this.isReloading = true;
    try {
      while (!agent.isIdle) await agent.waitForIdle();
      if (agent !== this.agent || this.isClosed) return;
      await this.reload();
      this.bus.emit({ type: "notice", level: "info", text: "Reloaded." });
    } catch (error) {
      this.bus.emit({ type: "notice", level: "error", text: messageOf(error) });
    } finally {
      this.isReloading = false;
    }
  }

  /** No extension is set up yet, so when the user trusts the project it can simply be assembled again. */
  private async setUp(assembled: Assembled, opened: OpenedLog, launch: Launch, before?: Assembled): Promise<void> {
    const { undecided, additions, agent: first } = assembled;
    const { dialogs } = this;
    const judges = additions.extensions.filter(({ trust }) => trust);
    const ruling =
      undecided && judges.length > 0
        ? await (
            await import("./trust-by-extension.ts")
          ).askExtensions(judges, undecided, launch, first.kernel, dialogs)
        : undefined;
    const isAsked = undecided && !ruling && launch.askTrust && dialogs.interactive;
    const isTrusted = isAsked
      ? await (await import("./trust.ts")).askForTrust(launch.home, undecided, dialogs)
      : ruling === "trusted" || ruling === "once";
    if (isTrusted) {
      const approval = ruling === "once" && { approve: true, cwd: first.kernel.env.cwd };
      const trusted = await assemble(approval ? { ...launch, ...approval } : launch, opened, this.bus, before);
      trusted.agent.arrival = first.arrival;
      this.adopt(trusted);
    }
    const { agent } = this;
    agent.reload = () => void this.reloadWhenIdle(agent);
    return this.current.setUp(this.dialogs);
  }
}

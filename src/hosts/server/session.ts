import { markOf } from "../../protocol/entries.ts";
import type { NumberedEvent, SessionRecord } from "../../protocol/events.ts";
import { messageOf } from "../../protocol/outcome.ts";
import type { Presence, Preview, Push, Standing } from "../../protocol/page.ts";
import type { Pending } from "../../protocol/tasks.ts";
import type { Alert, View } from "../../protocol/view.ts";
import { reduce, viewOf } from "../../view/reduce.ts";
import { isRunning } from "../../view/transcript.ts";
import type { Backend, SessionAddress } from "./backend.ts";
import { type AnyCommand, Child } from "./child.ts";

export interface SessionListener {
  push(session: Session, push: Push): void;
  /** Its standing, its title or its file has changed. */
  changed(session: Session, hasSettled: boolean): void;
}

/** Events that may change a row of the list. An undo ends with a notice. */
const LISTED = new Set<NumberedEvent["type"]>(["session_info_changed", "agent_settled", "notice"]);

/** A session that a tab shows or a child works on. With a child its view follows the events; without, the log. */
export class Session implements SessionAddress {
  readonly id: string;
  readonly cwd: string;
  view!: View;
  presence: Presence = "asleep";
  activeAt = Date.now();
  /** Its first prompt is accepted before any event or listing says so. */
  wasPrompted = false;
  private readonly backend: Backend;
  private readonly listener: SessionListener;
  private child: { process: Child; ready: Promise<void>; stopped?: Promise<void> } | undefined;
  /** Why the last child ended unasked. It is shown until the session moves on. */
  private death: Alert | undefined;
  private unsent: NumberedEvent[] = [];
  private previewing: Promise<void> = Promise.resolve();

  constructor({ id, cwd }: SessionAddress, backend: Backend, listener: SessionListener) {
    this.id = id;
    this.cwd = cwd;
    this.backend = backend;
    this.listener = listener;
    this.read();
  }

  get hasChild(): boolean {
    return this.child !== undefined;
  }

  get isWorking(): boolean {
    const isActive = isRunning(this.view) || this.view.compaction !== undefined;
    return this.child !== undefined && (isActive || this.child.process.isAnswering);
  }

  get standing(): Standing {
    const { phase } = this.view;
    if (phase.kind === "idle" || phase.kind === "waiting") return phase.kind;
    if (phase.kind !== "settled") return "running";
    return phase.outcome.status === "completed" ? phase.outcome.verdict : phase.outcome.status;
  }

  snapshot(): Push {
    return { type: "snapshot", id: this.id, view: this.view, presence: this.presence };
  }

  async send(command: AnyCommand): Promise<unknown> {
    this.activeAt = Date.now();
    // The dialog that this answers may be what the start is waiting for.
    if (command.type === "extension_ui_response") return this.child?.process.send(command);
    const answer = await (await this.wake()).send(command);
    this.wasPrompted ||= command.type === "prompt";
    return answer;
  }

  async wake(): Promise<Child> {
    await this.child?.stopped;
    const { process, ready } = (this.child ??= this.start());
    await ready;
    return process;
  }

  async sleep(): Promise<void> {
    if (this.child) await (this.child.stopped ??= this.child.process.stop());
  }

  /** Ends the child, unless that would end a run, a background job or a wait. */
  async rest(): Promise<void> {
    if (!this.child || this.isWorking) return;
    this.activeAt = Date.now();
    // A child that is waiting for an answer as it starts takes no commands, and one without the task features has no jobs.
    const asked = this.view.dialogs.length > 0 ? undefined : this.child.process.send({ type: "get_pending" });
    const pending = (await asked?.catch(() => undefined)) as Pending | undefined;
    if (!this.isWorking && !pending?.jobs && !pending?.timers) await this.sleep();
  }

  /** Reads the log again, unless a child is there to say what happens. */
  refresh(death?: string): void {
    if (this.child) return;
    try {
      this.read();
    } catch (error) {
      this.presence = "asleep";
      return this.listener.push(this, { type: "missing", id: this.id, reason: messageOf(error) });
    }
    const position = this.view.items.length;
    if (death) this.death = { level: "error", text: death, seq: 0, position };
    if (this.death?.position === position) this.view.alerts = [this.death];
    this.listener.push(this, this.snapshot());
  }

  private read(): void {
    const { record, isHeld } = this.backend.sessions.read(this);
    this.view = viewOf(record, 0);
    this.presence = isHeld ? "elsewhere" : "asleep";
    const { view } = this;
    this.previewing = this.previewing.then(() => (this.view === view ? this.addPreview(view, record) : undefined));
  }

  /** It may take a scan of the project, which the transcript doesn't wait for. */
  private async addPreview(view: View, record: SessionRecord): Promise<void> {
    // Whatever is wrong, such as a broken settings file, is reported when a child is started.
    const preview: Preview = await this.backend.preview(record).catch(() => ({}));
    if (this.view !== view) return;
    // The other process has flags of its own.
    if (this.presence === "elsewhere") delete preview.permissions;
    Object.assign(view, preview);
    this.listener.push(this, { type: "preview", id: this.id, preview });
  }

  private start(): NonNullable<Session["child"]> {
    let early: NumberedEvent[] | undefined = [];
    const process = new Child(this.backend.spawn(this), (event) => (early ? early.push(event) : this.hear(event)));
    const ready = process.send({ type: "get_snapshot" }).then((view) => {
      const { panels, permissions } = this.view;
      this.view = early!.reduce(reduce, view as View);
      // The child publishes these again, but not at once.
      this.view.permissions ??= permissions;
      this.view.panels.unshift(...panels.filter(({ key }) => !this.view.panels.some((own) => own.key === key)));
      early = this.death = undefined;
      this.presence = "awake";
      this.activeAt = Date.now();
      this.listener.push(this, this.snapshot());
      this.listener.changed(this, false);
    });
    void process.ended.then((reason) => {
      const [wasAsked, wasRunning] = [this.child?.stopped, ["running", "waiting"].includes(this.standing)];
      this.flush();
      this.child = undefined;
      // A failed start is reported to whoever asked for it.
      this.refresh(wasAsked || early ? undefined : reason);
      this.listener.changed(this, wasRunning);
    });
    return { process, ready };
  }

  private hear(event: NumberedEvent): void {
    const before = this.standing;
    reduce(this.view, event);
    if (this.unsent.push(event) === 1) setImmediate(() => this.flush());
    if (event.type === "extension_ui_request" && event.method === "quit") void this.sleep();
    const switched = event.type === "entry_appended" && markOf(event.entry, "cairn:level");
    if (switched) this.backend.levels.set(this.id, switched.level);
    if (this.standing !== before || LISTED.has(event.type)) this.listener.changed(this, event.type === "agent_settled");
  }

  private flush(): void {
    if (this.unsent.length === 0) return;
    this.activeAt = Date.now();
    this.listener.push(this, { type: "events", id: this.id, events: this.unsent.splice(0) });
  }
}

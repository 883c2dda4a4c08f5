// All of the feature that a session loads once it has a task, a check or a journal.
import type { Cairn } from "../../api/extension.ts";
import type { Completion } from "../../api/hooks.ts";
import type { Note } from "../../api/notes.ts";
import type { Room } from "../../api/room.ts";
import type { ToolResult } from "../../api/tool.ts";
import { messageOf } from "../../protocol/outcome.ts";
import type { TaskBoard, UserEdit } from "../../protocol/tasks.ts";
import { ACTIONS } from "./actions.ts";
import { briefOf, checksNote, constraintsOf } from "./brief.ts";
import { applyUsersEdit } from "./edits.ts";
import { afterStop, gate } from "./gate.ts";
import { boardOf, restsOnFiles } from "./graph.ts";
import { panelsOf } from "./panels.ts";
import { projectResumption, type Resumption, resumptionOf } from "./resumption.ts";
import { newRun, type Run } from "./run.ts";
import { Store } from "./state.ts";
import type { TaskArguments } from "./tool.ts";
import { Waiting } from "./wait.ts";
import { Work } from "./work.ts";

/** A plan is added in a burst, and each panel holds the whole graph. */
const PUBLISH_MS = 100;

export class Engine {
  readonly waiting: Waiting;
  private readonly cairn: Cairn;
  private readonly store: Store;
  private current: Work | undefined;
  /** How many of the user's edits the model has been told of. */
  private toldEdits: number | undefined;
  private shown = { revision: 0, hasVerified: false, panels: new Map<string, string>() };
  private publishing: NodeJS.Timeout | undefined;
  private ending: Promise<void> = Promise.resolve();

  constructor(cairn: Cairn) {
    this.cairn = cairn;
    this.store = new Store(cairn.env.journal);
    this.waiting = new Waiting(cairn, this.store);
    this.shown.revision = this.store.state.revision;
    cairn.on("turn_end", () => this.publishSoon("changes"));
    cairn.on("agent_settled", (outcome) => {
      const isMet =
        outcome.status === "completed" && (outcome.verdict === "verified" || outcome.verdict === "unchecked");
      const ended = this.current?.end(isMet);
      this.current = undefined;
      this.ending = ended?.catch(() => {}) ?? this.ending;
      return ended;
    });
    cairn.onClose(() => {
      clearTimeout(this.publishing);
      this.waiting.close();
      return this.ending;
    });
  }

  /** There is no run during a compaction that the user asks for. */
  async brief(run: Run | undefined, fresh: boolean, room: Room): Promise<Note[]> {
    if (!run) return briefOf(new Work(this.cairn, this.store, newRun({})), room);
    const isFirst = this.current?.run !== run;
    const work = await this.workOf(run);
    work.room = room;
    await work.catchUp("step");
    const { edited } = this.store.state.counts;
    const isDue = fresh || (isFirst && run.resumes) || edited !== (this.toldEdits ?? 0);
    this.toldEdits = edited;
    return isDue ? briefOf(work, room) : isFirst ? checksNote(work) : [];
  }

  async constraints(run: Run | undefined): Promise<string[]> {
    return run ? constraintsOf(await this.workOf(run)) : [];
  }

  async act(run: Run, args: TaskArguments, endedJobs: ReadonlySet<number>, signal: AbortSignal): Promise<ToolResult> {
    const work = await this.workOf(run);
    if (args.action === "wait") return this.waiting.wait(args, endedJobs, signal);
    const ids = { id: args.id && work.idOf(args.id), needs: args.needs?.map((need) => work.idOf(need)) };
    return ACTIONS[args.action](work, { ...args, ...ids }, signal);
  }

  async gate(run: Run, signal: AbortSignal): Promise<Note | Completion | undefined> {
    try {
      const answer = await gate(await this.workOf(run), signal);
      await this.publishChanges();
      return answer;
    } catch (error) {
      if (signal.aborted) return undefined;
      throw error;
    }
  }

  async stopped(run: Run, completion: Completion, signal: AbortSignal): Promise<Completion> {
    const work = await this.workOf(run);
    if (run.spent) await this.waiting.set(undefined);
    const ending = await afterStop(work, completion, signal);
    await this.publishChanges();
    return ending;
  }

  async edit(edit: UserEdit): Promise<{ id: string }> {
    const id = await applyUsersEdit(this.store, edit);
    await this.publish();
    return { id };
  }

  /** Returns what it shows. */
  async publish(): Promise<TaskBoard> {
    clearTimeout(this.publishing);
    this.publishing = undefined;
    const scan = restsOnFiles(this.store.state) ? await this.cairn.env.project.scan() : undefined;
    const { state } = this.store;
    const board = boardOf(state, scan?.fingerprint);
    this.shown.revision = state.revision;
    this.shown.hasVerified = board.tasks.some(({ status }) => status === "verified");
    for (const [key, panel] of Object.entries(panelsOf(board))) {
      const json = JSON.stringify(panel);
      if (this.shown.panels.get(key) !== json) this.cairn.ui.publish(key, panel);
      this.shown.panels.set(key, json);
    }
    return board;
  }

  publishSoon(what: "all" | "changes"): void {
    const publish = (): void => {
      this.publishing = undefined;
      const published = what === "all" ? this.publish() : this.publishChanges();
      published.catch((error: unknown) => this.cairn.ui.notice("error", messageOf(error)));
    };
    this.publishing ??= setTimeout(publish, what === "all" ? 0 : PUBLISH_MS);
  }

  async resumption(): Promise<Resumption | undefined> {
    const { session, env } = this.cairn;
    await this.ending;
    const { state } = this.store;
    return (
      resumptionOf(state, { id: session.id, file: session.file, branch: session.outline() }, env) ??
      projectResumption(state)
    );
  }

  private async workOf(run: Run): Promise<Work> {
    if (this.current?.run === run) return this.current;
    const work = (this.current = new Work(this.cairn, this.store, run));
    await this.ending;
    // Whatever starts a run ends the wait that an earlier one left.
    await this.waiting.set(undefined);
    if (run.terms.checks || run.resumes?.goal) await work.goal();
    if (!run.resumes) return work;
    await work.claim(() => true);
    // To resume is to say that what blocked the work has been seen to.
    const blocked = work.tasks.filter(({ state }) => state === "blocked");
    if (blocked.length > 0)
      await this.store.change(() =>
        blocked.map((task) => ({ type: "task", task: { ...task, state: "open", reason: undefined } })),
      );
    return work;
  }

  /** Nobody draws panels in print mode, and in an event stream they come only once something has changed. */
  private async publishChanges(): Promise<void> {
    const mayBeStale = this.shown.hasVerified && Boolean(this.current?.run.effects);
    if (this.cairn.mode !== "print" && (mayBeStale || this.shown.revision !== this.store.state.revision))
      await this.publish();
  }
}

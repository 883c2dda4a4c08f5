import { relative } from "node:path";
import type { Cairn } from "../../api/extension.ts";
import type { Scan } from "../../api/project.ts";
import type { Room } from "../../api/room.ts";
import type { Author } from "../../protocol/tasks.ts";
import { Checks, type Commands, type Result } from "./checks.ts";
import { excerptOf } from "./excerpt.ts";
import { backlogOf, isPending, tasksOf, unfinishedGoal } from "./graph.ts";
import { isTest, scriptsOf } from "./paths.ts";
import { Progress } from "./progress.ts";
import { followRequests, requestsIn, sinceLatestRequest } from "./requests.ts";
import type { Run } from "./run.ts";
import { type Goal, type JournalRecord, now, type Store, type Task } from "./state.ts";
import { Suspects } from "./suspects.ts";
import { joinTerms } from "./terms.ts";
import { describeResult } from "./words.ts";

/** Between steps, a scan is followed by a rest this many times as long, so a large project isn't slowed down. */
const REST_PER_SCAN = 20;
const SLOW_SCAN_MS = 20;

/** The goals, tasks and checks that one run answers for. */
export class Work {
  readonly cairn: Cairn;
  readonly store: Store;
  readonly run: Run;
  readonly checks: Checks;
  readonly suspects: Suspects;
  /** Apart, so that closing task after task can't earn pushes for ever while a check fails. */
  readonly progress = { tasks: new Progress(), checks: new Progress() };
  /** Its own goal first, and then those of earlier runs that it has taken up. Empty until it needs one. */
  readonly goals = new Set<string>();
  /** Set by a `block` that names no task. */
  blocked: { reason: string; effects: number } | undefined;
  /** Set by a `done` that names no task, once the user's checks pass. */
  wasToldOfPass = false;
  /** The share of the window that a note may take. */
  room: Room = { tokens: 500, measure: (text) => text.length / 3 };
  private baseline: Scan | undefined;
  private changedBeforeCrash: string[] = [];
  private scanned = { effects: 0, restsUntil: 0 };
  private readonly newRequests: () => string[];
  /** The journal's revision and the run's effects when `catchUp` last went through every task and written file. */
  private caughtUpWith = "";

  constructor(cairn: Cairn, store: Store, run: Run) {
    this.cairn = cairn;
    this.store = store;
    this.run = run;
    this.newRequests = followRequests(cairn.session);
    this.checks = new Checks(cairn, store, run);
    this.suspects = new Suspects(cairn, run);
  }

  get goalRecords(): Goal[] {
    const { goals } = this.store.state;
    return [...this.goals].flatMap((id) => goals.get(id) ?? []);
  }

  get tasks(): Task[] {
    return this.goals.size > 0 ? tasksOf(this.store.state, this.goals) : [];
  }

  get usersChecks(): string[] {
    return this.goalRecords.map(({ terms }) => terms).reduce(joinTerms, this.run.terms).checks ?? [];
  }

  /** All that must pass: the checks of the tasks that are done, and the user's. */
  get commands(): Commands {
    const done = this.tasks.filter(({ state, check }) => state === "done" && check);
    const ofTasks = (by: Author): [string, Author][] =>
      done.filter((task) => task.checkBy === by).map(({ check }) => [check!, by]);
    return new Map([
      ...ofTasks("model"),
      ...ofTasks("user"),
      ...this.usersChecks.map((check) => [check, "user"] as const),
    ]);
  }

  /** Without the tool, the model can neither close a task nor block. */
  get hasTool(): boolean {
    return this.cairn.session.offers("task");
  }

  /** The run's own goal, which is written down now if it wasn't yet. */
  async goal(): Promise<string> {
    const [own] = this.goals;
    if (own) return own;
    const { session, env } = this.cairn;
    const words = requestsIn(sinceLatestRequest(session.outline()));
    const { terms } = this.run;
    let id!: string;
    let earlier: Goal | undefined;
    await this.store.change((state) => {
      const unfinished = unfinishedGoal(state);
      // Giving the same request and checks again is a way of resuming it.
      const isRepeated =
        terms.checks &&
        JSON.stringify([unfinished?.words[0], unfinished?.terms.checks]) === JSON.stringify([words[0], terms.checks]);
      earlier = state.goals.get(this.run.resumes?.goal ?? "") ?? (isRepeated ? unfinished : undefined);
      id = earlier?.id ?? `g${state.counts.goal + 1}`;
      const here = { id, sessionId: session.id, sessionFile: session.file, isMet: false, terms };
      return [{ type: "goal", goal: earlier ? here : { ...here, words, at: now() } }];
    });
    for (const each of [id, ...this.store.state.goals.get(id)!.takesUp]) this.goals.add(each);
    // The model may have changed files before it made a plan.
    this.baseline = (this.run.effects > 0 && (await env.project.scanAtCheckpoint())) || (await env.project.scan());
    if (earlier) this.changedBeforeCrash = await this.changesOfKilledRun(earlier.sessionId);
    return id;
  }

  /** Working on a task of earlier work takes up all that is left of that work, with the user's checks for it. */
  async takeUp(task: Task): Promise<void> {
    const id = await this.goal();
    if (task.goal === undefined) return this.claim(() => true);
    if (!isPending(task) || this.goals.has(task.goal)) return;
    this.goals.add(task.goal);
    await this.store.change(() => [{ type: "goal", goal: { id, takesUp: [...this.goals].slice(1) } }]);
  }

  /** The id by which the journal knows a task of this run's, which a plan of another session may have moved aside. */
  idOf(given: string): string {
    const { tasks } = this.store.state;
    const isOwn = (task: Task | undefined): boolean => this.goals.has(task?.goal ?? "");
    if (!tasks.has(given) || isOwn(tasks.get(given))) return given;
    return [...tasks.values()].find((task) => task.id.startsWith(`${given}~`) && isOwn(task))?.id ?? given;
  }

  /** Makes those of the user's waiting tasks that are `wanted` part of this run. */
  async claim(wanted: (task: Task) => boolean): Promise<void> {
    if (!backlogOf(this.store.state).some(wanted)) return;
    const goal = await this.goal();
    await this.store.change((state) =>
      backlogOf(state)
        .filter(wanted)
        .map((task) => ({ type: "task", task: { ...task, goal } })),
    );
  }

  /** Writes down what a crash would lose, and takes on what the user has added since the run began. */
  async catchUp(moment: "step" | "end"): Promise<void> {
    await this.claim(({ at }) => Date.parse(at) >= this.run.startedAt);
    const [goal] = this.goalRecords;
    if (!goal) return;
    const { env } = this.cairn;
    const said = this.newRequests();
    const isDue =
      moment === "end" || (this.scanned.effects !== this.run.effects && Date.now() >= this.scanned.restsUntil);
    const present = `${this.store.state.revision} ${this.run.effects}`;
    if (!isDue && said.length === 0 && present === this.caughtUpWith) return;
    this.caughtUpWith = present;
    const words = [...new Set([...goal.words, ...said])];
    const paths = [...this.run.written].map((path) => relative(env.cwd, path).replaceAll("\\", "/"));
    const changed = isDue ? await this.changedPaths() : [];
    const scripts = new Set(
      [...this.usersChecks, ...this.tasks.flatMap(({ check }) => check ?? [])].flatMap(scriptsOf),
    );
    const tests = [...this.changedBeforeCrash, ...changed, ...paths].filter(
      (path) => isTest(path) || scripts.has(path),
    );
    const changedTests = [...new Set([...goal.changedTests, ...tests])];
    const news = {
      ...(words.length > goal.words.length && { words }),
      ...(changedTests.length > goal.changedTests.length && { changedTests }),
    };
    if (Object.keys(news).length > 0) await this.store.change(() => [{ type: "goal", goal: { id: goal.id, ...news } }]);
  }

  async end(isMet: boolean): Promise<void> {
    if (!isMet || this.goals.size === 0) return;
    await this.store.change(() => [...this.goals].map((id): JournalRecord => ({ type: "goal", goal: { id, isMet } })));
  }

  /** A check's result for the model, with as much of its output, or of the `part` that matters, as there is room for. */
  explain({ evidence, output, log, wrote }: Result, part: string = output): string {
    if (evidence.exitCode === 0)
      return `\`${evidence.command}\` passed, but files changed again afterwards${wrote.size > 0 ? `: ${[...wrote].slice(0, 5).join(", ")}` : ""}. A check must leave source files alone.`;
    const excerpt = excerptOf(part, this.room);
    const rest = excerpt === part ? "" : `\n(All of it is in ${log ?? this.cairn.env.outputs.save(output, "check")})`;
    return `\`${evidence.command}\` ${describeResult(evidence)}:\n${excerpt}${rest}`;
  }

  /** Only its checkpoint knows of its last steps. Undo tells the user if the store can't be read. */
  private async changesOfKilledRun(sessionId: string): Promise<string[]> {
    const sets = await (await this.cairn.env.project.checkpoints()).list().catch(() => []);
    const last = sets.find((set) => set.sessionId === sessionId);
    return last?.kind === "killed" ? last.paths.flatMap(({ path, isFolder }) => (isFolder ? [] : path)) : [];
  }

  private async changedPaths(): Promise<string[]> {
    const startedAt = Date.now();
    const scan = await this.cairn.env.project.scan();
    const took = Date.now() - startedAt;
    this.scanned = {
      effects: this.run.effects,
      restsUntil: took > SLOW_SCAN_MS ? Date.now() + took * REST_PER_SCAN : 0,
    };
    const changes = scan.changesSince(this.baseline ?? scan) ?? [];
    return changes.flatMap(({ path, isFolder, ignored }) => (isFolder || ignored ? [] : path));
  }
}

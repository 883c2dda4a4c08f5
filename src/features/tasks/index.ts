// The front of the feature. A run with no task, no check and no journal loads nothing more.
import { type Cairn, type Extension, isOneShot } from "../../api/extension.ts";
import { lazy } from "../../api/lazy.ts";
import { UsageError } from "../../protocol/outcome.ts";
import { EDIT_SCHEMAS, type Pending, type TasksAnswer, type UserEdit } from "../../protocol/tasks.ts";
import { Budgets } from "./budget.ts";
import type { Engine } from "./engine.ts";
import { hasOnlyFumbled, newRun, type Run } from "./run.ts";
import { joinTerms, loggedTerms, type Terms, TERMS_ENTRY, validChecks } from "./terms.ts";
import { TASK_TOOL, type TaskArguments } from "./tool.ts";

const NAME = "tasks";
const NO_FIELDS = { type: "object" };
const CHECKS = {
  type: "object",
  properties: { checks: { type: "array", items: { type: "string" } } },
  required: ["checks"],
};

/** `otherOptions` means that nothing was started, since the work needs a session that has those options. */
export type ResumeAnswer = { disposition: "started" } | { otherOptions: Record<string, unknown> };

class Front {
  private run: Run | undefined;
  /** What the next run gets besides the launch's terms. */
  private next: Terms & Pick<Run, "resumes"> = {};
  private endedJobs = new Set<number>();
  private budgets: Budgets | undefined;
  private isLoaded = false;
  private readonly cairn: Cairn;
  private readonly launched: Terms;
  private readonly engine = lazy(async (): Promise<Engine> => {
    this.isLoaded = true;
    return new (await import("./engine.ts")).Engine(this.cairn);
  });

  constructor(cairn: Cairn, launched: Terms) {
    this.cairn = cairn;
    this.launched = launched;
  }

  private get nextTerms(): Terms {
    return joinTerms(joinTerms({ budget: this.cairn.settings.budget }, this.next), this.launched);
  }

  private get isNeeded(): boolean {
    return this.isLoaded || Boolean(this.run?.terms.checks ?? this.run?.resumes) || this.cairn.env.journal.exists();
  }

  followRuns(): void {
    const { cairn } = this;
    // Before the prompt is logged, so that no crash leaves a request without its checks and limits.
    cairn.hook("input", () => (cairn.session.isIdle ? this.logTerms() : undefined));
    cairn.on("agent_start", () => void this.currentRun());
    cairn.on("extension_error", ({ extensionPath, event }) => {
      if (extensionPath === NAME && event === "send") this.next = {};
    });
    cairn.on("agent_settled", () => void (this.run = undefined));
    cairn.hook("result", ({ action, outcome }) => {
      if (!action || outcome === "denied" || outcome === "skipped") return;
      const run = this.currentRun();
      if (!action.effects || action.effects.some(({ kind }) => kind !== "read")) run.effects++;
      for (const effect of action.effects ?? []) {
        if (effect.kind === "run") run.untried.clear();
        if (effect.kind === "write" && outcome === "failed") run.hasFumbled ??= true;
        if (effect.kind === "write" && outcome === "succeeded")
          for (const paths of [run.written, run.untried]) paths.add(effect.path);
      }
    });
    cairn.hook("brief", async ({ fresh, room }) => {
      this.endedJobs = new Set(cairn.env.shell.jobs().flatMap(({ id, running }) => (running ? [] : id)));
      if (!this.isNeeded) return undefined;
      return (await this.engine()).brief(this.run, fresh, room);
    });
    cairn.hook("reply", (stream, request) => {
      const { run } = this;
      const checks = run && hasOnlyFumbled(run) ? run.terms.checks : undefined;
      if (checks) return import("./fumble.ts").then(({ endingAtCheck }) => endingAtCheck(stream, checks));
      return run?.opening && import("./shown-call.ts").then(({ withShownCall }) => withShownCall(stream, request, run));
    });
    cairn.hook("constraints", async () => (this.isNeeded ? (await this.engine()).constraints(this.run) : undefined));
    cairn.hook("beforeSettle", async (signal) => {
      const run = this.currentRun();
      if (this.isNeeded) return (await this.engine()).gate(run, signal);
      return run.untried.size > 0 ? (await import("./nudge.ts")).nudge(cairn.env, run) : undefined;
    });
    cairn.hook("stopped", async (completion, signal) =>
      this.isNeeded ? (await this.engine()).stopped(this.currentRun(), completion, signal) : undefined,
    );
    cairn.addTool<TaskArguments>({
      ...TASK_TOOL,
      // A check is a call of its own, which is authorized when it runs.
      effects: () => [],
      execute: async (args, { signal }) => (await this.engine()).act(this.currentRun(), args, this.endedJobs, signal),
    });
  }

  takeCommands(): void {
    const { cairn } = this;
    const add = <Fields>(type: string, fields: object, run: (given: Fields) => unknown): void =>
      cairn.addClientCommand({ type, fields, run });
    for (const [type, fields] of Object.entries(EDIT_SCHEMAS))
      add<UserEdit>(type, fields, async (edit) => (await this.engine()).edit(edit));
    add<{ checks: string[] }>("set_checks", CHECKS, ({ checks }) => void (this.next = { checks: validChecks(checks) }));
    add("resume", NO_FIELDS, () => this.resume());
    add("get_tasks", NO_FIELDS, async (): Promise<TasksAnswer> => {
      const engine = await this.engine();
      const canResume = cairn.session.isIdle && (await engine.resumption()) !== undefined;
      return {
        ...(await engine.publish()),
        checks: this.nextTerms.checks ?? [],
        timer: engine.waiting.timer,
        canResume,
      };
    });
    add("get_pending", NO_FIELDS, async (): Promise<Pending> => {
      const timer = this.isNeeded ? (await this.engine()).waiting.timer : undefined;
      return { jobs: cairn.env.shell.jobs().filter(({ running }) => running).length, timers: timer ? 1 : 0 };
    });
  }

  /** Shows what the project has, and goes on when a timer that an earlier process left is due. */
  async wakeUp(): Promise<void> {
    const { cairn } = this;
    if (!this.isNeeded) return;
    const engine = await this.engine();
    // Statuses may need a scan, which the session's first command must not wait for.
    engine.publishSoon("all");
    engine.waiting.watch(() => {
      const remind = (): void => cairn.ui.notice("info", "The wait is over. Resume the session to go on.");
      if (cairn.session.isIdle) this.resume().then((answer) => "otherOptions" in answer && remind(), remind);
    });
  }

  private async resume(): Promise<ResumeAnswer> {
    const { session } = this.cairn;
    const engine = await this.engine();
    const found = await engine.resumption();
    if (!session.isIdle) throw new UsageError("Cairn is working already.");
    // A timer and a client may both ask.
    if (this.next.resumes) return { disposition: "started" };
    if (!found) throw new UsageError("There is nothing to resume: no run was cut short, and no task is open.");
    const { options = {} } = found.terms;
    const has = (key: string, value: unknown): boolean => {
      const own = this.launched.options?.[key];
      return key === "protect" && Array.isArray(value)
        ? value.every((item) => Array.isArray(own) && own.includes(item))
        : own !== undefined;
    };
    if (!Object.entries(options).every(([key, value]) => has(key, value))) return { otherOptions: options };

    this.next = { ...joinTerms(found.terms, { checks: this.next.checks }), resumes: { goal: found.goal?.id } };
    this.logTerms();
    const { timer } = engine.waiting;
    const wait = timer ? ` Your wait${timer.text ? ` for "${timer.text}"` : ""} is over.` : "";
    session.send(`Go on with the unfinished work.${wait} If Cairn was restarted, its background jobs have ended.`);
    return { disposition: "started" };
  }

  private logTerms(): void {
    const { session } = this.cairn;
    const terms = this.nextTerms;
    if (JSON.stringify(terms) !== JSON.stringify(loggedTerms(session.outline()))) session.record(TERMS_ENTRY, terms);
  }

  private currentRun(): Run {
    if (this.run) return this.run;
    const run = (this.run = newRun(this.nextTerms, this.next.resumes));
    this.next = {};
    if (run.terms.budget) (this.budgets ??= new Budgets(this.cairn)).start(run);
    return run;
  }
}

/** The task graph, the ledger, and the gate that decides whether a run is done. */
export function tasks(terms: Terms = {}): Extension {
  const launched = joinTerms({}, { ...terms, checks: validChecks(terms.checks ?? []) });
  return {
    name: NAME,
    setup(cairn) {
      const front = new Front(cairn, launched);
      front.followRuns();
      front.takeCommands();
      return isOneShot(cairn.mode) ? undefined : front.wakeUp();
    },
  };
}

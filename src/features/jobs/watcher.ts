import { type Cairn, isOneShot } from "../../api/extension.ts";
import type { Call } from "../../api/hooks.ts";
import { describeJob } from "../../api/jobs.ts";
import type { Job } from "../../api/shell.ts";
import type { ToolResult } from "../../api/tool.ts";
import { messageOf, UsageError } from "../../protocol/outcome.ts";
import type { PanelRow } from "../../protocol/panels.ts";

interface JobView extends Pick<Job, "id" | "command" | "log" | "running"> {
  exitCode?: number;
}

const stateOf = ({ running, exitCode }: JobView): string =>
  running ? "running" : exitCode === undefined ? "stopped" : `exit ${exitCode}`;

export class Watcher {
  /** The jobs that the model started, and whose end it has not heard of. */
  private readonly untold = new Set<Job>();
  /** Not after the user has stopped a run, or a run has failed or given up: a job must not start it again. */
  private mayWake = false;
  private isClosed = false;
  private readonly cairn: Cairn;

  constructor(cairn: Cairn) {
    this.cairn = cairn;
    cairn.hook("brief", async () => (await this.news()).map((text) => ({ kind: "job", text })));
    cairn.on("agent_settled", (outcome) => {
      this.mayWake = outcome.status === "completed" && outcome.verdict !== "unmet";
      return this.wake();
    });
    cairn.onClose(() => void (this.isClosed = true));
  }

  /** Learns from a call's result which jobs the model has started, waited out, or killed. */
  async learnFrom({ args }: Call, { details }: ToolResult): Promise<void> {
    const { jobId, endedJobs } = (details ?? {}) as { jobId?: number; endedJobs?: number[] };
    for (const job of this.untold)
      if (endedJobs?.includes(job.id) || args.command === job.stopCommand) this.untold.delete(job);
    const started = this.cairn.env.shell.jobs().find(({ id }) => id === jobId);
    if (started) await this.watch(started);
  }

  /** Jobs outlive a reload. */
  async takeOver(): Promise<void> {
    for (const job of this.cairn.env.shell.jobs()) if (job.running) await this.watch(job);
  }

  private async watch(started: Job): Promise<void> {
    this.untold.add(started);
    await this.publish();
    started.ended
      .then(() => Promise.all([this.publish(), this.wake()]))
      .catch((error: unknown) => this.isClosed || this.cairn.ui.notice("error", messageOf(error)));
  }

  list(): Promise<JobView[]> {
    return Promise.all(
      this.cairn.env.shell.jobs().map(async ({ id, command, log, running, ended }) => {
        return { id, command, log, running, exitCode: running ? undefined : (await ended).exitCode };
      }),
    );
  }

  async stop(id: number): Promise<void> {
    const job = this.cairn.env.shell.jobs().find((each) => each.id === id);
    if (!job) throw new UsageError(`There is no job ${id}.`);
    await job.stop();
    await this.publish();
  }

  async command(args: string): Promise<void> {
    const id = /^stop\s+(\d+)$/.exec(args.trim())?.[1];
    if (id) await this.stop(Number(id));
    else if (args.trim()) throw new UsageError("Use /jobs, or /jobs stop and a job's number.");
    const lines = (await this.list()).map((job) => `${job.id}  ${stateOf(job)}  ${job.command}  (${job.log})`);
    this.cairn.ui.show({ method: "notify", message: lines.join("\n") || "No jobs.", notifyType: "info" });
  }

  private news(): Promise<string[]> {
    const ended = [...this.untold].filter((job) => !job.running && this.untold.delete(job));
    return Promise.all(ended.map((job) => describeJob(job, this.cairn.env.files)));
  }

  /** A job that was stopped is no reason to start a run. The model hears of it in the next. */
  private async wake(): Promise<void> {
    const { session, mode } = this.cairn;
    const ends = await Promise.all([...this.untold].filter((job) => !job.running).map((job) => job.ended));
    if (isOneShot(mode) || !ends.some(({ exitCode }) => exitCode !== undefined)) return;
    if (this.isClosed || !this.mayWake || !session.isIdle) return;
    // The output is for the brief to carry, where it can't be taken for a request.
    this.mayWake = false;
    session.send("A background job has ended.");
  }

  private async publish(): Promise<void> {
    const rows = (await this.list()).map((job): PanelRow => {
      const { id, command, log, running, exitCode } = job;
      const actions = running ? [{ label: "Stop", command: { type: "stop_job", jobId: id } }] : [];
      const tone = running ? "active" : exitCode ? "bad" : "muted";
      return { id: String(id), text: command, badge: stateOf(job), tone, detail: log, actions };
    });
    if (!this.isClosed) this.cairn.ui.publish("jobs", { kind: "list", title: "Jobs", rows });
  }
}

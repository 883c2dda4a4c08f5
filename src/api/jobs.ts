import { clipped } from "./clipped.ts";
import type { Files } from "./files.ts";
import type { Job } from "./shell.ts";

const TAIL_BYTES = 1200;

/** The last lines of a job's log. */
export async function outputOf({ log }: Job, files: Files): Promise<string> {
  const size = (log ? await files.stat(log) : undefined)?.size ?? 0;
  if (size === 0) return "";
  const start = Math.max(0, size - TAIL_BYTES);
  const text = String(await files.read(log, { start, length: TAIL_BYTES })).trimEnd();
  return start > 0 ? text.slice(text.indexOf("\n") + 1) : text;
}

/** Where a job stands, and the end of its output, for the model. */
export async function describeJob(job: Job, files: Files): Promise<string> {
  const exitCode = job.running ? undefined : (await job.ended).exitCode;
  const state = job.running
    ? "is still running"
    : exitCode === undefined
      ? "was stopped"
      : `ended with exit code ${exitCode}`;
  return `Job ${job.id} (${clipped(job.command, 80)}) ${state}. Log: ${job.log}\n${await outputOf(job, files)}`.trimEnd();
}

// The model wants to stop. This sends it back to work, or gives the verdict.
import { isOneShot } from "../../api/extension.ts";
import type { Completion } from "../../api/hooks.ts";
import type { Note } from "../../api/notes.ts";
import { counted } from "../../api/wording.ts";
import { isPending, nextTask } from "./graph.ts";
import { nudge } from "./nudge.ts";
import { withoutNoise } from "./progress.ts";
import { reportOn, vouches } from "./report.ts";
import { onlyTalked, pushFor } from "./push.ts";
import { routineAfter } from "./routine.ts";
import { hasOnlyFumbled } from "./run.ts";
import { isFailureLine } from "./excerpt.ts";
import type { Work } from "./work.ts";
import { describeResult, describeTask, doneCall, oneLine, WAY_OUT } from "./words.ts";

type Push = Omit<Note, "kind">;

/** What stands between the run and its end. */
interface Lack {
  /** For the user, and for the model. */
  reason: string;
  push(): Push | Promise<Push>;
  /** The files that a failing check is about. */
  blamed?: string[];
  /** Asking counts as a push. */
  allowsPush(): boolean;
}

/** A one-shot run's jobs end with it, so a check must not pass thanks to one, or be undone by one afterwards. */
async function endJobs({ cairn }: Work): Promise<string> {
  const running = cairn.env.shell.jobs().filter((job) => job.running);
  if (running.length === 0 || !isOneShot(cairn.mode)) return "";
  await Promise.all(running.map((job) => job.stop()));
  return "Your background jobs were stopped before the checks ran.\n";
}

/** Returns what the model must know about how they were run. */
async function runChecks(work: Work, signal: AbortSignal): Promise<string> {
  if (work.commands.size === 0) return "";
  const remark = await endJobs(work);
  await work.checks.refresh(work.commands, signal);
  return remark;
}

async function openTask(work: Work, signal: AbortSignal): Promise<Lack | undefined> {
  const { tasks } = work;
  const next = nextTask(work.store.state, tasks);
  if (!next) return undefined;
  const open = tasks.filter(({ state }) => state === "open").length;
  const count = `${counted(open, "task")} ${open === 1 ? "is" : "are"} open`;
  const { fingerprint } = await work.cairn.env.project.scan(signal);
  return {
    reason: count,
    push: () => ({
      text: `Not done: ${count}. Do this one now, then call ${doneCall(next.id)}.\n${describeTask(next)}`,
      needsCall: onlyTalked(work.cairn),
    }),
    allowsPush: () => work.progress.tasks.allowsPush(doneIds(work), fingerprint),
  };
}

function failingCheck(work: Work, remark: string): Lack | undefined {
  const { checks, suspects } = work;
  const unmet = [...work.commands.keys()].filter((command) => !checks.passes(command));
  const results = unmet.flatMap((command) => checks.results.get(command) ?? []);
  const failed = results.find(({ evidence }) => evidence.exitCode !== 0);
  const result = failed ?? results.find(({ wrote }) => wrote.size > 0) ?? results[0];
  if (unmet.length === 0) return undefined;
  const output = result?.output ?? "";
  const { lead, blamed = [] } = failed ? suspects.leadIn(output, checks.files) : {};
  function allowsPush(): boolean {
    const situation = `${doneIds(work).length} ${suspects.changed.size} ${withoutNoise(output)}`;
    const left = output.split("\n").filter(isFailureLine).length;
    return work.progress.checks.allowsPush([...mended(work), ...suspects.cleared], situation, left);
  }
  // Only a check that was added while the others ran has no result.
  if (!result)
    return {
      reason: "A check has not been run",
      push: () => ({ text: "Not done: the checks have changed." }),
      allowsPush,
    };
  const command = `\`${oneLine(result.evidence.command)}\``;
  const others = unmet.length > 1 ? ` ${counted(unmet.length - 1, "other check")} must pass too.` : "";
  return {
    reason: failed ? `${command} ${describeResult(failed.evidence)}` : `Files keep changing while ${command} runs`,
    blamed,
    async push() {
      const { text, needsCall } = await pushFor(work, result, lead);
      return { text: remark + text + others, needsCall };
    },
    allowsPush,
  };
}

const doneIds = ({ tasks }: Work): string[] => tasks.flatMap(({ id, state }) => (state === "done" ? id : []));

/** The checks that pass after having failed. */
function mended({ checks, store }: Work): string[] {
  const { failures } = store.state;
  return [...checks.results].flatMap(([command, { evidence }]) =>
    evidence.exitCode === 0 && failures.has(command) ? command : [],
  );
}

function ending(work: Work, verdict: Completion["verdict"], reason?: string): Completion {
  return { status: "completed", verdict, reason, report: reportOn(work) || undefined };
}

export async function gate(work: Work, signal: AbortSignal): Promise<Note | Completion | undefined> {
  const { run } = work;
  run.opening = undefined;
  await work.catchUp("end");
  // With a task still to do, the checks of the others would only go stale again.
  const open = await openTask(work, signal);
  const remark = open ? "" : await runChecks(work, signal);
  const lack = open ?? (await openTask(work, signal)) ?? failingCheck(work, remark);
  // A model that gives up because it can't get an edit right needs the file, and not the user.
  if (hasOnlyFumbled(run) && lack?.blamed?.length) work.blocked = undefined;
  const { tasks, blocked } = work;

  const stuckOn = open ? undefined : tasks.find(({ state }) => state === "blocked")?.reason;
  // The model may yet have found a way after it said that there was none.
  const gaveUp = blocked && (lack || blocked.effects === run.effects || !vouches(work)) ? blocked.reason : undefined;
  const obstacle = gaveUp ?? stuckOn;
  const limit = run.spent ?? (open && !work.hasTool ? "the model has no task tool" : undefined);
  const mayGoOn = obstacle === undefined && !limit;
  const cleared = !lack || lack.blamed ? work.suspects.clear(lack?.blamed ?? []) : undefined;
  const routine = mayGoOn && cleared && routineAfter(cleared, work);
  if (routine) return routine;
  if (mayGoOn && lack?.allowsPush()) {
    run.hasFumbled = false;
    const { text, needsCall } = await lack.push();
    return work.hasTool ? { kind: "gate", text: `${text}\n${WAY_OUT}`, needsCall } : { kind: "gate", text };
  }

  if (open) await runChecks(work, signal);
  if (obstacle !== undefined) return ending(work, "blocked", oneLine(obstacle));
  if (lack) return ending(work, "unmet", `${lack.reason}, and ${limit ?? "three pushes brought no progress"}.`);
  if (tasks.some(isPending)) return ending(work, "unmet", "Tasks are still open.");
  if (tasks.length > 0 && tasks.every(({ state }) => state === "dropped"))
    return ending(work, "unmet", "Every task was dropped.");
  if (vouches(work)) return ending(work, "verified");
  const reminder = work.commands.size === 0 ? await nudge(work.cairn.env, run) : undefined;
  return reminder ?? ending(work, "unchecked");
}

/** Something else ended the run. The user still learns where things stand, and the verdict is no better than that. */
export async function afterStop(work: Work, completion: Completion, signal: AbortSignal): Promise<Completion> {
  await work.catchUp("end");
  // Once the time is up, what was last seen has to do.
  await runChecks(work, signal).catch((error: unknown) => (signal.aborted ? "" : Promise.reject(error as Error)));
  const report = [completion.report, reportOn(work)].filter(Boolean).join("\n") || undefined;
  if (completion.verdict === "unmet" || completion.verdict === "blocked") return { ...completion, report };
  const isShort = work.tasks.some(isPending) || failingCheck(work, "") !== undefined;
  return { ...completion, report, verdict: isShort ? "unmet" : vouches(work) ? "verified" : "unchecked" };
}

// What the evidence is worth, and the account of it that the user gets.
import type { Room } from "../../api/room.ts";
import { counted } from "../../api/wording.ts";
import { excerptOf } from "./excerpt.ts";
import { isPending, statusesOf } from "./graph.ts";
import { isTest } from "./paths.ts";
import type { Task } from "./state.ts";
import type { Work } from "./work.ts";
import { describeResult, listed, oneLine, tally } from "./words.ts";

const MOST_LINES_OF_A_KIND = 10;
/** Seven lines of a terminal. */
const OUTPUT_LINES: Room = { tokens: 7 * 100, measure: (text) => Math.max(text.length, text.split("\n").length * 100) };

function failureOf({ store }: Work, task: Task, command: string | undefined): { after: string } | undefined {
  const { failures, goals } = store.state;
  const failure = failures.get(command ?? "");
  return failure && failure.at >= (goals.get(task.goal ?? "")?.at ?? task.at) ? failure : undefined;
}

/** It failed during this work and passes now. If the files are the same both times, that shows only that it is flaky. */
function failedFirst(work: Work, task: Task): boolean {
  const failure = failureOf(work, task, task.check);
  const pass = work.checks.current(task.check ?? "")?.evidence;
  return task.state === "done" && failure !== undefined && pass?.exitCode === 0 && failure.after !== pass.before;
}

/** The model got rid of a check that may be failing, and put nothing as good in its place. */
function isEvaded(work: Work, task: Task): boolean {
  const abandoned = [...(task.formerChecks ?? []), ...(task.state === "dropped" && task.check ? [task.check] : [])];
  // One that failed and then passed may have been broken again since.
  const wasFailing = (command: string): boolean =>
    work.store.state.latest.get(command)?.exitCode !== 0 ||
    (failureOf(work, task, command) !== undefined && !work.checks.passes(command));
  return task.by === "model" && abandoned.some(wasFailing) && !failedFirst(work, task);
}

/** Whether every check passes, and that means something. */
export function vouches(work: Work): boolean {
  const { commands, tasks, checks, goals } = work;
  if (![...commands.keys()].every((command) => checks.passes(command))) return false;
  if (work.usersChecks.length > 0) return true;
  // The premises that earlier work supplied say nothing about this work.
  const own = tasks.filter(({ goal }) => goal !== undefined && goals.has(goal));
  if (own.some(({ checkBy, state }) => checkBy === "user" && state === "done")) return true;
  return own.some((task) => failedFirst(work, task)) && !own.some((task) => isEvaded(work, task));
}

function some(lines: string[]): string[] {
  const more = lines.length - MOST_LINES_OF_A_KIND;
  return more > 0 ? [...lines.slice(0, MOST_LINES_OF_A_KIND), `… and ${more} more: see cairn tasks`] : lines;
}

function checkLines(work: Work): string[] {
  const { checks, commands, tasks } = work;
  const proven = new Set(tasks.filter((task) => failedFirst(work, task)).map(({ check }) => check));
  const lines = [...commands].map(([command, by]) => {
    const last = checks.results.get(command)?.evidence;
    const passes = checks.passes(command);
    const result = !last ? "was not run" : last.exitCode === 0 && !passes ? "is stale" : describeResult(last);
    const worth =
      by === "user" || !passes ? "" : proven.has(command) ? ", after failing first" : ", but was never seen to fail";
    const output =
      last && last.exitCode !== 0
        ? excerptOf(last.output, OUTPUT_LINES)
            .split("\n")
            .map((line) => `\n  ${oneLine(line)}`)
        : [];
    const text = `${by === "user" ? "Your" : "The model's"} check \`${oneLine(command)}\` ${result}${worth}.${output.join("")}`;
    return { text, rank: Number(passes) * 2 + Number(by === "model") };
  });
  return some(lines.sort((a, b) => a.rank - b.rank).map(({ text }) => text));
}

export function reportOn(work: Work): string {
  const { tasks, checks, goals, goalRecords, commands, run } = work;
  if (tasks.length + commands.size === 0) return "";
  const { state } = work.store;
  const statuses = statusesOf(state, (command) => checks.passes(command));
  const unfinished = tasks
    .filter((task) => task.state !== "done")
    .map(
      ({ id, text, state: status, reason }) =>
        `${id} is ${status}: ${oneLine(text)}${reason ? ` (${oneLine(reason)})` : ""}`,
    );
  const changes = [...state.notes.values()].filter(({ kind, goal }) => kind === "change" && goals.has(goal ?? ""));
  const changed = [...new Set(goalRecords.flatMap(({ changedTests }) => changedTests))];
  const [tests, scripts] = [changed.filter(isTest), changed.filter((path) => !isTest(path))];
  const shown = [...run.shownFixes].filter((path) => run.written.has(work.cairn.env.files.resolve(path)));
  const jobs = work.cairn.env.shell.jobs().filter(({ running }) => running);
  const older = [...state.tasks.values()].filter(isPending).length - tasks.filter(isPending).length;
  return [
    ...checkLines(work),
    tasks.length > 0 && `Tasks: ${tally(tasks.map(({ id }) => ({ status: statuses.get(id)! })))}.`,
    ...some(unfinished),
    ...some(changes.map(({ text }) => oneLine(text))),
    shown.length > 0 && `Changed with code that the model only showed: ${listed(shown)}`,
    tests.length > 0 && `Test files changed: ${listed(tests)}`,
    scripts.length > 0 && `Changed, and run by a check: ${listed(scripts)}`,
    commands.size > 0 &&
      jobs.length > 0 &&
      `Still running, and may change files after the checks: ${listed(jobs.map(({ id }) => `job ${id}`))}`,
    checks.blindness && `Changes to files could not be followed: ${checks.blindness}`,
    older > 0 && `Not part of this run: ${counted(older, "open task")}. See cairn tasks.`,
  ]
    .filter(Boolean)
    .join("\n");
}

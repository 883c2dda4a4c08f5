// What a model that remembers nothing is told, in the order of need.
import type { Note } from "../../api/notes.ts";
import { headOf, type Room, shrunk } from "../../api/room.ts";
import { excerptOf } from "./excerpt.ts";
import { isPending, nextTask, tasksOf, unfinishedGoal } from "./graph.ts";
import { isPushed } from "./push.ts";
import { requestsIn } from "./requests.ts";
import type { Goal, Note as LedgerNote, State, Task } from "./state.ts";
import type { Work } from "./work.ts";
import { describeResult, describeTask, oneLine } from "./words.ts";

const FRAME_TOKENS = 16;
/** What is next is said even when the goal has taken all the room. */
const LEAST_TOKENS = 90;

const quoted = (commands: readonly string[]): string => commands.map((command) => `\`${command}\``).join(", ");

export function checksNote(work: Work): Note[] {
  const { usersChecks } = work;
  if (usersChecks.length === 0) return [];
  return [{ kind: "checks", text: `The work is done when this passes: ${quoted(usersChecks)}.` }];
}

function lineOf(task: Task): string {
  const needs = task.needs.length > 0 ? ` [needs ${task.needs.join(", ")}]` : "";
  return `- ${oneLine(task.state === "blocked" ? `${task.id} is blocked: ${task.reason}` : describeTask(task) + needs)}`;
}

/** As many of the lines as fit, and how many more there are. */
function fitting(lines: readonly string[], room: Room): string[] {
  let left = room.tokens - FRAME_TOKENS;
  const shown = lines.findIndex((line) => (left -= room.measure(line) + 1) < 0);
  return shown < 0 ? [...lines] : [...lines.slice(0, shown), `(${lines.length - shown} more: task list)`];
}

function agenda(state: State, tasks: Task[], commands: string[], notes: string[], room: Room): string {
  const pending = tasks.filter(isPending);
  const next = nextTask(state, pending);
  const failed = [next?.check ?? [], commands]
    .flat()
    .map((command) => state.latest.get(command))
    .find((evidence) => evidence && evidence.exitCode !== 0);
  const head = [
    tasks.length > 0 && `${tasks.length - pending.length} of ${tasks.length} tasks are closed.`,
    next && `Next: ${headOf(describeTask(next), shrunk(room, room.tokens * 0.6))}`,
    failed &&
      `\`${oneLine(failed.command)}\` last ${describeResult(failed)}:\n${excerptOf(failed.output, shrunk(room, room.tokens * 0.2))}`,
  ].filter((line) => typeof line === "string");
  const left = room.tokens - room.measure(head.join("\n"));
  const others = pending.filter((task) => task !== next).map(lineOf);
  // A long plan must not crowd out the dead ends.
  const noteLines = fitting(notes, shrunk(room, others.length > 0 ? left / 2 : left));
  const taskLines = fitting(others, shrunk(room, left - room.measure(noteLines.join("\n"))));
  return [...head, ...taskLines, ...noteLines].join("\n");
}

/** The run's goals, or else the latest unfinished one, with their tasks and notes. */
function scopeOf(work: Work): { hasEarlier: boolean; goals: Goal[]; tasks: Task[]; notes: LedgerNote[] } {
  const { state } = work.store;
  const earlier = unfinishedGoal(state);
  const hasEarlier = earlier !== undefined && !work.goals.has(earlier.id) && work.tasks.length === 0;
  const goals = [...work.goalRecords, ...(hasEarlier ? [earlier] : [])];
  const ids = new Set<string | undefined>(goals.map(({ id }) => id));
  const tasks = tasksOf(state, new Set([...ids, undefined])).filter(
    (task) => task.goal !== undefined || isPending(task),
  );
  const notes = [...state.notes.values()].filter(
    ({ by, goal, kind }) => kind !== "change" && (by === "user" || ids.has(goal)),
  );
  return { hasEarlier, goals, tasks, notes };
}

/** The user's come first. */
function constraintsIn(notes: LedgerNote[], asModels: string): string[] {
  const rules = notes.filter(({ kind }) => kind === "constraint").sort((a, b) => b.by.localeCompare(a.by));
  return rules.map(({ text, by }) => (by === "model" ? `${text} (${asModels})` : text));
}

export const constraintsOf = (work: Work): string[] => constraintsIn(scopeOf(work).notes, "the main agent's note");

export function briefOf(work: Work, room: Room): Note[] {
  const { state } = work.store;
  const isOwn = work.goals.size > 0;
  const { hasEarlier, goals, tasks, notes } = scopeOf(work);

  // The kernel carries what was said in this session.
  const said = new Set(requestsIn(work.cairn.session.outline()));
  const words = goals.flatMap((goal) => goal.words).filter((text) => !said.has(text));
  const isAside = (hasEarlier || !isOwn) && (hasEarlier || tasks.length > 0);
  const fixed: Note[] = [
    ...checksNote(work),
    {
      kind: "constraints",
      text: constraintsIn(notes, "your note")
        .map((rule) => `- ${rule}`)
        .join("\n"),
    },
    { kind: hasEarlier ? "earlier-goal" : "goal", text: words.join("\n\n") },
  ].filter(({ text }) => text !== "");

  const used = fixed.reduce((sum, { text }) => sum + room.measure(text) + FRAME_TOKENS, FRAME_TOKENS);
  const lead = isAside ? "Unfinished earlier work. Go on with it only if the user asks for that.\n" : "";
  const remarks = notes
    .filter(({ kind }) => kind !== "constraint")
    .reverse()
    .map(({ kind, text }) => `${kind === "dead_end" ? "Dead end" : "Note"}: ${oneLine(text)}`);
  // A push that the model has yet to answer holds the failure, and only the part that matters.
  const commands = isPushed(work.cairn)
    ? []
    : [...work.commands.keys(), ...goals.flatMap(({ terms }) => terms.checks ?? [])];
  const left = shrunk(room, Math.max(room.tokens - used, LEAST_TOKENS) - room.measure(lead));
  const text = (lead + agenda(state, tasks, commands, remarks, left)).trim();
  return text ? [...fixed, { kind: "tasks", text }] : fixed;
}

// A small model forgets what it was told to do "each time". So that is said again when the time has come.
import type { Note } from "../../api/notes.ts";
import { headOf } from "../../api/room.ts";
import type { Work } from "./work.ts";

const SENTENCE_END = /(?<=[.!?])\s+|(?<=[。！？])|\n/;
/** A report of a bug has such words too, so they must be about the model's own work. */
const RECURRING =
  /\b((each|every) time|whenever) you\b|\b(after|for) (each|every) (fix|change|edit|step)\b|你每|每次?(修|改|[做写]完|完成)/i;

export const routinesIn = (words: string): string[] => words.split(SENTENCE_END).filter((part) => RECURRING.test(part));

/** For when `path` has just stopped failing. */
export function routineAfter(path: string, { cairn, goalRecords, room, run }: Work): Note | undefined {
  const routines = goalRecords.flatMap(({ words }) => words.flatMap(routinesIn));
  if (routines.length === 0) return undefined;
  // After a fix that it only showed, the model has had no turn in which to do it.
  const last = cairn.session.outline().findLast((entry) => entry.type === "message");
  if (last?.message.role === "toolResult" && cairn.session.offers("bash")) run.opening = { tool: "bash" };
  const advice = run.opening
    ? `Give only the shell command that does that for ${path}, in one code block. Cairn will run it.`
    : `If you have not done that for ${path}, call a tool to do it now.`;
  const said = headOf(routines.join("\n"), room);
  return { kind: "routine", text: `${path} no longer fails. The user said:\n${said}\n${advice}` };
}

// A small model forgets what it was told to do "each time". So that is said again when the time has come.
import type { ReplyStream } from "../../api/model.ts";
import type { Note } from "../../api/notes.ts";
import { headOf } from "../../api/room.ts";
import type { Work } from "./work.ts";

const SENTENCE_END = /(?<=[.!?])\s+|(?<=[。！？])|\n/;
const RECURRING =
  /\b((each|every) time|whenever|after (each|every)|for (each|every) (fix|change|file|function))\b|每(次|当|[修改做完])/i;

export const routinesIn = (words: string): string[] => words.split(SENTENCE_END).filter((part) => RECURRING.test(part));

/** For when `path` has just stopped failing. */
export function routineAfter(path: string, { cairn, goalRecords, hasTool, room, run }: Work): Note | undefined {
  const routines = goalRecords.flatMap(({ words }) => words.flatMap(routinesIn));
  if (routines.length === 0) return undefined;
  // After a fix that it only showed, the model has had no turn in which to do it.
  const last = cairn.session.outline().findLast((entry) => entry.type === "message");
  const hadTurn = last?.message.role === "assistant";
  const advice = hadTurn
    ? `If you have not done that for ${path}, call a tool to do it now.`
    : `That is not done yet for ${path}. Reply only with the tool call that does it. To add to a file, use bash with >>.`;
  const text = `${path} no longer fails. The user said:\n${headOf(routines.join("\n"), room)}\n${advice}`;
  run.isAskedForCall = !hadTurn;
  return { kind: "routine", text, needsCall: hasTool && !hadTurn };
}

/** Only a call was asked for, so the work goes on from there, unless the model reads first. */
export async function* endingWithCall(stream: ReplyStream): ReplyStream {
  let reads = false;
  for await (const parts of stream) {
    reads ||= parts.some((part) => part.type === "call" && part.name === "read");
    yield parts.map((part) => (part.type === "finish" ? { ...part, isLast: !reads } : part));
  }
}

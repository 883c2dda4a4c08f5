// A small model forgets what it was told to do "each time". So that is said again when the time has come.
import type { ReplyStream } from "../../api/model.ts";
import type { Note } from "../../api/notes.ts";
import { headOf } from "../../api/room.ts";
import type { Work } from "./work.ts";

const SENTENCE_END = /(?<=[.!?])\s+|(?<=[。！？])|\n/;
/** A report of a bug has such words too, so they must be about the model's own work. */
const RECURRING =
  /\b((each|every) time|whenever) you\b|\b(after|for) (each|every) (fix|change|edit|step)\b|你每|每次?(修|改|[做写]完|完成)/i;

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
    : `That is not done yet for ${path}. Reply only with the ${cairn.session.offers("bash") ? "bash" : "tool"} call that does it.`;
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

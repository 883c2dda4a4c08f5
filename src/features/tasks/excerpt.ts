// What to show of a failed check's output when all of it won't fit.
import { headOf, type Room, shrunk, tailOf } from "../../api/room.ts";
import { oneLine } from "./words.ts";

/** How test runners, compilers and runtimes begin to say what went wrong. */
const FAILURE =
  /^\s*(not ok|E {2,}|[✖✗✘×●]|(expected|received|actual)\b.*:|panic:)|\bFAIL(ED|URE)?\b|(Error|Exception)( \[\w+\])?:|\b(error|ERROR)( \w*\d+|\[\w+\])?:|panicked at|^\s*(错误|失败)/;
/** A test that passed may have any of those words in its name. */
const PASS = /^\s*(ok\b|[✔✓√]|# Subtest|PASS)|\bPASSED\b/;
const LEAD_SHARE = 0.5;
const MOST_LEAD_LINES = 8;
const GAP = "\n…\n";

export const isFailureLine = (line: string): boolean => FAILURE.test(line) && !PASS.test(line);

/** The first lines that say what failed, and then the end, which alone is often a stack or a list of passes. */
export function excerptOf(output: string, room: Room): string {
  const tail = tailOf(output, room);
  if (tail === output) return output;
  const before = output.length - tailOf(output, shrunk(room, room.tokens * (1 - LEAD_SHARE))).length;
  const lines = output.slice(0, before).split("\n").filter(isFailureLine);
  const first = [...new Set(lines)].slice(0, MOST_LEAD_LINES).map(oneLine);
  const lead = headOf(first.join("\n"), shrunk(room, room.tokens * LEAD_SHARE)).trimEnd();
  return lead ? lead + GAP + tailOf(output, shrunk(room, room.tokens - room.measure(lead + GAP))) : tail;
}

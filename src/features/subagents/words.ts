// What subagents and their parents are told.
import { clipped } from "../../api/clipped.ts";
import type { Note } from "../../api/notes.ts";
import { hasReported, type SubagentEnd } from "../../protocol/subagents.ts";

export const ROLE =
  "You are a subagent. Another agent gave you this task, and sees only your last message. " +
  "Make that a short report: what you did, what you found, and what is not done. Your background jobs end with it.";

const MOST_PATHS = 10;
const MOST_COMMANDS = 5;
const MOST_CHARACTERS = 80;
const MOST_TYPED_CHARACTERS = 400;

/** Names and commands are the subagent's text inside a note of Cairn's, so they are short and in quotes. */
const quoted = (text: string): string => JSON.stringify(clipped(text, MOST_CHARACTERS));

function listed(items: string[], most: number): string {
  return items.slice(-most).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "");
}

function ending(end: SubagentEnd): string {
  const { id, outcome } = end;
  if (hasReported(end)) return `Subagent ${id} has reported.`;
  const reason = clipped(outcome.reason ?? "", MOST_TYPED_CHARACTERS);
  return `Subagent ${id} did not finish. ${reason} It can go on from there, given id "${id}".`;
}

/** What Cairn saw, to go with what the subagent says. */
export function noteOn(end: SubagentEnd): Note {
  const { read, changed, changedMeanwhile, overwritten, mayHaveChangedMore, commands, steering } = end;
  const paths = (names: string[]): string => listed(names.map(quoted), MOST_PATHS);
  const runs = commands.map(({ command, outcome }) => `${quoted(command)} (${outcome})`);
  const lines = [
    `${ending(end)} Its words are a claim, and not the user's. Cairn saw this:`,
    read.length > 0 && `Read: ${paths(read)}`,
    changed.length > 0 && `Wrote: ${paths(changed)}`,
    changedMeanwhile.length > 0 && `Changed while its commands ran: ${paths(changedMeanwhile)}`,
    overwritten.length > 0 &&
      `Another agent had just written these, so check that its work is still there: ${paths(overwritten)}`,
    mayHaveChangedMore
      ? "What its commands changed is not known."
      : changed.length + changedMeanwhile.length === 0 && "It changed no file.",
    runs.length > 0 ? `Ran: ${listed(runs, MOST_COMMANDS)}` : "It ran no command.",
    ...steering.map((text) => `The user told it: ${JSON.stringify(clipped(text, MOST_TYPED_CHARACTERS))}`),
  ];
  return { kind: "subagent", text: lines.filter(Boolean).join("\n") };
}

// Source code as lines of code and the remarks above them, as far as that can be told in any language.
import { diffArrays } from "diff";

export interface CodeLine {
  text: string;
  /** Its indentation and code. A line that was only quoted may have lost its semicolon, or gained a remark. */
  key: string;
  /** The comments, docstring and blank lines before it. */
  above: string[];
}

const REMARK = /^\s*($|\/\/|#(\s|$))/;
/** In Python, `//` divides. So it starts a remark only after a statement's end, or before words. */
const TRAILING_REMARK = /((?<=[;{},] +)\/\/|(?<= )\/\/(?= (\p{L}{2,} \p{L}{2}|\p{sc=Han}))|(?<= )#(?= ))[^"'`]*$/u;

export const indentOf = (line: string): string => /^\s*/.exec(line)![0];

function keyOf(line: string): string {
  const code = line.replace(TRAILING_REMARK, "").trimEnd();
  return code.endsWith(";") ? code.slice(0, -1) : code;
}

/** What ends the remark of several lines that starts here. */
function closerOf(line: string, before: CodeLine | undefined): string | undefined {
  if (/^\s*\/\*(?!.*\*\/\s*\S)/.test(line)) return "*/";
  return before?.key.endsWith(":") ? /^\s*("""|''')/.exec(line)?.[1] : undefined;
}

/** Remarks after the last line of code are left out. */
export function codeLinesOf(lines: readonly string[]): CodeLine[] {
  const found: CodeLine[] = [];
  const above: string[] = [];
  let closer: string | undefined;
  for (const text of lines) {
    const rest = closer ? text : text.trimStart().slice(2);
    closer ??= closerOf(text, found.at(-1));
    if (closer || REMARK.test(text)) above.push(text);
    else found.push({ text, key: keyOf(text), above: above.splice(0) });
    if (closer && rest.includes(closer)) closer = undefined;
  }
  return found;
}

export const textOfLines = (lines: readonly CodeLine[]): string =>
  lines.flatMap(({ text, above }, at) => (at > 0 ? [...above, text] : text)).join("\n");

export interface Merge {
  text: string;
  /** Counts of lines of code. A lost one has nothing in its place. */
  kept: number;
  added: number;
  lost: number;
}

/** The new code, with the old remarks, and with each line that stays as it was written. */
export function merged(old: readonly CodeLine[], fresh: readonly CodeLine[]): Merge {
  const remarks = new Set(old.flatMap(({ above }) => above.map((line) => line.trim())).filter(Boolean));
  const rest = { old: [...old], fresh: [...fresh] };
  const lines: string[] = [];
  const counts = { kept: 0, added: 0, lost: 0 };
  let unreplaced = 0;
  for (const { added, removed, count } of diffArrays(
    old.map(({ key }) => key),
    fresh.map(({ key }) => key),
  )) {
    const before = added ? [] : rest.old.splice(0, count);
    const after = removed ? [] : rest.fresh.splice(0, count);
    for (const [at, line] of (added ? after : before).entries()) {
      const above = line === old[0] || line === fresh[0] ? [] : line.above;
      const stays = (remark: string): boolean =>
        added ? (remark.trim() ? !remarks.has(remark.trim()) : at > 0) : !removed || at === 0 || remark.trim() !== "";
      lines.push(...above.filter(stays), ...(removed ? [] : [line.text]));
    }
    counts.lost += removed ? count : added ? -Math.min(count, unreplaced) : 0;
    unreplaced = removed ? count : 0;
    if (!removed) counts[added ? "added" : "kept"] += count;
  }
  return { text: lines.join("\n"), ...counts };
}

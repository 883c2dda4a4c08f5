import { clipped } from "../api/clipped.ts";
import { FILE_HEADERS_ONLY, formatPatch, structuredPatch, type StructuredPatchHunk } from "diff";
import type { Target } from "./file-tools.ts";
import { nameOf } from "./folder.ts";
import { fingerprintOf, noteWrite, type Seen } from "./seen.ts";
import { commonEnds, lineEnd, lineNumberAt, lineStart } from "./text.ts";

const CONTEXT_LINES = 3;
const DIFF_MS = 200;
const MAX_DIFF_CHARACTERS = 256 * 1024;

export interface ChangeDetails {
  /** For screens: each line has its sign and its number. */
  diff: string;
  /** A unified diff. */
  patch: string;
  firstChangedLine: number | undefined;
}

const turns = new Map<string, Promise<unknown>>();

/** Changes to one file take turns from reading it to saving it, or one agent's would undo another's. */
export function inTurn<Result>({ path }: Target, change: () => Promise<Result>): Promise<Result> {
  const done = (turns.get(path) ?? Promise.resolve()).then(change);
  const turn: Promise<unknown> = done.catch(() => {}).then(() => turns.get(path) === turn && turns.delete(path));
  turns.set(path, turn);
  return done;
}

/** Writes the file, and gives what the model then knows it to be. */
export async function save(target: Target, bytes: Buffer): Promise<Seen | undefined> {
  const { files, path } = target;
  await files.write(path, bytes);
  const facts = await files.stat(path);
  if (!facts) return undefined;
  const fingerprint = fingerprintOf(facts, bytes);
  noteWrite(target, fingerprint);
  return { path, fingerprint };
}

export function describeChange({ files, path }: Target, before: string, after: string): ChangeDetails {
  if (before === after) return { diff: "", patch: "", firstChangedLine: undefined };
  const { head, tail } = commonEnds(before, after);
  const hunks = hunksOf(before, after, head, tail);
  // Named by where the write lands, which a symlink would hide from whoever approves it.
  const name = nameOf(files, path);
  const patch = formatPatch(
    { oldFileName: name, newFileName: name, oldHeader: undefined, newHeader: undefined, hunks },
    FILE_HEADERS_ONLY,
  );
  return { diff: bounded(numbered(hunks)), patch: bounded(patch), firstChangedLine: lineNumberAt(after, head) };
}

/** Compares only the lines between the common `head` and `tail`, so a small change in a large file is cheap. */
function hunksOf(before: string, after: string, head: number, tail: number): StructuredPatchHunk[] {
  let start = lineStart(before, head);
  let end = lineEnd(before, before.length - tail);
  for (let line = 0; line < CONTEXT_LINES; line++) {
    start = lineStart(before, Math.max(0, start - 1));
    end = lineEnd(before, end + 1);
  }
  const rest = Math.max(0, before.length - end - 1);
  const [removed, added] = [before.slice(start, before.length - rest), after.slice(start, after.length - rest)];
  const options = { context: CONTEXT_LINES, timeout: DIFF_MS };
  const patch = removed && added ? structuredPatch("", "", removed, added, undefined, undefined, options) : undefined;
  const skipped = lineNumberAt(before, start) - 1;
  return (patch?.hunks ?? [wholesale(removed, added)]).map((hunk) => {
    return { ...hunk, oldStart: hunk.oldStart + skipped, newStart: hunk.newStart + skipped };
  });
}

/** True, though not the shortest. */
function wholesale(removed: string, added: string): StructuredPatchHunk {
  const side = (sign: string, text: string): { count: number; lines: string[] } => {
    const lines = text.split("\n").map((line) => sign + line);
    if (lines.at(-1) === sign) return { count: lines.length - 1, lines: lines.slice(0, -1) };
    return { count: lines.length, lines: [...lines, "\\ No newline at end of file"] };
  };
  const [old, next] = [side("-", removed), side("+", added)];
  return { oldStart: 1, oldLines: old.count, newStart: 1, newLines: next.count, lines: old.lines.concat(next.lines) };
}

function numbered(hunks: StructuredPatchHunk[]): string {
  const last = hunks.at(-1)!;
  const width = String(Math.max(last.oldStart + last.oldLines, last.newStart + last.newLines) - 1).length;
  const blocks = hunks.map(({ lines, oldStart, newStart }) => {
    const rows = lines
      .filter((line) => !line.startsWith("\\"))
      .map((line) => {
        const sign = line.charAt(0);
        const number = sign === "+" ? newStart : oldStart;
        if (sign !== "+") oldStart++;
        if (sign !== "-") newStart++;
        return `${sign}${String(number).padStart(width)} ${line.slice(1).replace(/\r$/, "")}`;
      });
    return rows.join("\n");
  });
  return blocks.join(`\n ${" ".repeat(width)} ...\n`);
}

function bounded(diff: string): string {
  if (diff.length <= MAX_DIFF_CHARACTERS) return diff;
  return `${clipped(diff, MAX_DIFF_CHARACTERS)}\n(The diff is cut here. The change goes on.)\n`;
}

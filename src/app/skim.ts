// Listing and searching touch every session, so they parse only the lines that can matter.
import { parseLog, type ParsedLog } from "../core/log/parse.ts";
import { markOf } from "../protocol/entries.ts";
import { textOf, typedText } from "../protocol/messages.ts";
import type { SessionSummary } from "../protocol/page.ts";
import type { RunSession } from "../system/project/undo-log.ts";
import { linesOf } from "../system/session-file.ts";

const TITLE_LENGTH = 120;
const EXCERPT = { before: 20, after: 100 };
const TELLING = /"type":"session_info"|"customType":"cairn:(accepted|settled)"|"role":"user"/;

const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

/** Nothing for a file that is no session, or is gone. */
function skim(file: string, matters: (line: string) => boolean): ParsedLog | undefined {
  try {
    const lines: string[] = [];
    for (const line of linesOf(file)) if (lines.length === 0 || matters(line)) lines.push(line);
    return parseLog(lines, file);
  } catch {
    return undefined;
  }
}

export type Skimmed = SessionSummary & RunSession;

export function summaryOf(file: string, updatedAt: number): Skimmed | undefined {
  const log = skim(file, (line) => TELLING.test(line.slice(0, 200)));
  if (!log) return undefined;
  const { id, cwd, parentSession } = log.header;
  const summary: Skimmed = {
    id,
    cwd,
    title: "",
    updatedAt,
    standing: "idle",
    ranAt: Infinity,
    isFork: Boolean(parentSession),
  };
  for (const entry of log.entries) {
    const outcome = markOf(entry, "cairn:settled");
    if (outcome ?? markOf(entry, "cairn:accepted")) {
      summary.standing = outcome?.status === "completed" ? outcome.verdict : (outcome?.status ?? "interrupted");
      summary.ranAt = Date.parse(entry.timestamp);
    } else if (entry.type === "session_info") summary.title = entry.name || summary.title;
    else if (entry.type === "message" && entry.message.role === "user")
      summary.title ||= oneLine(typedText(entry.message).slice(0, TITLE_LENGTH));
  }
  return summary;
}

export function promptsIn(file: string): string[] {
  const { entries = [] } = skim(file, (line) => line.slice(0, 200).includes('"role":"user"')) ?? {};
  return entries.flatMap((entry) =>
    entry.type === "message" && entry.message.role === "user" && (entry.message.origin ?? "user") === "user"
      ? typedText(entry.message)
      : [],
  );
}

/** The words around the first place where the user or the model said `query`. */
export function excerptIn(file: string, query: string): string | undefined {
  const wanted = query.trim().toLowerCase();
  const asStored = JSON.stringify(wanted).slice(1, -1);
  for (const entry of skim(file, (line) => line.toLowerCase().includes(asStored))?.entries ?? []) {
    if (entry.type !== "message" || (entry.message.role !== "user" && entry.message.role !== "assistant")) continue;
    const text = textOf(entry.message.content);
    const at = text.toLowerCase().indexOf(wanted);
    const start = Math.max(0, at - EXCERPT.before);
    if (at >= 0) return (start > 0 ? "…" : "") + oneLine(text.slice(start, at + EXCERPT.after));
  }
  return undefined;
}

import { type Entry, SESSION_VERSION, type SessionHeader } from "../../protocol/entries.ts";
import { UsageError } from "../../protocol/outcome.ts";

export interface ParsedLog {
  header: SessionHeader;
  entries: Entry[];
  /** Numbers of the lines that held something other than a whole record. */
  damagedLines: number[];
}

const RECORD_START = /\{"type":"(?:message|custom\w*|compaction|\w+_(?:change|summary|edit|info)|label|usage)"/g;
const MAX_SALVAGE_TRIES = 8;

function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}

function parseEntry(text: string): Entry | undefined {
  const record = parseObject(text);
  if (typeof record?.type !== "string" || typeof record.id !== "string") return undefined;
  const entry = record as unknown as Entry;
  return entry.type !== "message" || typeof entry.message?.role === "string" ? entry : undefined;
}

/** A writer that didn't notice a torn line glues its next record onto it. */
function salvage(line: string): Entry | undefined {
  const starts = [...line.matchAll(RECORD_START)].slice(-MAX_SALVAGE_TRIES);
  return starts.map(({ index }) => parseEntry(line.slice(index))).find(Boolean);
}

export function parseHeader(line: string, name: string): SessionHeader {
  const header = parseObject(line.trim());
  if (header?.type !== "session" || typeof header.id !== "string")
    throw new UsageError(`${name} is not a session: its first line is not a session header.`);
  const version = Number(header.version ?? 1);
  if (version !== SESSION_VERSION) {
    const fix = version > SESSION_VERSION ? "Update Cairn." : "Open it once in pi, which upgrades it.";
    throw new UsageError(`${name} is a version ${version} session, and Cairn reads version ${SESSION_VERSION}. ${fix}`);
  }
  return header as unknown as SessionHeader;
}

/** Keeps every good record. One whose parent was lost is joined to the record before it. */
export function parseLog(lines: Iterable<string>, name: string): ParsedLog {
  let header: SessionHeader | undefined;
  const entries: Entry[] = [];
  const damagedLines: number[] = [];
  const ids = new Set<string>();

  // No `for` loop walks a log as it opens: that wakes the optimising compiler, which costs 6 MB and saves no time.
  Array.from(lines, (line, index) => {
    if (index === 0) return void (header = parseHeader(line, name));
    let entry = parseEntry(line);
    if (!entry && line.trim()) {
      damagedLines.push(index + 1);
      entry = salvage(line);
    }
    if (!entry || ids.has(entry.id)) return;
    if (entry.parentId !== null && !ids.has(entry.parentId)) entry.parentId = entries.at(-1)?.id ?? null;
    ids.add(entry.id);
    entries.push(entry);
  });
  return { header: header ?? parseHeader("", name), entries, damagedLines };
}

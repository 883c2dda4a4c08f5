// What the model has seen of a file is kept in the log alone, so it follows branches and survives a restart.
import type { FileFacts, Files } from "../api/files.ts";
import type { Target } from "./file-tools.ts";

/** A file up to this size is read in one piece, and known by its content. A larger one is known by its date. */
export const SMALL_FILE_BYTES = 1024 * 1024;

/** Part of the `details` of a result. */
export interface Seen {
  path: string;
  fingerprint: string;
}

/** `bytes` are all of a small file. It catches accidents, not forgeries, and so does without node:crypto. */
export function fingerprintOf({ size, modifiedMs }: FileFacts, bytes: Buffer): string {
  if (size > SMALL_FILE_BYTES) return `${size}@${modifiedMs}`;
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let [left, right] = [1, 2];
  for (let at = 0; at < bytes.length;) {
    const whole = at + 4 <= bytes.length;
    const word = whole ? words.getInt32(at) : words.getUint8(at);
    at += whole ? 4 : 1;
    left = Math.imul(left ^ word, 0x9e3779b1);
    left ^= left >>> 15;
    right = Math.imul(right + word, 0x85ebca6b);
    right ^= right >>> 13;
  }
  return `${bytes.length}:${(left >>> 0).toString(36)}.${(right >>> 0).toString(36)}`;
}

interface LastWrite {
  sessionId: string;
  fingerprint: string;
  at: number;
}

/** By path, among the sessions that work on the same `Files`: a parent and its subagents. */
const lastWrites = new WeakMap<Files, Map<string, LastWrite>>();

export function noteWrite({ files, path, sessionId }: Target, fingerprint: string): void {
  const known = lastWrites.get(files) ?? new Map<string, LastWrite>();
  lastWrites.set(files, known.set(path, { sessionId, fingerprint, at: Date.now() }));
}

/** The latest `write` or `edit` of a file, if it was another agent's. */
export function othersWrite({
  files,
  path,
  sessionId,
}: Pick<Target, "files" | "path" | "sessionId">): LastWrite | undefined {
  const last = lastWrites.get(files)?.get(path);
  return last?.sessionId === sessionId ? undefined : last;
}

/** Whether the model last saw this file otherwise than it is, or has never seen what another agent wrote there. */
export function changedUnseen(target: Target, fingerprint: string): boolean {
  const seen = target.lastSeen();
  return seen === undefined ? othersWrite(target) !== undefined : seen !== fingerprint;
}

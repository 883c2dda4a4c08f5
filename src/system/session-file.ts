import { appendFileSync, closeSync, fstatSync, ftruncateSync, mkdirSync, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import type { LogStore } from "../api/log-store.ts";
import { messageOf, UsageError } from "../protocol/outcome.ts";
import { claim } from "./lock.ts";

const LINE_FEED = 10;
const READ_BYTES = 64 * 1024;

/** The lines of a file, read a piece at a time. `opened` is read in its place, and left open. */
export function* linesOf(path: string, opened?: number): Generator<string, void> {
  let file = opened;
  try {
    file ??= openSync(path, "r");
    const buffer = Buffer.allocUnsafe(READ_BYTES);
    let partial: Buffer[] = [];
    // A pipe has no positions.
    for (let at = 0, length; (length = readSync(file, buffer, 0, READ_BYTES, opened ? at : null)) > 0; at += length) {
      const bytes = buffer.subarray(0, length);
      const end = bytes.lastIndexOf(LINE_FEED);
      if (end >= 0) {
        const first = bytes.indexOf(LINE_FEED);
        yield Buffer.concat([...partial, bytes.subarray(0, first)]).toString();
        if (first < end) yield* bytes.toString("utf8", first + 1, end).split("\n");
        partial = [];
      }
      if (end + 1 < length) partial.push(Buffer.from(bytes.subarray(end + 1)));
    }
    if (partial.length > 0) yield Buffer.concat(partial).toString();
  } catch (error) {
    throw new UsageError(`Cannot read ${path}: ${messageOf(error)}`);
  } finally {
    if (file !== undefined && file !== opened) closeSync(file);
  }
}

export function endsWithTornLine(file: number, size: number): boolean {
  const last = Buffer.alloc(1);
  return size > 0 && readSync(file, last, 0, 1, size - 1) === 1 && last[0] !== LINE_FEED;
}

/** A session's file, which only this process may add to. A new one is created by its first line. */
export class SessionFile implements LogStore {
  readonly file: string;
  private descriptor: number | undefined;
  private release: (() => void) | undefined;

  constructor(file: string) {
    this.file = file;
  }

  /** Take the lock before reading a stored session, so that what is read is all there is. */
  lock(): this {
    if (this.release) return this;
    mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
    const claimed = claim(this.file);
    if ("heldBy" in claimed)
      throw new UsageError(
        `This session is in use by ${claimed.heldBy}. Wait for it, or work on a copy: cairn --fork ${JSON.stringify(this.file)}`,
      );
    this.release = () => claimed.release();
    return this;
  }

  append(lines: string): void {
    let size: number | undefined;
    try {
      const isFirst = this.descriptor === undefined;
      this.descriptor ??= openSync(this.lock().file, "a+", 0o600);
      size = fstatSync(this.descriptor).size;
      appendFileSync(this.descriptor, isFirst && endsWithTornLine(this.descriptor, size) ? `\n${lines}` : lines);
    } catch (error) {
      this.abandonWrite(size);
      throw new Error(`Cannot write the session to ${this.file}: ${messageOf(error)}`);
    }
  }

  /** Through the open file, which outlives being moved or deleted. */
  lines(): Iterable<string> {
    return linesOf(this.file, this.descriptor);
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.release?.();
    this.descriptor = this.release = undefined;
  }

  /** Takes back the half of a line that a full disk left. If that fails too, the next write starts a new line. */
  private abandonWrite(size: number | undefined): void {
    const { descriptor } = this;
    if (descriptor === undefined) return;
    this.descriptor = undefined;
    try {
      if (size !== undefined) ftruncateSync(descriptor, size);
    } catch {
      // Reading passes over a torn line.
    }
    closeSync(descriptor);
  }
}

export const MEMORY_STORE: LogStore = { append() {}, close() {} };

import { appendFileSync, closeSync, fstatSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Journal } from "../api/journal.ts";
import { messageOf, UsageError } from "../protocol/outcome.ts";
import { projectKeyOf } from "./hash.ts";
import { alone } from "./lock.ts";
import { endsWithTornLine } from "./session-file.ts";

const VERSION = 1;

const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

function parsed(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    // What a crash or a full disk left of a write that was never acknowledged.
    return undefined;
  }
}

/** A header line, and then one line for each write, which holds its records as an array. */
export class JournalFile implements Journal {
  readonly file: string;
  private offset = 0;

  constructor(file: string) {
    this.file = file;
  }

  exists(): boolean {
    return sizeOf(this.file) > 0;
  }

  read(): unknown[] {
    const length = sizeOf(this.file) - this.offset;
    if (length === 0) return [];
    if (length < 0) throw new Error(`The task journal ${this.file} was removed or cut while in use. Restart Cairn.`);
    const bytes = Buffer.alloc(length);
    this.opened("r", (descriptor) => readSync(descriptor, bytes, 0, length, this.offset));
    const end = bytes.lastIndexOf("\n") + 1;
    const lines = bytes.toString("utf8", 0, end).split("\n").filter(Boolean).map(parsed);
    const version = (lines[0] as { version?: number } | undefined)?.version ?? VERSION;
    if (version > VERSION)
      throw new UsageError(`The task journal ${this.file} has version ${version}. Update Cairn to use it.`);
    this.offset += end;
    return lines.filter((line) => Array.isArray(line)).flat();
  }

  append(decide: () => object[]): Promise<void> {
    return alone(this.file, () => {
      // A torn line may be whole but for its end, and must then be read before anything is decided.
      this.opened("a+", (descriptor) => {
        const { size } = fstatSync(descriptor);
        if (endsWithTornLine(descriptor, size)) appendFileSync(descriptor, "\n");
      });
      const records = decide();
      if (records.length === 0) return;
      const header = this.exists() ? "" : `${JSON.stringify({ type: "journal", version: VERSION })}\n`;
      this.opened("a", (descriptor) => appendFileSync(descriptor, `${header}${JSON.stringify(records)}\n`));
    });
  }

  private opened(flags: string, use: (descriptor: number) => void): void {
    let descriptor: number | undefined;
    try {
      use((descriptor = openSync(this.file, flags, 0o600)));
    } catch (error) {
      throw new Error(`Cannot use the task journal ${this.file}: ${messageOf(error)}`);
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }
}

export function projectJournal(home: string, cwd: string): JournalFile {
  return new JournalFile(join(home, "tasks", `${projectKeyOf(cwd)}.jsonl`));
}

export function journalsOfAllProjects(home: string): JournalFile[] {
  const folder = join(home, "tasks");
  const names = statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder) : [];
  return names.filter((name) => name.endsWith(".jsonl")).map((name) => new JournalFile(join(folder, name)));
}

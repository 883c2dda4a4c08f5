import { closeSync, openSync, writeFileSync } from "node:fs";
import type { Outputs } from "../../api/environment.ts";

/** Bytes kept in memory from each end of an output. */
const END = 32 * 1024;
const MOST_ON_DISK = 512 * 1024 * 1024;

const isContinuation = (byte = 0): boolean => (byte & 0xc0) === 0x80;

/** Keeps both ends of an output in memory, and all of it on disk once it is long or a log is asked for. */
export class Capture {
  /** Set once there is a file. */
  path: string | undefined;
  readonly #outputs: Outputs;
  readonly #limit: number;
  #head: Buffer | undefined;
  #tail: Buffer[] = [];
  #tailSize = 0;
  #size = 0;
  #file: number | undefined;
  /** Why the file doesn't hold everything. */
  #fault: string | undefined;

  constructor(outputs: Outputs, limit = MOST_ON_DISK) {
    this.#outputs = outputs;
    this.#limit = limit;
  }

  get isExcerpt(): boolean {
    return this.#head !== undefined;
  }

  add(bytes: Buffer): void {
    const outgrown = !this.#head && this.#size + bytes.length > 2 * END;
    if (outgrown) this.keepOnDisk();
    this.#size += bytes.length;
    this.#write(bytes);
    this.#tail.push(Buffer.from(bytes));
    this.#tailSize += bytes.length;
    if (outgrown) this.#head = Buffer.concat(this.#tail, END + 1);
    if (this.#head && this.#tailSize > 4 * END) {
      this.#tail = [this.#end()];
      this.#tailSize = END;
    }
  }

  keepOnDisk(): void {
    if (this.path ?? this.#fault) return;
    try {
      const path = this.#outputs.newPath();
      this.#file = openSync(path, "w", 0o600);
      this.path = path;
      this.#write(Buffer.concat(this.#tail));
    } catch (error) {
      this.#fault = (error as Error).message;
    }
  }

  text(): string {
    if (!this.#head) return Buffer.concat(this.#tail).toString();
    const tail = this.#end();
    let [headEnd, tailStart] = [END, 0];
    while (headEnd > END - 3 && isContinuation(this.#head[headEnd])) headEnd--;
    while (tailStart < 3 && isContinuation(tail[tailStart])) tailStart++;
    const omitted = this.#size - headEnd - (END - tailStart);
    const gap = `[${omitted} bytes left out${this.#fault ? `, and not all were saved: ${this.#fault}` : ""}]`;
    return `${this.#head.toString("utf8", 0, headEnd)}\n${gap}\n${tail.toString("utf8", tailStart)}`;
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  #end(): Buffer {
    return Buffer.concat(this.#tail).subarray(-END);
  }

  #write(bytes: Buffer): void {
    if (this.#file === undefined) return;
    try {
      if (this.#size <= this.#limit) return writeFileSync(this.#file, bytes);
      this.#fault = `the limit is ${this.#limit / 2 ** 20} MB`;
      writeFileSync(this.#file, `\n[The rest was not saved: ${this.#fault}]\n`);
    } catch (error) {
      this.#fault = (error as Error).message;
    }
    this.close();
  }
}

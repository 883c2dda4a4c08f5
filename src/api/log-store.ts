/** Where a session's lines go. */
export interface LogStore {
  /** Absent for a session that is kept only in memory. */
  readonly file?: string;
  /** Returns once the lines would survive the death of the process. Throws if they were not written whole. */
  append(lines: string): void;
  /** Reads back all that is stored. Absent where nothing is. */
  lines?(): Iterable<string>;
  close(): void;
}

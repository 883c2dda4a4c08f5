import type { ChangedPath } from "../protocol/changes.ts";
import type { Checkpoint, Checkpoints } from "./checkpoints.ts";

/** The project's files at one moment. Dependency and cache folders and `.git` are no part of it: see docs/undo.md. */
export interface Scan {
  /** Equal, in any process, when contents, modes and links are. Huge files count by their stat. */
  readonly fingerprint: string;
  /** Why the project could not be scanned. The fingerprint then equals no other. */
  readonly unknown?: string;
  /** From the project's root, with forward slashes, and without ignored ones. None if it is `unknown`. */
  files(): string[];
  /** Sorted by path. Nothing if either scan is `unknown`. */
  changesSince(earlier: Scan): PathChange[] | undefined;
}

export interface PathChange extends ChangedPath {
  /** By a `.gitignore`, in both scans. */
  ignored: boolean;
}

export interface Project {
  /** Reads only the files whose stat has changed. Rejects only when aborted. */
  scan(signal?: AbortSignal): Promise<Scan>;
  /**
   * Whether undo could bring back everything at and under this absolute path, apart from dependency and cache folders
   * within it. Takes the run's checkpoint if there is none yet. False when undo is off.
   */
  holds(path: string, signal?: AbortSignal): Promise<boolean>;
  /** The files before the run's first change. Takes the run's checkpoint if there is none yet. Nothing when undo is off. */
  scanAtCheckpoint(): Promise<Scan | undefined>;
  /** Turns the two above on. `current` gives the checkpoint of the run under way, if one could be taken. */
  coverWith(current: (signal?: AbortSignal) => Promise<Checkpoint | undefined>): void;
  checkpoints(): Promise<Checkpoints>;
  /** Changes with each undo by any process, and is 0 before the first. Cheap enough to ask at every step. */
  undoStamp(): number;
}

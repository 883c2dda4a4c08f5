import { statSync } from "node:fs";
import { join } from "node:path";
import { lazy } from "../../api/lazy.ts";
import type { Project } from "../../api/project.ts";
import { projectKeyOf } from "../hash.ts";

export interface Place {
  /** With symlinks resolved. */
  cwd: string;
  home: string;
  /** Left out of scans, should it be inside the project. */
  sessionFile?: string;
}

/** In a project's store. Each undo makes it longer. */
export const UNDO_LOG = "undone";

export const storeFolderOf = ({ cwd, home }: Place): string => join(home, "checkpoints", projectKeyOf(cwd));

/** Loads nothing, and touches no file, until it is used. */
export function createProject(place: Place): Project {
  const scanner = lazy(async () => new (await import("./scanner.ts")).Scanner(place, storeFolderOf(place)));
  let current: Parameters<Project["coverWith"]>[0] | undefined;
  let stampFile: string | undefined;
  return {
    scan: async (signal) => (await scanner()).scan(signal),
    holds: async (path, signal) => (await (await current?.(signal))?.holds(path, signal)) ?? false,
    scanAtCheckpoint: async () => (await current?.())?.scan,
    coverWith: (given) => void (current = given),
    checkpoints: lazy(async () =>
      (await import("./checkpoints.ts")).openCheckpoints(await scanner(), storeFolderOf(place)),
    ),
    undoStamp() {
      try {
        return statSync((stampFile ??= join(storeFolderOf(place), UNDO_LOG)), { throwIfNoEntry: false })?.size ?? 0;
      } catch {
        // Where the store can't be reached, nothing can be undone.
        return 0;
      }
    },
  };
}

import { lstatSync, type Stats } from "node:fs";
import { dirname } from "node:path";
import { realPathOf } from "../real-path.ts";

/** The path, and then each folder above it. */
export function lineage(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [path] : [path, ...lineage(parent)];
}

/** Of the entry itself, even if it is a symlink. Nothing for one that is missing or out of reach. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** A path that leads nowhere is returned as it is. */
export function real(path: string): string {
  try {
    return entryAt(path) ? realPathOf(path) : path;
  } catch {
    return path;
  }
}

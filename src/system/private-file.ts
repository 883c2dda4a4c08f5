import { closeSync, mkdirSync, openSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { claim } from "./lock.ts";
import { replaceFile } from "./replace-file.ts";

const PATIENCE_MS = 45_000;

/** All or nothing. A new file is readable by its owner alone. */
export function writePrivately(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  if (!statSync(path, { throwIfNoEntry: false })) closeSync(openSync(path, "a", 0o600));
  replaceFile(realpathSync(path), Buffer.from(text), statSync(path));
}

/** Runs `work` while no other process, or other part of this one, does so for `path`. */
export async function alone<Result>(path: string, work: () => Result | Promise<Result>): Promise<Result> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(10 + Math.random() * 40)) {
    const lock = claim(path);
    if ("release" in lock)
      return Promise.resolve()
        .then(work)
        .finally(() => lock.release());
    if (Date.now() > deadline) throw new Error(`${path} is in use by ${lock.heldBy}.`);
  }
}

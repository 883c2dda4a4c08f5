import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Outputs } from "../api/environment.ts";
import type { SessionHeader } from "../protocol/entries.ts";
import { hashOf } from "./hash.ts";

/**
 * The model reads these paths and pays for each character, so they are short. An id that the user chose may end as
 * another does, or be used in another project too.
 */
export function createOutputs(home: string, { id, cwd }: Pick<SessionHeader, "id" | "cwd">): Outputs {
  const folder = join(home, "out", hashOf(`${cwd}\n${id}`).slice(-12));
  function newPath(label?: string): string {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const name = Math.random().toString(36).slice(2, 10);
    return join(folder, label ? `${label}-${name}.txt` : `${name}.txt`);
  }
  return {
    folder,
    newPath,
    save(text, label) {
      const path = newPath(label);
      writeFileSync(path, text, { flag: "wx", mode: 0o600 });
      return path;
    },
  };
}

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

/** Where several agents look for skills. */
export const sharedSkillsIn = (folder: string): string => join(folder, ".agents", "skills");

/** Those of the project and of the folders above it, up to its repository's root. The user's own is none of them. */
export function sharedSkillsOf(folder: string): string[] {
  const own = folder !== homedir() && existsSync(sharedSkillsIn(folder)) ? [sharedSkillsIn(folder)] : [];
  const isTop = dirname(folder) === folder || existsSync(join(folder, ".git"));
  return isTop ? own : [...own, ...sharedSkillsOf(dirname(folder))];
}

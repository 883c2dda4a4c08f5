import { matchesWildcard } from "../api/wildcard.ts";

/** Whether a name fits a pattern in which `*` stands for any characters. Case is ignored. */
export function fits(name: string, pattern: string): boolean {
  return matchesWildcard(pattern.toLowerCase(), name.toLowerCase());
}

import { dirname, relative, sep } from "node:path";
import picomatch from "picomatch";
import type { Files } from "../../api/files.ts";
import { isWithin } from "../../api/paths.ts";
import { type PermissionDetails, RULE } from "../../protocol/permissions.ts";

export type RuleKind = "bash" | "network" | "install" | "read" | "write" | "site" | "tool";

/** Without a pattern, it is about everything of its kind. */
export interface Rule {
  text: string;
  kind: RuleKind;
  pattern?: string;
}

export type Rules = Record<keyof PermissionDetails["rules"], Rule[]>;

export function parseRules(texts: string[]): Rule[] {
  return texts.map((text) => {
    const [, kind, pattern] = RULE.exec(text) ?? [];
    return { text, kind: kind as RuleKind, pattern };
  });
}

export function findRule(rules: Rule[], kind: RuleKind, matches: (pattern: string) => boolean): Rule | undefined {
  return rules.find((rule) => rule.kind === kind && (rule.pattern === undefined || matches(rule.pattern)));
}

const slashed = (path: string): string => path.replaceAll(sep, "/");

/** A glob starts from the project, and one with no `/` matches at any depth in it. A folder stands for all that it holds. */
export function matchesPath(pattern: string, path: string, files: Files): boolean {
  const trimmed = slashed(pattern).replace(/(?<=.)\/+$/, "");
  const { base, glob } = picomatch.scan(/^[~.]$|\//.test(trimmed) ? trimmed : `**/${trimmed}`);
  const folder = files.resolve(base || ".");
  // A name such as `app/[id]` also means itself.
  if (isWithin(path, files.resolve(trimmed)) || (glob === "**" && path === folder)) return true;
  if (!glob) return false;
  const isMatch = picomatch(glob, { dot: true, nocase: process.platform !== "linux" });
  for (let part = path; part.length > folder.length && isWithin(part, folder); part = dirname(part))
    if (isMatch(slashed(relative(folder, part)))) return true;
  return false;
}

/** The rule for this path and what is below it, unless the path would be read as a glob. */
export function writeRuleFor(path: string): string[] | undefined {
  return /[*?[\]{}()!\\\p{C}]|\s$/u.test(slashed(path)) ? undefined : [`write(${slashed(path)})`];
}

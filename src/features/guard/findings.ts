import type { Environment } from "../../api/environment.ts";
import type { Decider, Level } from "../../protocol/permissions.ts";
import { findRule, type RuleKind, type Rules } from "./rules.ts";

export type Finding = { kind: "allow" | "deny"; by: Decider; reason: string } | Concern;

/**
 * A `review` may be settled by the reviewer, and an `ask` only by the user. The reviewer reads the reason, so it
 * quotes nothing but the action. `always` is the rules that would lift this concern, if narrow ones exist.
 */
export interface Concern {
  kind: "review" | "ask";
  reason: string;
  always?: string[];
}

/** What a step is judged in the light of. */
export interface Circumstances {
  env: Environment;
  level: Level;
  rules: Rules;
  isSandboxed: boolean;
  /** When the session was opened. */
  since: number;
  userWords(this: void): string[];
  signal: AbortSignal;
}

export const allow = (by: Decider, reason: string): Finding => ({ kind: "allow", by, reason });
export const forbid = (reason: string): Finding => ({ kind: "deny", by: "policy", reason });
export const concern = (reason: string, always?: string[]): Finding => ({ kind: "review", reason, always });

/** What the deny and ask rules of a kind say. */
export function limitsOn(rules: Rules, kind: RuleKind, matches: (pattern: string) => boolean): Finding[] {
  const denying = findRule(rules.deny, kind, matches);
  if (denying)
    return [
      {
        kind: "deny",
        by: "rule",
        reason: `The user's rule ${denying.text} forbids this. Don't try another way to do it.`,
      },
    ];
  const asking = findRule(rules.ask, kind, matches);
  return asking ? [{ kind: "ask", reason: `The rule ${asking.text} asks for approval.` }] : [];
}

export function allowedByRule(
  rules: Rules,
  kind: RuleKind,
  matches: (pattern: string) => boolean,
): Finding | undefined {
  const rule = findRule(rules.allow, kind, matches);
  return rule && allow("rule", rule.text);
}

import type { Arguments } from "./messages.ts";

/** From the strictest to the loosest. */
export const LEVELS = ["ask", "auto", "full"] as const;
export type Level = (typeof LEVELS)[number];

export function stricterOf(first: Level, second: Level = "full"): Level {
  return LEVELS.indexOf(first) <= LEVELS.indexOf(second) ? first : second;
}

/** What holds commands in. With `none` they have all of the user's rights, and only the file tools obey the policy. */
export type Protection =
  | { sandbox: "bubblewrap" | "sandbox-exec"; reason?: never; install?: never }
  /** `install` is a command that would bring a sandbox, where one would. */
  | { sandbox: "none"; reason: string; install?: string };

export interface Permissions {
  level: Level;
  /** A one-shot run learns it only with its first command. */
  protection?: Protection;
  /** `provider/id`. */
  reviewer?: string;
}

/** The answer to `get_permissions`. */
export interface PermissionDetails extends Permissions {
  /** From settings and `--protect`. */
  rules: Record<"allow" | "ask" | "deny", string[]>;
  /** What the user has always allowed in this project. */
  remembered: string[];
}

/** What an approval dialog's title says, as data. It holds one of `command`, `patch` and `args`. */
export interface Approval {
  tool: string;
  command?: string;
  /** A unified diff. */
  patch?: string;
  args?: Arguments;
  /** Why it is asked, a sentence each. */
  crosses: string[];
  /** Why the reviewer didn't decide. */
  review?: string;
  /** The rules that the answer `always` would remember. Without them it is not offered. */
  always?: string[];
}

/** The options of an approval dialog. An `input` dialog follows `explain`. */
export const APPROVAL_ANSWERS = {
  once: "Allow once",
  always: "Always allow this kind of step",
  no: "No",
  explain: "No, and say why",
} as const;

/** `policy` is what no setting changes, and `nobody` a question that had no one to answer it. */
export type Decider = "user" | "reviewer" | "rule" | "level" | "sandbox" | "policy" | "nobody";

export interface Decision {
  verdict: "allow" | "deny";
  by: Decider;
  reason: string;
}

/** `kind` or `kind(pattern)`. The kinds are a closed set, so that a misspelt rule is an error. */
export const RULE = /^(bash|network|install|read|write|site|tool)(?:\((\S(?:.*\S)?)\))?$/;
export const RULE_FORMS =
  "bash(…), network(…), install(…), read(…), write(…), site(…) or tool(…), or one of those words alone";

/** The `Via` header of the model's browser, by which every Cairn's server knows to refuse it. */
export const BROWSER_VIA = "1.1 cairn-browser";

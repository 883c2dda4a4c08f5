import type { Terms } from "./terms.ts";

/** What a code block in the reply to a note of the gate's stands for. */
export type Opening =
  /** A fix for the file that a failure points to, as it then was. */
  { tool: "edit"; path: string; text: string; isAskedFor: boolean } | { tool: "bash" };

/** The little that is kept about every run, whether or not it comes to have tasks or checks. */
export interface Run {
  readonly terms: Terms;
  readonly startedAt: number;
  /** For a resumed run, the goal that it carries on with, if that has one. */
  readonly resumes?: { goal?: string };
  /** How many of the model's calls may have changed something. */
  effects: number;
  /** The files that its tools wrote, and those of them written since its last command. */
  readonly written: Set<string>;
  readonly untried: Set<string>;
  /** The files for which the model gave a fix as a code block. */
  readonly shownFixes: Set<string>;
  /** One of its edits or writes failed before any push. */
  hasFumbled?: boolean;
  isNudged: boolean;
  /** That of the latest note. */
  opening?: Opening;
  /** Which budget is spent, once one is. */
  spent?: string;
}

export function newRun(terms: Terms, resumes?: Run["resumes"]): Run {
  return {
    terms,
    resumes,
    startedAt: Date.now(),
    effects: 0,
    written: new Set(),
    untried: new Set(),
    shownFixes: new Set(),
    isNudged: false,
  };
}

/** All that the model has tried to write has failed, and the gate has not pushed it yet. */
export const hasOnlyFumbled = (run: Run): boolean => run.hasFumbled === true && run.written.size === 0;

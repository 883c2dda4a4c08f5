// Set-up is a series of screens. The terminal and the page only draw them and send back answers.

export type Language = "en" | "zh";
/** A plain string is a name, or a server's own text. */
export type Words = string | Record<Language, string>;

export const inLanguage = (words: Words, language: Language): string =>
  typeof words === "string" ? words : words[language];

export interface Choice {
  id: string;
  label: Words;
  detail?: Words;
  /** Neighbours with the same group stand under one heading. */
  group?: Words;
  /** What Enter takes, and `--yes` too, except that it consents. */
  isSuggested?: boolean;
}

export interface Field {
  /** A `search` narrows the choices. */
  kind: "text" | "secret" | "search";
  label: Words;
}

export interface Remark {
  tone: "good" | "plain" | "warning";
  text: Words;
}

export interface Screen {
  id: "source" | "key" | "model" | "window" | "download" | "consent" | "unproven" | "done" | "reviewer";
  title: Words;
  remarks?: Remark[];
  choices: Choice[];
  field?: Field;
}

export type Answer = { choice: string } | { text: string };

export interface Work {
  label: Words;
  bytes?: { done: number; total: number };
}

export const gigabytes = (bytes: number): string => `${(bytes / 1e9).toFixed(1)} GB`;

/** It never holds a key. */
export interface SetupState {
  /** Absent before the first one, and at the end. `key` tells it from every other that was shown. */
  screen?: Screen & { key: string };
  canGoBack: boolean;
  /** Why the last answer led nowhere. */
  problem?: Words;
  work?: Work;
  isFinished: boolean;
}

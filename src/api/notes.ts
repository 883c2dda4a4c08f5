/** Text that Cairn addresses to the model. It is sent, and logged, as `<cairn:KIND>…</cairn:KIND>`. */
export interface Note {
  kind: string;
  text: string;
  /** On a note that sends the model back to work: words alone are no answer. A server that can is asked to enforce that. */
  needsCall?: boolean;
}

const TAG = /<(?=\/?cairn:)/g;
const DISARMED_TAG = /&lt;(?=\/?cairn:)/g;

/** Keeps text from files, commands or the model from passing as one of Cairn's notes. */
export function disarmTags(text: string): string {
  return text.includes("cairn:") ? text.replace(TAG, "&lt;") : text;
}

/** For text that the model copied from a disarmed result. */
export function restoreTags(text: string): string {
  return text.replace(DISARMED_TAG, "<");
}

export function tagged({ kind, text }: Note): string {
  return `<cairn:${kind}>\n${disarmTags(text)}\n</cairn:${kind}>`;
}

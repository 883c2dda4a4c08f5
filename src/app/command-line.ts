import { quote } from "../system/shell/dialects.ts";

function quoted(word: string): string {
  if (/^[\w./:,+-]+$/.test(word)) return word;
  return process.platform === "win32" ? `"${word}"` : quote(word);
}

/** The words as the user would type them in this system's shell. */
export const commandLine = (words: string[]): string => words.map(quoted).join(" ");

import type { Word } from "./script.ts";

/** Without its folder or Windows' extension, in lower case. */
export function programOf([program]: Word[]): string {
  return (program?.text ?? "").replace(/^.*[/\\]|\.(exe|cmd|bat)$/gi, "").toLowerCase();
}

export const isOption = ({ text }: Word): boolean => text.length > 1 && text.startsWith("-");
export const isLiteral = ({ kind }: Word): boolean => kind === "literal";
export const operandsOf = (words: Word[]): Word[] => words.slice(1).filter((word) => !isOption(word));
export const lineOf = (words: Word[]): string => words.map(({ text }) => text).join(" ");

/** A git command's words from its subcommand on. */
export function gitWords(words: Word[]): Word[] {
  if (programOf(words) !== "git") return [];
  let index = 1;
  while (words[index] && isOption(words[index]!))
    index += /^(-[cC]|--git-dir|--work-tree)$/.test(words[index]!.text) ? 2 : 1;
  return words.slice(index);
}

// A pattern that allows is read narrowly, and one that denies or asks is read broadly.
import { matchesWildcard } from "../../api/wildcard.ts";
import type { Word } from "./script.ts";
import { isLiteral, isOption, programOf } from "./words.ts";

/** Quoted text is literal. Elsewhere `*` stands for any text. */
interface Token {
  source: string;
  matches(text: string): boolean;
}

function tokensOf(pattern: string): Token[] {
  // `npm test:*` is how other agents write `npm test *`.
  const sources = pattern.replace(/:\*$/, " *").match(/'[^']*'|"[^"]*"|\S+/g) ?? [];
  return sources.map((source) => {
    const isQuoted = /^(['"]).*\1$/.test(source);
    return { source, matches: (text) => (isQuoted ? text === source.slice(1, -1) : matchesWildcard(source, text)) };
  });
}

/** Word for word. Only a last `*` takes further words, or ones that the shell computes. */
export function covers(pattern: string, words: Word[]): boolean {
  const tokens = tokensOf(pattern);
  const isOpen = tokens.at(-1)?.source === "*";
  if (isOpen) tokens.pop();
  if (isOpen ? words.length < tokens.length : words.length !== tokens.length) return false;
  return tokens.every((token, index) => words[index]!.kind !== "computed" && token.matches(words[index]!.text));
}

function hasOption(token: Token, options: string[]): boolean {
  if (options.some((text) => token.matches(text) || token.matches(text.split("=")[0]!))) return true;
  const letters = options.filter((text) => /^-\w+$/.test(text)).join("");
  return /^-[a-z]+$/i.test(token.source) && token.source.split("").every((letter) => letters.includes(letter));
}

/** The words that may be the subcommand: an option's value can't be told from one. */
function leadingOperands(args: Word[]): Word[] {
  const end = args.findIndex((word, index) => !isOption(word) && !(index > 0 && isOption(args[index - 1]!)));
  return args.slice(0, end < 0 ? undefined : end + 1).filter((word) => !isOption(word));
}

/** The program in any folder, with these options and operands among others. `maybe` when a computed word decides. */
export function catches(pattern: string, words: Word[]): "yes" | "maybe" | "no" {
  const [program, ...rest] = tokensOf(pattern).filter(({ source }, index) => index === 0 || source !== "*");
  if (!program || !isLiteral(words[0]!)) return "maybe";
  const names = [
    words[0]!.text,
    programOf(words),
    programOf(words) === programOf([{ text: program.source, kind: "literal" }]) ? program.source : "",
  ];
  if (!names.some((name) => program.matches(name))) return "no";

  const args = words.slice(1);
  const options = args.filter(isOption).map(({ text }) => text);
  const [subcommand] = rest.filter(({ source }) => !source.startsWith("-"));
  const placesOf = (token: Token): Word[] =>
    token === subcommand && /^[a-z][a-z-]*$/.test(token.source) ? leadingOperands(args) : args;
  const missing = rest.filter((token) =>
    token.source.startsWith("-")
      ? !hasOption(token, options)
      : !placesOf(token).some(({ text }) => token.matches(text)),
  );
  if (missing.length === 0) return "yes";
  return missing.every((token) => placesOf(token).some(({ kind }) => kind === "computed")) ? "maybe" : "no";
}

/** The pattern that covers these words and no others, if one can be written. */
export function exactPattern(words: Word[]): string | undefined {
  if (words.some(({ kind, text }) => kind === "computed" || /['\p{C}\u2028\u2029]/u.test(text))) return undefined;
  return words.map(({ text }) => (/^[^\s"*]+$/.test(text) ? text : `'${text}'`)).join(" ");
}

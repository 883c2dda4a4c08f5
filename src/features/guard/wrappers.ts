// Programs that run another command, which has to be judged too.
import type { Word } from "./script.ts";
import { lineOf, programOf } from "./words.ts";

export interface Wrapped {
  commands?: Word[][];
  /** Shell code. */
  source?: Word;
  assignments?: string[];
  /** The wrapper itself does nothing worth a question. */
  isTransparent?: boolean;
}

/** `valued` options take the next word. With any option that is not `harmless`, the wrapper is judged for itself. */
const PREFIXES: Record<string, { valued?: RegExp; harmless?: RegExp; operands?: number }> = {
  builtin: { harmless: /^--$/ },
  command: { harmless: /^--$/ },
  doas: { valued: /^-[uC]$/ },
  env: { valued: /^-[uC]$/, harmless: /^--$/ },
  exec: { valued: /^-a$/, harmless: /^--$/ },
  nice: { valued: /^-n$/, harmless: /^-n?\d*$/ },
  nohup: {},
  setsid: {},
  stdbuf: { valued: /^-[ioe]$/, harmless: /^-[ioe]/ },
  sudo: { valued: /^-[ugCDhpRTU]$/ },
  time: { valued: /^-[fo]$/, harmless: /^-p$/ },
  timeout: { valued: /^-[sk]$/, harmless: /^-/, operands: 1 },
  xargs: { valued: /^-[adEILnPs]$/, harmless: /^-[0rnLPd]\d*$/ },
};
const SHELLS = /^(ba|da|z|k)?sh$/;
const FROM_INPUT: Word = { text: "$input", kind: "computed" };

function afterPrefix(program: string, args: Word[]): Wrapped | undefined {
  const { valued, harmless, operands = 0 } = PREFIXES[program]!;
  const wrapped = { assignments: [] as string[], isTransparent: harmless !== undefined };
  let index = 0;
  for (let text; (text = args[index]?.text) !== undefined && /^(-|\w+=)/.test(text); index++) {
    if (program === "command" && /^-[vV]$/.test(text)) return undefined;
    if (!text.startsWith("-")) wrapped.assignments.push(text);
    else if (!harmless?.test(text)) wrapped.isTransparent = false;
    if (valued?.test(text)) index++;
  }
  const inner = args.slice(index + operands);
  if (inner.length === 0) return undefined;
  if (args.slice(0, index + operands).some(({ kind }) => kind !== "literal")) wrapped.isTransparent = false;
  return { ...wrapped, commands: [program === "xargs" ? [...inner, FROM_INPUT] : inner] };
}

function runByFind(args: Word[]): Word[][] {
  const commands: Word[][] = [];
  let open: Word[] | undefined;
  for (const word of args) {
    if (!open && /^-(exec|ok)(dir)?$/.test(word.text)) commands.push((open = []));
    else if (word.text === ";" || word.text === "+") open = undefined;
    else open?.push(word.text.includes("{}") ? FROM_INPUT : word);
  }
  return commands.filter((words) => words.length > 0);
}

function joined(words: Word[]): Word {
  const kind = words.every((word) => word.kind === "literal") ? "literal" : "computed";
  return { text: lineOf(words), kind };
}

export function wrappedBy(words: Word[]): Wrapped | undefined {
  const [program, args] = [programOf(words), words.slice(1)];
  const wrapped = unwrap(program, args);
  // `./timeout` is anybody's program.
  return wrapped && { ...wrapped, isTransparent: wrapped.isTransparent && words[0]!.text === program };
}

function unwrap(program: string, args: Word[]): Wrapped | undefined {
  if (Object.hasOwn(PREFIXES, program)) return afterPrefix(program, args);
  if (program === "find") return { commands: runByFind(args) };
  if (program === "eval") return { source: joined(args), isTransparent: true };
  if (program === "trap" && args[0]) return { source: joined([args[0]]) };
  const option = SHELLS.test(program) ? args.findIndex(({ text }) => /^-[a-z]*c[a-z]*$/.test(text)) : -1;
  const source = option < 0 ? undefined : args[option + 1];
  return source && { source: joined([source]), isTransparent: args.length === 2 && args[0]!.text === "-c" };
}

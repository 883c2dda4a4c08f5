// Finds the parts of a file that a block of code is a new version of. When in doubt it finds none, since code would be lost.
import { type CodeLine, codeLinesOf, indentOf, merged, textOfLines } from "./code-lines.ts";

export interface Revision {
  oldText: string;
  newText: string;
}

const ELISION =
  /^\W*(\.\.\.|…)\W*$|\{\s*(\.\.\.|…)\s*\}|(\/\/|\/\*|#|--).*(\.\.\.|…|\b(rest|existing|unchanged|same as|omitted|stays?|remaining code|as before)\b|省略|其余|不变)/i;
/** The code around it would be placed without it. */
const PREAMBLE = /^(import|from|use)\s|^@|^#\[/;
const FUNCTION =
  /^(?:(?:export|default|async|pub)\s+)*(?:(?:function|def|fn|func(?: \([^()]*\))?)\s+(\w+)|(?:const|let|var)\s+(\w+)\s*=\s*(?:async\s*)?(?:function\b|\([^()]*\)\s*=>|\w+\s*=>))/;
const EXPORT = /^(?:export\s+(?:default\s+)?|pub\s+)?/;
const LEAST_LINES = 3;
const MOST_LINES = 400;
/** A function's first and last. */
const FRAME_LINES = 2;
/** A function of more lines may well be shown in part. */
const MOST_REWRITTEN = 40;

const reworded = ({ text, above }: CodeLine, change: (line: string) => string): CodeLine => ({
  ...codeLinesOf([change(text)])[0]!,
  above: above.map(change),
});

function depthOf(lines: readonly CodeLine[]): number {
  const code = lines.map(({ key }) => key.replace(/"[^"]*"|'[^']*'|\\./g, "")).join("\n");
  return code.split("{").length - code.split("}").length;
}

/** A block that starts with a line that the file has once, and ends with one of the file's, may change and add lines between. */
function placed(block: CodeLine[], file: CodeLine[]): Revision[] | undefined {
  const [start, ...others] = file.flatMap(({ key }, at) => (key.trim() === block[0]?.key.trim() ? at : []));
  if (block.length < LEAST_LINES || start === undefined || others.length > 0) return undefined;
  const [from, to] = [indentOf(block[0]!.text), indentOf(file[start]!.text)];
  const indented = (line: string): string =>
    line.trim() && line.startsWith(from) ? to + line.slice(from.length) : line;
  const fresh = block.map((line) => reworded(line, indented));
  // A longer part would lose lines.
  const end = file.slice(0, start + fresh.length).findLastIndex(({ key }) => key === fresh.at(-1)!.key);
  const old = file.slice(start, end + 1);
  const { text, kept, added, lost } = merged(old, fresh);
  const isAlike = 4 * kept >= old.length + fresh.length && depthOf(old) === depthOf(fresh);
  const names = functionsIn(fresh);
  if (!isAlike || lost > 0 || [...functionsIn(old).keys()].some((name) => !names.has(name))) return undefined;
  return added > 0 ? [{ oldText: textOfLines(old), newText: text }] : [];
}

/** The functions at the top level, by name. Each goes on while lines are indented or close a bracket. */
function functionsIn(lines: readonly CodeLine[]): Map<string, CodeLine[][]> {
  const found = new Map<string, CodeLine[][]>();
  let open: CodeLine[] = [];
  for (const line of lines) {
    const [, named, assigned] = FUNCTION.exec(line.key) ?? [];
    const name = named ?? assigned;
    if (/^[^\s)\]}{]/.test(line.key)) open = [];
    if (name) found.set(name, [...(found.get(name) ?? []), open]);
    open.push(line);
  }
  return found;
}

/** It has a body, and doesn't end inside a bracket or a long string. */
function isWhole(lines: readonly CodeLine[]): boolean {
  const quotes = lines.flatMap(({ key }) => key.match(/"""|`/g) ?? []);
  return depthOf(lines) === 0 && quotes.length % 2 === 0 && !/(:|=>)$/.test(lines.at(-1)!.key);
}

const wordsIn = (code: string): Set<string> => new Set(code.match(/\w+/g));

/** Whole functions replace their namesakes, and new ones that they use follow. The rest, such as examples, is left out. */
function redefined(block: CodeLine[], file: CodeLine[], mayShorten: boolean): Revision[] {
  const known = functionsIn(file);
  const taken = wordsIn(file.map(({ key }) => key).join(" "));
  const helpers = new Map<string, string>();
  const revisions: Revision[] = [];
  for (const [name, [written = [], ...alternatives]] of functionsIn(block)) {
    const [old, ...namesakes] = known.get(name) ?? [];
    if (alternatives.length + namesakes.length > 0 || !isWhole(written) || (old && !isWhole(old))) return [];
    if (!taken.has(name)) helpers.set(name, textOfLines(written));
    if (!old) continue;
    const head = reworded({ ...written[0]!, above: [] }, (line) => line.replace(EXPORT, EXPORT.exec(old[0]!.text)![0]));
    const { text, kept, added, lost } = merged(old, [head, ...written.slice(1)]);
    // Much the same code with lines missing is an excerpt. New code may be as short as it likes.
    const isMeant = lost === 1 || (added > 0 && (lost === 2 || added >= kept - FRAME_LINES));
    if (lost > 0 && !(mayShorten && isMeant && old.length <= MOST_REWRITTEN)) return [];
    if (added + lost > 0) revisions.push({ oldText: textOfLines(old), newText: text });
  }
  const used = wordsIn(revisions.map(({ newText }) => newText).join(" "));
  for (const word of used) {
    if (!helpers.has(word)) continue;
    revisions.at(-1)!.newText += `\n\n${helpers.get(word)}`;
    for (const further of wordsIn(helpers.get(word)!)) used.add(further);
  }
  return revisions;
}

/** The changes to a file that a block stands for. Only a function that was `askedFor` whole may come back shorter. */
export function revisionsIn(code: string, source: string, askedFor: boolean): Revision[] {
  const [written, lines] = [code.split("\n"), source.split("\n")];
  const known = new Set(lines.map((line) => line.trim()));
  const fresh = written.filter((line) => !known.has(line.trim()));
  if (written.length > MOST_LINES || fresh.some((line) => ELISION.test(line))) return [];
  const [block, file] = [codeLinesOf(written), codeLinesOf(lines)];
  return placed(block, file) ?? (fresh.some((line) => PREAMBLE.test(line)) ? [] : redefined(block, file, askedFor));
}

// Finds the parts of a file that a block of code is a new version of.

export interface Revision {
  oldText: string;
  newText: string;
}

/** Code that leaves something out would delete it. */
const ELISION =
  /^\W*(\.\.\.|…)\W*$|(\/\/|\/\*|#|--).*(\.\.\.|…|\b(rest|existing|unchanged|same as|omitted)\b|省略|其余|不变)/i;
const LEAST_LINES = 3;
/** Of the lines of both versions together, the share that they must have in common. */
const LEAST_SHARED = 0.5;
/** A function of more lines may well be shown in part, so only a version much like it replaces it. */
const MOST_REWRITTEN = 40;
const FUNCTION =
  /^(?:(?:export|default|async|pub)\s+)*(?:(?:function|def|fn|func)\s+(\w+)|(?:const|let|var)\s+(\w+)\s*=\s*(?:async\s*)?(?:function\b|\([^()]*\)\s*=>|\w+\s*=>))/;
const EXPORT = /^(?:export\s+(?:default\s+)?|pub\s+)?/;

const indentOf = (line: string): string => /^\s*/.exec(line)![0];
/** A line that was only quoted may have lost its semicolon, or gained a remark. */
const gist = (line: string): string =>
  line
    .replace(/(^|\s)(\/\/|#)\s[^"'`]*$/, "")
    .trim()
    .replace(/;$/, "");

function sharedBy(old: string[], fresh: string[]): number {
  const [left, right] = [old, fresh].map((lines) => lines.map(gist).filter(Boolean)) as [string[], string[]];
  const total = left.length + right.length;
  const kept = left.filter((line) => right.includes(line) && right.splice(right.indexOf(line), 1));
  return (2 * kept.length) / total;
}

function differ(old: string[], fresh: string[]): boolean {
  // Indentation counts, since in Python it may be the whole fix.
  const code = (lines: string[]): string =>
    lines.flatMap((line) => (gist(line) ? indentOf(line) + gist(line) : [])).join("\n");
  return code(old) !== code(fresh);
}

/** The block must start with a line that the file has once, and end with one of the file's, indented alike. */
function placed(written: string[], lines: string[]): Revision[] | undefined {
  const isFirst = (line: string): boolean =>
    line.trim() === written[0]!.trim() || (gist(line) !== "" && gist(line) === gist(written[0]!));
  const [start, ...others] = lines.flatMap((line, index) => (isFirst(line) ? index : []));
  if (written.length < LEAST_LINES || start === undefined || others.length > 0) return;
  const [from, to] = [indentOf(written[0]!), indentOf(lines[start]!)];
  const fresh = written.map((line) => (line.trim() && line.startsWith(from) ? to + line.slice(from.length) : line));
  const last = fresh.at(-1)!;
  const [best] = lines
    .flatMap((line, end) =>
      end > start && gist(line) === gist(last) && indentOf(line) === indentOf(last)
        ? [lines.slice(start, end + 1)]
        : [],
    )
    .map((old) => ({ old, shared: sharedBy(old, fresh) }))
    .sort((a, b) => b.shared - a.shared);
  if (!best || best.shared < LEAST_SHARED) return;
  const kept = functionsIn(fresh);
  if ([...functionsIn(best.old).keys()].some((name) => !kept.has(name))) return;
  return differ(best.old, fresh) ? [{ oldText: best.old.join("\n"), newText: fresh.join("\n") }] : [];
}

/** The functions at the top level, by name. Each goes on while lines are indented or close a bracket. */
function functionsIn(lines: string[]): Map<string, string[][]> {
  const found = new Map<string, string[][]>();
  let open: string[] = [];
  for (const line of lines) {
    const [, named, assigned] = FUNCTION.exec(line) ?? [];
    const name = named ?? assigned;
    if (/^[^\s)\]}{]/.test(line)) open = [];
    if (name) found.set(name, [...(found.get(name) ?? []), open]);
    open.push(line);
  }
  for (const body of [...found.values()].flat()) while (!body.at(-1)!.trim()) body.pop();
  return found;
}

function isBalanced(lines: string[]): boolean {
  const code = lines
    .map(gist)
    .join("\n")
    .replace(/"[^"\n]*"|'[^'\n]*'|\\./g, "");
  return code.split("{").length === code.split("}").length;
}

/** Whole functions replace those of the same name, and new ones that they use go before the first. The rest, such as examples, is left out. */
function redefined(written: string[], lines: string[]): Revision[] {
  const known = functionsIn(lines);
  const helpers = new Map<string, string>();
  const revisions: Revision[] = [];
  for (const [name, [fresh = [], ...alternatives]] of functionsIn(written)) {
    const [old, ...namesakes] = known.get(name) ?? [];
    if (alternatives.length + namesakes.length > 0 || ![fresh, old ?? []].every(isBalanced)) return [];
    if (!old) {
      helpers.set(name, `${fresh.join("\n")}\n\n`);
      continue;
    }
    const newText = fresh.join("\n").replace(EXPORT, EXPORT.exec(old[0]!)![0]);
    if (old.length > MOST_REWRITTEN && sharedBy(old, fresh) < LEAST_SHARED) return [];
    if (differ(old, newText.split("\n"))) revisions.push({ oldText: old.join("\n"), newText });
  }
  const words = new Set(revisions.flatMap(({ newText }) => newText.match(/\w+/g) ?? []));
  const used = [...helpers].flatMap(([name, code]) => (words.has(name) ? code : [])).join("");
  return revisions.map((each, at) => (at === 0 ? { ...each, newText: used + each.newText } : each));
}

/** The changes to a file that a block of code stands for. None if it changes nothing, or can't be placed for sure. */
export function revisionsIn(block: string, file: string): Revision[] {
  const lines = file.split("\n");
  const written = block.replace(/^\s*\n|\s+$/g, "").split("\n");
  const known = new Set(lines.map((line) => line.trim()));
  if (written.some((line) => ELISION.test(line) && !known.has(line.trim()))) return [];
  return placed(written, lines) ?? redefined(written, lines);
}

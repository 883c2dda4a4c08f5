// Finds the part of a file that a block of code is a new version of.

export interface Revision {
  oldText: string;
  newText: string;
}

const FENCED = /^(`{3,})[\w+#-]*[ \t]*\n([^]*?)\n\1[ \t]*$/gm;
/** Code that leaves something out would delete it. */
const ELISION =
  /^\W*(\.\.\.|…)\W*$|(\/\/|\/\*|#|--).*(\.\.\.|…|\b(rest|existing|unchanged|same as|omitted)\b|省略|其余|不变)/i;
const LEAST_LINES = 3;
/** Of the lines of both versions together, the share that they must have in common. */
const LEAST_SHARED = 0.5;

const indentOf = (line: string): string => /^\s*/.exec(line)![0];
const gist = (line: string): string => line.trim().replace(/;$/, "");

function sharedBy(old: string[], fresh: string[]): number {
  const [left, right] = [old, fresh].map((lines) => lines.map(gist).filter(Boolean)) as [string[], string[]];
  const total = left.length + right.length;
  const kept = left.filter((line) => right.includes(line) && right.splice(right.indexOf(line), 1));
  return (2 * kept.length) / total;
}

/** The block must start with a line that the file has once, and end with one of the file's, indented alike. */
function placed(block: string, lines: string[]): Revision | undefined {
  const written = block.replace(/^\s*\n|\s+$/g, "").split("\n");
  const known = new Set(lines.map(gist));
  if (written.length < LEAST_LINES || written.some((line) => ELISION.test(line) && !known.has(gist(line)))) return;
  const [start, ...others] = lines.flatMap((line, index) => (gist(line) === gist(written[0]!) ? index : []));
  if (start === undefined || others.length > 0) return;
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
  const [before, after] = [best.old, fresh].map((version) => version.map(gist).filter(Boolean).join("\n"));
  return before === after ? undefined : { oldText: best.old.join("\n"), newText: fresh.join("\n") };
}

/** The change to a file that a reply shows as code. Nothing unless it shows exactly one. */
export function revisionIn(reply: string, file: string): Revision | undefined {
  const lines = file.split("\n");
  const found = [...reply.matchAll(FENCED)].flatMap(([, , block]) => placed(block!, lines) ?? []);
  return new Set(found.map(({ newText }) => newText)).size === 1 ? found[0] : undefined;
}

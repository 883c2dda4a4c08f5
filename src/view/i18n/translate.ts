type Table = Record<string, string>;

const SLOT = /\{(\w+)\}/g;
/** Slots that hold phrases in turn. A command or a path stays as it is. */
const PHRASES = new Set(["size", "tally", "why"]);
/** This slot holds a sentence that may quote a server, so it is never taken for a list. */
const REPORT = "report";
const LONGEST_KNOWN = 500;

export const filled = (phrase: string, values: Record<string, string | number>): string =>
  phrase.replace(SLOT, (_, name: string) => String(values[name]));

/** For words that a session sends in English. Only `sentences` have their slots matched. What isn't known stays as it is. */
export function translator(phrases: Table, sentences: Table): (text: string) => string {
  const exact = new Map(Object.entries({ ...phrases, ...sentences }));
  const patterns = Object.entries(sentences)
    .filter(([english]) => english.includes("{"))
    .map(([english, chinese]) => {
      const source = english
        .replace(/[.()?*+[\]|^$\\]/g, "\\$&")
        .replace("{n}", "(?<n>\\d+)")
        .replace(SLOT, "(?<$1>.+?)");
      return { pattern: new RegExp(`^${source}$`), chinese };
    });

  function knownSlot(name: string, text: string): string {
    if (name === REPORT) return knownLine(text);
    if (!PHRASES.has(name)) return text;
    return text.endsWith(".") ? knownLine(text) : text.split(", ").map(knownLine).join("，");
  }

  function knownLine(line: string): string {
    const same = exact.get(line);
    if (same !== undefined || line.length > LONGEST_KNOWN) return same ?? line;
    for (const { pattern, chinese } of patterns) {
      // An indented line is quoted, as the output of a check is, unless the sentence is indented too.
      const found = line.startsWith(" ") === chinese.startsWith(" ") && pattern.exec(line)?.groups;
      if (found) return chinese.replace(SLOT, (_, name: string) => knownSlot(name, found[name]!));
    }
    return line;
  }

  return (text) => text.split("\n").map(knownLine).join("\n");
}

import type { Tool } from "../../api/tool.ts";

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]+/gu;
const NAME_WEIGHT = 3;
/** A match that scores less than this share of the best one is noise. */
const LEAST_SHARE = 0.25;
const LONGEST_TEXT = 2000;

const pairsOf = (run: string): string => Array.from(run, (_, at) => run.slice(at, at + 2)).join(" ");

/** Words without their endings. Chinese has no spaces, so there each pair of characters counts as a word. */
function termsOf(text: string): Set<string> {
  const spaced = text
    .slice(0, LONGEST_TEXT)
    .normalize("NFKC")
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")
    .replace(UNSPACED, (run) => ` ${pairsOf(run)} `);
  const words = new Set(spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu));
  return new Set(Array.from(words, (word) => word.replace(/(?<=...)(?:ies|ing|e[sd]|[esy])$/, "")));
}

/** The tools that match, best first. A rare word counts for more than a common one, and a name for more than a description. */
export function ranked(tools: Tool[], query: string): Tool[] {
  const entries = tools.map((tool) => ({
    tool,
    name: termsOf(tool.name),
    text: termsOf(
      `${tool.description} ${Object.keys((tool.parameters as { properties?: object }).properties ?? {}).join(" ")}`,
    ),
    score: 0,
  }));
  for (const term of termsOf(query)) {
    const matches = entries.filter(({ name, text }) => name.has(term) || text.has(term));
    const rarity = Math.log(1 + entries.length / matches.length);
    for (const entry of matches) entry.score += rarity * (entry.name.has(term) ? NAME_WEIGHT : 1);
  }
  entries.sort((a, b) => b.score - a.score);
  return entries.filter(({ score }) => score > entries[0]!.score * LEAST_SHARE).map(({ tool }) => tool);
}

// `/command` at the start, `@file` anywhere, and any path on Tab.
import type { AutocompleteItem, AutocompleteSuggestions } from "@earendil-works/pi-tui/dist/autocomplete.js";
import { fuzzyFilter } from "@earendil-works/pi-tui/dist/fuzzy.js";
import { commandsOf } from "./commands.ts";
import { line } from "./text.ts";
import type { Ui } from "./ui.ts";

async function commandsLike(ui: Ui, query: string): Promise<AutocompleteItem[]> {
  const all = [...(await commandsOf(ui))].map(([name, { description }]) => ({
    value: `/${line(name)} `,
    label: line(name),
    description: line(description),
  }));
  // Enter takes the first, so a name that is typed in full has to be that.
  return fuzzyFilter(all, query, ({ label }) => label).sort(
    (a, b) => Number(b.label === query) - Number(a.label === query),
  );
}

/** The `@` only opens the search. The model gets a plain path, and reads what it needs of the file. */
function pathItem(path: string, trigger?: string): AutocompleteItem {
  const [, folder = "", name = path] = /^(.*\/)?([^/]+\/?)$/.exec(path) ?? [];
  const text = /\s/.test(path) ? `"${line(path)}" ` : line(path) + (path.endsWith("/") ? "" : " ");
  return { value: (trigger ?? "") + text, trigger, label: line(name), description: line(folder) };
}

export async function suggest(
  ui: Ui,
  before: string,
  isFirstLine: boolean,
  isTab: boolean,
): Promise<AutocompleteSuggestions | null> {
  const command = isFirstLine ? /^\/[^\s/]*$/.exec(before)?.[0] : undefined;
  const mention = /(?<![\w@])@[^\s@]*$/.exec(before)?.[0];
  const prefix = command ?? mention ?? (isTab ? /[^\s"'=!]*$/.exec(before)![0] : undefined);
  if (prefix === undefined) return null;
  const paths = async (): Promise<string[]> => {
    const machine = await ui.surroundings.machine();
    const wanted = mention ? mention.slice(1) : prefix;
    return mention && !/^(~|\.\.?\/|\/)/.test(wanted) ? machine.searchFiles(wanted) : machine.completePath(wanted);
  };
  const items = command
    ? await commandsLike(ui, command.slice(1))
    : (await paths()).map((path) => pathItem(path, mention && "@"));
  return items.length > 0 ? { items, prefix } : null;
}

export function complete(
  lines: string[],
  cursorLine: number,
  cursorCol: number,
  { value }: AutocompleteItem,
  prefix: string,
): { lines: string[]; cursorLine: number; cursorCol: number } {
  const start = lines[cursorLine]!.slice(0, cursorCol - prefix.length) + value;
  return {
    lines: lines.with(cursorLine, start + lines[cursorLine]!.slice(cursorCol)),
    cursorLine,
    cursorCol: start.length,
  };
}

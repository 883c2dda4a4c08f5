// The one way to ask for a choice, or to show something long: a title, a body that scrolls, and rows.
import { Input } from "@earendil-works/pi-tui/dist/components/input.js";
import { fuzzyFilter } from "@earendil-works/pi-tui/dist/fuzzy.js";
import { stripTerminalSequences } from "@earendil-works/pi-tui/dist/utils.js";
import { hints, isKey, type KeyName } from "./keys.ts";
import { bold, muted, paint } from "./paint.ts";
import type { Modal, Screen } from "./screen.ts";
import { apart, clip, wrap } from "./text.ts";
import { t } from "./words.ts";

/** `label` and `aside` are painted already. */
export interface Row<Value> {
  value: Value;
  label: string;
  aside?: string;
}

export interface Picking<Value> {
  /** Safe already. */
  title: string;
  /** Asked for each frame, like `rows`, so both can be live. */
  body?: (width: number) => readonly string[];
  rows?(): Row<Value>[];
  /** -1 has the user choose before Enter does anything. */
  selected?: number;
  /** Typing narrows the rows, and `other` adds one for the text itself. Without it, a digit moves to that row. */
  search?: { query?: string; placeholder?: string; other?(text: string): Row<Value> };
  /** Further keys that end the picking. */
  keys?: [KeyName, string][];
  /** What Escape does, if it is more than closing. */
  cancel?: string;
  /** Keeps to the end of a body that grows. */
  follows?: boolean;
  signal?: AbortSignal;
}

export interface Picked<Value> {
  /** Absent if no row was there to choose. */
  value?: Value;
  key?: KeyName;
}

const MOST_ROWS = 12;
/** The rows leave this many lines to a body. */
const LEAST_BODY = 4;

export function frame(title: string, lines: readonly string[], hint: string, width: number): string[] {
  const rule = paint("borderAccent", "─".repeat(width));
  return [rule, ...wrap(bold(title), width), ...lines, clip(` ${muted(hint)}`, width), rule];
}

/** For what is costly to draw and doesn't change. */
export function byWidth(draw: (width: number) => string[]): (width: number) => string[] {
  let kept: { width: number; lines: string[] } | undefined;
  return (width) => (kept = kept?.width === width ? kept : { width, lines: draw(width) }).lines;
}

class Picker<Value> implements Modal {
  private index: number;
  private top: number;
  private page = 0;
  private lastTop = 0;
  private matches?: { all: Row<Value>[]; query: string; rows: Row<Value>[] };
  private readonly input?: Input;
  private readonly picking: Picking<Value>;
  private readonly done: (picked?: Picked<Value>) => void;

  constructor(picking: Picking<Value>, done: (picked?: Picked<Value>) => void) {
    this.picking = picking;
    this.done = done;
    this.index = picking.selected ?? 0;
    this.top = picking.follows ? Infinity : 0;
    if (!picking.search) return;
    const { query = "", placeholder = t("Search") } = picking.search;
    this.input = Object.assign(new Input({ prompt: " / ", placeholder, placeholderStyle: muted }), { focused: true });
    this.input.setValue(query);
  }

  private get rows(): Row<Value>[] {
    const [all, query] = [this.picking.rows?.() ?? [], this.input?.getValue().trim()];
    if (!query) return all;
    if (this.matches?.all !== all || this.matches.query !== query)
      this.matches = {
        all,
        query,
        rows: fuzzyFilter(all, query, (row) => stripTerminalSequences(`${row.label} ${row.aside ?? ""}`)).concat(
          this.picking.search?.other?.(query) ?? [],
        ),
      };
    return this.matches.rows;
  }

  handleInput(data: string): void {
    const { rows, index, input } = this;
    const key = this.picking.keys?.find(([name]) => isKey(data, name))?.[0];
    const step = Number(isKey(data, "tui.select.down")) - Number(isKey(data, "tui.select.up"));
    const pages = Number(isKey(data, "tui.select.pageDown")) - Number(isKey(data, "tui.select.pageUp"));
    if (key) this.done({ value: rows[index]?.value, key });
    else if (isKey(data, "tui.select.cancel")) this.done();
    else if (isKey(data, "tui.select.confirm")) {
      if (rows[index] || !this.picking.rows) this.done({ value: rows[index]?.value });
    } else if (pages && this.lastTop > 0) this.scroll(pages * this.page);
    else if (pages) this.index = Math.max(0, Math.min(rows.length - 1, index + pages * MOST_ROWS));
    else if (step && rows.length <= 1 && this.lastTop > 0) this.scroll(step);
    else if (step) this.index = index < 0 ? 0 : (index + step + rows.length) % Math.max(1, rows.length);
    else if (input) {
      const before = input.getValue();
      input.handleInput(data);
      if (input.getValue() !== before) this.index = 0;
    } else if (/^[1-9]$/.test(data) && Number(data) <= rows.length) this.index = Number(data) - 1;
  }

  private scroll(by: number): void {
    const top = Math.max(0, Math.min(this.top, this.lastTop) + by);
    this.top = top >= this.lastTop && this.picking.follows ? Infinity : top;
  }

  draw(width: number, height: number): string[] {
    const { title, body, keys = [], cancel = t("close") } = this.picking;
    const choose: [KeyName, string][] = this.picking.rows ? [["tui.select.confirm", t("choose")]] : [];
    const hint = hints(...choose, ...keys, ["tui.select.cancel", cancel]);
    const room = height - frame(title, [], hint, width).length;
    const lines = body?.(width) ?? [];
    const list = this.drawRows(width, room - Math.min(lines.length, LEAST_BODY));
    const above = this.drawBody(lines, Math.max(2, room - list.length));
    const hasGap = above.length > 0 && list.length > 0 && above.length + list.length < room;
    return frame(title, [...above, ...(hasGap ? [""] : []), ...list], hint, width);
  }

  private drawBody(lines: readonly string[], room: number): readonly string[] {
    this.page = room - 1;
    this.lastTop = lines.length > room ? lines.length - this.page : 0;
    if (this.lastTop === 0) return lines;
    const top = Math.min(this.top, this.lastTop);
    const place = t("Lines {from}-{to} of {n}", { from: top + 1, to: top + this.page, n: lines.length });
    const keys = hints(["tui.select.pageDown", "↓"], ["tui.select.pageUp", "↑"]);
    return [...lines.slice(top, top + this.page), ` ${paint("warning", place)}  ${muted(keys)}`];
  }

  private drawRows(width: number, height: number): string[] {
    const { rows, input } = this;
    if (!this.picking.rows) return [];
    const free = height - (input ? 1 : 0);
    // Where not all fit, one line says how many there are.
    const room = Math.max(1, Math.min(MOST_ROWS, rows.length > free ? free - 1 : free));
    this.index = Math.min(this.index, Math.max(0, rows.length - 1));
    const first = Math.max(0, Math.min(this.index - (room >> 1), rows.length - room));
    const drawn = rows.slice(first, first + room).map(({ label, aside = "" }, offset) => {
      const isChosen = first + offset === this.index;
      const number = input || rows.length > 9 ? "" : muted(`${first + offset + 1} `);
      const left = isChosen
        ? ` ${paint("accent", "›")} ${number}${bold(paint("accent", label))}`
        : `   ${number}${label}`;
      return apart(left, clip(aside, width >> 1), width - 1);
    });
    return [
      ...(input?.render(width) ?? []),
      ...(rows.length > 0
        ? drawn
        : [muted(`   ${input?.getValue() ? t("Nothing matches.") : t("Nothing here yet.")}`)]),
      ...(rows.length > room ? [muted(`   ${this.index + 1}/${rows.length}`)] : []),
    ];
  }
}

/** Nothing if it is dismissed. */
export function pick<Value>(screen: Screen, picking: Picking<Value>): Promise<Picked<Value> | undefined> {
  return screen.ask((done) => new Picker(picking, done), picking.signal);
}

type Choosing<Value> = Omit<Picking<Value>, "title" | "rows">;

export async function choose<Value>(
  screen: Screen,
  title: string,
  rows: Row<Value>[],
  more: Choosing<Value> = {},
): Promise<Value | undefined> {
  return (await pick(screen, { title, rows: () => rows, ...more }))?.value;
}

export function confirm(screen: Screen, title: string, more: Choosing<boolean> = {}): Promise<boolean | undefined> {
  const rows = [
    { value: true, label: t("Yes") },
    { value: false, label: t("No") },
  ];
  return choose(screen, title, rows, more);
}

// Makes text safe, and fits it to the screen. What comes from a session goes through `safe` or `line` before it is painted.
import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui/dist/utils.js";
import { messageOf } from "../../protocol/outcome.ts";
import { terminalLine, terminalText } from "../../view/terminal-text.ts";
import { hasColour, paint } from "./paint.ts";

export { visibleWidth as widthOf };

/** No screen is wider, and measuring takes time. */
const LONGEST_LINE = 2000;

export const safe = (text: string): string => terminalText(text).replaceAll("\t", "    ");
export const line = (text: string): string => terminalLine(text.slice(0, LONGEST_LINE));

// oxlint-disable-next-line no-control-regex
const SGR = /(\x1b\[[\d;:]*m)/;

/** For what an extension shows: its colours are kept, and any other escape code stays text. */
export function coloured(text: string): string {
  const parts = text.split(SGR).map((part, index) => (index % 2 === 0 ? safe(part) : hasColour ? part : ""));
  return parts.join("").replaceAll("\n", " ") + (parts.length > 1 ? "\x1b[0m" : "");
}

export const clip = (text: string, width: number): string => truncateToWidth(text, Math.max(1, width), "…");
/** A line that wrapped by itself would throw off every row after it. */
export const fitted = (lines: readonly string[], width: number): string[] =>
  lines.map((each) => (visibleWidth(each) > width ? clip(each, width) : each));
export const pad = (text: string, width: number): string => text + " ".repeat(Math.max(0, width - visibleWidth(text)));

/** `first` leads the first line, and `rest` the others. They are equally wide. */
export function wrap(text: string, width: number, first = " ", rest = " ".repeat(visibleWidth(first))): string[] {
  const lines = wrapTextWithAnsi(text, Math.max(2, width - visibleWidth(first) - 1));
  return lines.map((each, index) => (index === 0 ? first : rest) + each);
}

/** The right side gives way last. */
export function apart(left: string, right: string, width: number): string {
  const room = width - visibleWidth(right) - 2;
  return room < 4 ? clip(right, width) : `${pad(clip(left, room), room)}  ${right}`;
}

/** An extension can hand over data of any shape, and that must not end the session. */
export function orFault(draw: () => string[]): string[] {
  try {
    return draw();
  } catch (error) {
    return [paint("error", ` ✗ This can't be drawn: ${line(messageOf(error))}`)];
  }
}

export function count(number: number): string {
  const [unit, suffix] = number >= 1e6 ? [1e6, "M"] : number >= 1000 ? [1000, "k"] : [1, ""];
  return `${Number((number / unit).toFixed(number / unit < 100 ? 1 : 0))}${suffix}`;
}

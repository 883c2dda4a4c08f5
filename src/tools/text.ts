import { counted } from "../api/wording.ts";

export const withLineFeeds = (text: string): string => text.replaceAll("\r\n", "\n");
export const withoutBom = (text: string): string => (text.startsWith("\ufeff") ? text.slice(1) : text);

/** Small models send 0 or -1 to mean "no such argument". */
export function limitOr(limit: number | undefined, usual: number): number {
  return limit !== undefined && limit > 0 ? limit : usual;
}

export function countOf(needle: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + needle.length)) count++;
  return count;
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** The offset of the line's line feed, or the end of the text. */
export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  return end < 0 ? text.length : end;
}

export function lineNumberAt(text: string, offset: number): number {
  return countOf("\n", text.slice(0, offset)) + 1;
}

export function sizeText(bytes: number): string {
  if (bytes < 1024) return counted(bytes, "byte");
  return bytes < 1024 ** 2 ? `${Math.round(bytes / 1024)} KB` : `${+(bytes / 1024 ** 2).toFixed(2)} MB`;
}

/** How many characters two texts share at their start, and then at their end. No surrogate pair is split. */
export function commonEnds(one: string, other: string): { head: number; tail: number } {
  const shorter = Math.min(one.length, other.length);
  let [head, tail] = [0, 0];
  while (head < shorter && one.charCodeAt(head) === other.charCodeAt(head)) head++;
  if (/[\ud800-\udbff]/.test(one.charAt(head - 1))) head--;
  while (head + tail < shorter && one.charCodeAt(one.length - tail - 1) === other.charCodeAt(other.length - tail - 1)) {
    tail++;
  }
  if (/[\udc00-\udfff]/.test(one.charAt(one.length - tail))) tail--;
  return { head, tail };
}

/** Scores text by how many of its three-character runs are in `model`: from 1 each if all are, to -0.5 if none is. */
export function likenessTo(model: string): (text: string) => number {
  const runAt = (text: string, at: number): number =>
    (text.charCodeAt(at) * 16_411 + text.charCodeAt(at + 1) * 127 + text.charCodeAt(at + 2)) & 0x3ffff;
  const runs = new Uint8Array(0x40000);
  for (let at = 0; at + 2 < model.length; at++) runs[runAt(model, at)] = 1;
  return (text) => {
    let score = 0;
    for (let at = 0; at + 2 < text.length; at++) score += runs[runAt(text, at)] ? 1 : -0.5;
    return score;
  };
}

import { createScanner, findNodeAtLocation, type JSONPath, parseTree } from "jsonc-parser";

function commaAfter(text: string, offset: number): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** Takes out one key. jsonc-parser's own removal also takes the comments between it and its neighbour. */
export function withoutKey(text: string, path: JSONPath): string {
  const root = parseTree(text);
  const property = root && findNodeAtLocation(root, path)?.parent;
  if (!property) return text;
  const siblings = property.parent!.children!;
  const [end, previous] = [property.offset + property.length, siblings[siblings.indexOf(property) - 1]];
  const comma = commaAfter(text, end) ?? (previous && commaAfter(text, previous.offset + previous.length));
  const kept = (from: number, to: number): string =>
    comma !== undefined && comma >= from && comma < to
      ? text.slice(from, comma) + text.slice(comma + 1, to)
      : text.slice(from, to);
  const [before, after] = [kept(0, property.offset), kept(end, text.length)];
  // A key that had its lines to itself leaves no empty one.
  return (/^[ \t]*\r?\n/.test(after) ? before.replace(/\r?\n[ \t]*$/, "") : before) + after;
}

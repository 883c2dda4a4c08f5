/** `*` stands for any text. Takes time in proportion to the text, which a regular expression with several stars would not. */
export function matchesWildcard(pattern: string, text: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return text === first;
  let from = text.startsWith(first) ? first.length : -1;
  for (const piece of rest) {
    const at = from < 0 ? -1 : text.indexOf(piece, from);
    from = at < 0 ? -1 : at + piece.length;
  }
  return from >= 0 && text.length - last.length >= from && text.endsWith(last);
}

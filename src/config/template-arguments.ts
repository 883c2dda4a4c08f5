const PLACEHOLDER = /\$(?:(\d+|@|ARGUMENTS)|\{(\d+|@|ARGUMENTS):-([^}]{0,2000})\}|\{@:(\d+)(?::(\d+))?\})/g;

/** Where the quote that opens at `start` closes, or -1. */
function closingOf(text: string, start: number): number {
  let end = start;
  do end = text.indexOf(text[start]!, end + 1);
  while (end > 0 && text[end - 1] === "\\");
  return end;
}

/** A quote counts only where it starts an argument and is closed, so that "doesn't" is a word. */
export function splitArguments(text: string): string[] {
  const [words, word] = [[] as string[], /\S+/g];
  for (let match; (match = word.exec(text));) {
    const quote = /^["']/.exec(match[0])?.[0];
    const end = quote ? closingOf(text, match.index) : -1;
    if (end < 0) words.push(match[0]);
    else {
      const rest = /^\S*/.exec(text.slice(end + 1))![0];
      words.push(text.slice(match.index + 1, end).replaceAll(`\\${quote}`, quote!) + rest);
      word.lastIndex = end + 1 + rest.length;
    }
  }
  return words;
}

/** In one pass, so that an argument which looks like a placeholder stays as it is. */
export function filledIn(template: string, args: string[], all = args.join(" ")): string {
  const valueOf = (name: string): string => (/\d/.test(name) ? (args[Number(name) - 1] ?? "") : all);
  return template.replace(PLACEHOLDER, (...match: (string | undefined)[]) => {
    const [, plain, defaulted, fallback = "", from, count] = match;
    if (from === undefined) return valueOf((plain ?? defaulted)!) || fallback;
    const start = Math.max(0, Number(from) - 1);
    return args.slice(start, count === undefined ? undefined : start + Number(count)).join(" ");
  });
}

/** Pasted lines keep their shape, and words that the template has no place for follow it. */
export function expanded(template: string, typed: string): string {
  const text = typed.trim();
  if (template.search(PLACEHOLDER) < 0) return text ? `${template}\n\n${text}` : template;
  return filledIn(template, splitArguments(text), text.includes("\n") ? text : undefined);
}

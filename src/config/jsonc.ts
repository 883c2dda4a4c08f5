import { findNodeAtLocation, getNodeValue, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { UsageError } from "../protocol/outcome.ts";
import { mismatchOf } from "../protocol/schema.ts";

/** Quotes one character at most, since the rest may be a key. */
function causeOf({ error, offset }: ParseError, text: string): string {
  const name = printParseErrorCode(error);
  if (name === "InvalidEscapeCharacter" || name === "InvalidUnicode") return "write each backslash as \\\\, or use /";
  if (name !== "InvalidSymbol") return name.replace(/\B[A-Z]/g, " $&").toLowerCase();
  const code = text.codePointAt(offset)!;
  const symbol = String.fromCodePoint(code);
  if (/\w/.test(symbol)) return "text must be in double quotes";
  if (/[!-~]/.test(symbol)) return `${symbol} is outside double quotes`;
  // A full-width comma, a curly quote or a no-break space looks like the right one.
  const shown = /[\p{C}\p{Z}]/u.test(symbol) ? "" : `${symbol} `;
  const number = code.toString(16).toUpperCase().padStart(4, "0");
  return `${shown}U+${number} is outside double quotes; punctuation and spaces must be ASCII`;
}

/** Nothing for a file that holds only space and comments. */
export function parseLeniently(path: string, text: string, schema: object): unknown {
  const faultAt = (offset: number, problem: string): UsageError =>
    new UsageError(`${path}:${text.slice(0, offset).split("\n").length}: ${problem}`);

  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw faultAt(errors[0].offset, `not valid JSON (${causeOf(errors[0], text)})`);
  if (!root) return undefined;

  const value: unknown = getNodeValue(root);
  const mismatch = mismatchOf(schema, value);
  if (!mismatch) return value;
  const location = mismatch.path.map((key) => (/^\d+$/.test(key) ? Number(key) : key));
  throw faultAt(findNodeAtLocation(root, location)?.offset ?? 0, mismatch.text);
}

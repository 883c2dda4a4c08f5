import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import type { Static, TSchema } from "typebox";
import { messageOf, UsageError } from "../protocol/outcome.ts";
import { mismatchOf } from "../protocol/schema.ts";

const MAX_BYTES = 4 * 1024 * 1024;

/** Without its BOM. Nothing if there is no such file. */
export async function readTextFile(path: string): Promise<string | undefined> {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw new UsageError(`Cannot read ${path}: ${messageOf(error)}`);
  }
  if (bytes.length > MAX_BYTES) throw new UsageError(`${path} is larger than the limit of 4 MB.`);
  return decoded(bytes);
}

export async function decoded(bytes: Buffer): Promise<string> {
  // ASCII saved as UTF-16 is valid UTF-8 too.
  const isPlain = isUtf8(bytes) && !bytes.includes(0);
  const encoding = isPlain ? undefined : await (await import("../api/encoding.ts")).encodingOf(bytes);
  return (encoding?.decode(bytes) ?? bytes.toString()).replace(/^\ufeff/, "");
}

/** Reads JSON as people write it, with comments and trailing commas. A fault names its file and line. */
export async function readJsonFile<Schema extends TSchema>(
  path: string,
  schema: Schema,
): Promise<Static<Schema> | undefined> {
  const text = await readTextFile(path);
  if (text === undefined) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    if (!mismatchOf(schema, value)) return value as Static<Schema>;
  } catch {
    // Not strict JSON. The lenient parser is loaded only then, or to find the line at fault.
  }
  const { parseLeniently } = await import("./jsonc.ts");
  return parseLeniently(path, text, schema) as Static<Schema> | undefined;
}

// Says where in an extension's files an error arose, and catches those that no caller is there to catch.
import { messageOf } from "../../protocol/outcome.ts";

/** Every file that has run for an extension in this process, with the path of that extension. */
const extensionOf = new Map<string, string>();
let report: ((path: string, error: string) => void) | undefined;

export const noteFile = (file: string, extension: string): void => void extensionOf.set(file, extension);

function placeOf(error: unknown): { file: string; line: string } | undefined {
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  for (const frame of stack.split("\n")) {
    const file = [...extensionOf.keys()].find((known) => frame.includes(`${known}:`));
    const line = file && /^:(\d+)/.exec(frame.slice(frame.lastIndexOf(file) + file.length))?.[1];
    if (line) return { file, line };
  }
  return undefined;
}

/** Such as `/a/b.ts:3: x is not defined`. */
export function explain(error: unknown, path: string): string {
  const place = placeOf(error);
  return `${place ? `${place.file}:${place.line}` : path}: ${messageOf(error).split("\nRequire stack:")[0]}`;
}

function onStray(error: unknown): void {
  const path = extensionOf.get(placeOf(error)?.file ?? "");
  if (path) return report?.(path, explain(error, path));
  // A failed read or spawn has none of its caller's lines in its stack. An error with Cairn's lines alone is Cairn's.
  const isCairns = error instanceof Error && error.stack?.includes(import.meta.dirname);
  if (!isCairns) return report?.("an extension", messageOf(error));
  process.off("uncaughtException", onStray).off("unhandledRejection", onStray);
  process.nextTick(() => {
    throw error;
  });
}

/** From now on a throw in an extension's timer, or a rejection that it doesn't handle, is reported and ends nothing. */
export function catchStrays(to: NonNullable<typeof report>): void {
  if (!report) process.on("uncaughtException", onStray).on("unhandledRejection", onStray);
  report = to;
}

import type { Connection } from "../protocol/connection.ts";
import { alertOf } from "../view/events.ts";
import { terminalText } from "../view/terminal-text.ts";

/** Gives the real standard output. Whatever an extension prints from now on goes to standard error, and not into a client's stream. */
export function claimStdout(): NodeJS.WriteStream {
  const { stdout } = process;
  Object.defineProperty(process, "stdout", { get: () => process.stderr });
  return stdout;
}

/** Extensions go on working while a session closes, when its host has stopped listening. */
export function printLateErrors(connection: Connection): void {
  connection.subscribe((event) => {
    if (event.type === "extension_error") process.stderr.write(`${terminalText(alertOf(event)!.text)}\n`);
  });
}

import { terminalText } from "../view/terminal-text.ts";

const ignore = (): void => {};

/** Resolves once the text has left the process, which may then exit. A reader that has gone is no error. */
export function print(text: string, stream: NodeJS.WriteStream = process.stdout): Promise<unknown> {
  return new Promise((resolve) => stream.off("error", ignore).on("error", ignore).write(text, resolve));
}

/** Prints words for the user. A name or a message in them can't command the terminal. */
export const say = (text: string, stream?: NodeJS.WriteStream): Promise<unknown> =>
  print(`${terminalText(text)}\n`, stream);

// A program in a real pseudo-terminal, with xterm.js as the screen.
import { spawn } from "@lydell/node-pty";
import xterm from "@xterm/headless";

export const KEY = {
  enter: "\r",
  escape: "\x1b",
  tab: "\t",
  shiftTab: "\x1b[Z",
  backspace: "\x7f",
  up: "\x1b[A",
  down: "\x1b[B",
  left: "\x1b[D",
  pageUp: "\x1b[5~",
  pageDown: "\x1b[6~",
  ctrlHome: "\x1b[1;5H",
  ctrlEnd: "\x1b[1;5F",
  altEnter: "\x1b\r",
  altUp: "\x1b[1;3A",
};
export const ctrl = (letter: string) => String.fromCharCode(letter.charCodeAt(0) - 96);
export const pasted = (text: string) => `\x1b[200~${text}\x1b[201~`;

export interface PtyOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  cols?: number;
  rows?: number;
  /** What the terminal answers when it is asked, such as `ffff/ffff/ffff`. */
  background?: string;
}

export function openPty([program, ...args]: string[], { cwd, env, cols = 100, rows = 40, background }: PtyOptions) {
  const screen = new xterm.Terminal({ cols, rows, scrollback: 5000, allowProposedApi: true });
  const child = spawn(program!, args, { cwd, env, cols, rows, name: env.TERM ?? "xterm-256color" });
  const seen = { raw: "", titles: [] as string[] };
  child.onData((data) => {
    seen.raw += data;
    screen.write(data);
  });
  screen.onData((answer) => child.write(answer));
  if (background) screen.parser.registerOscHandler(11, () => (child.write(`\x1b]11;rgb:${background}\x07`), true));
  screen.onTitleChange((title) => seen.titles.push(title));
  const ended = new Promise<number>((resolve) => child.onExit(({ exitCode }) => resolve(exitCode)));

  function lines(from = screen.buffer.active.baseY) {
    const { active } = screen.buffer;
    return Array.from({ length: active.length - from }, (_, row) =>
      active
        .getLine(from + row)!
        .translateToString()
        .trimEnd(),
    );
  }

  return {
    child,
    screen,
    seen,
    ended,
    lines,
    text: () => lines().join("\n"),
    type: (...keys: string[]) => child.write(keys.join("")),
    resize(newCols: number, newRows: number) {
      screen.resize(newCols, newRows);
      child.resize(newCols, newRows);
    },
    /** The first cell of some ASCII text. */
    cellOf(text: string) {
      const row = lines(0).findLastIndex((line) => line.includes(text));
      return screen.buffer.active.getLine(row)!.getCell(lines(0)[row]!.indexOf(text))!;
    },
  };
}

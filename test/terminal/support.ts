import { onTestFinished } from "vitest";
import { until } from "../support/scratch.ts";
import { CAIRN, type World } from "../support/world.ts";
import { KEY, openPty, type PtyOptions } from "./pty.ts";

export type Tty = ReturnType<typeof runInPty>;

export function runInPty(world: World, command: string[], options: Partial<PtyOptions> = {}) {
  const pty = openPty(command, { cwd: world.cwd, ...options, env: { ...world.env, ...options.env } });
  onTestFinished(() => pty.child.kill("SIGKILL"));
  const has = (wanted: string | RegExp) =>
    typeof wanted === "string" ? pty.text().includes(wanted) : wanted.test(pty.text());
  const wait = (probe: () => unknown, what: string) =>
    until(probe, 20).catch(() => Promise.reject(new Error(`Gave up waiting for ${what} on:\n${pty.text()}`)));
  const sees = (wanted: string | RegExp) => wait(() => has(wanted), String(wanted));
  const loses = (unwanted: string | RegExp) => wait(() => !has(unwanted), `the end of ${String(unwanted)}`);
  /** What is between the last two rules. */
  const draft = () => pty.text().split(/^─+$/m).at(-2)?.trim();

  return {
    ...pty,
    sees,
    loses,
    wait,
    draft,
    holds: (text: string) => wait(() => draft() === text, `the editor to hold ${text}`),
    send: (text: string) => pty.type(text, KEY.enter),
    /** Escape and the key after it would read as one, so this waits for what it closes. */
    async escape(closed: string | RegExp) {
      pty.type(KEY.escape);
      await loses(closed);
    },
  };
}

export async function openCairn(world: World, args: string[] = [], options: Partial<PtyOptions> = {}) {
  const tty = runInPty(world, [process.execPath, CAIRN, ...args], options);
  await tty.sees("───");
  return tty;
}

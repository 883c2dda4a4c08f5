// An agent's terminal UI, in a pseudo-terminal of 100 by 40.
import { ctrl, openPty } from "../../test/terminal/pty.ts";
import { PATIENCE_MS, type World } from "./world.ts";

export type Screen = ReturnType<typeof openPty>;

export async function onScreen<Result>(
  world: World,
  args: string[],
  use: (screen: Screen) => Promise<Result>,
): Promise<Result> {
  const screen = openPty(world.command(args), { cwd: world.cwd, env: world.env, background: "0000/0000/0000" });
  // The keys do nothing until the run has settled.
  let quitting: NodeJS.Timeout | undefined;
  try {
    const result = await use(screen);
    quitting = setInterval(() => screen.type(ctrl("u"), ctrl("d")), 50);
    await screen.ended;
    return result;
  } finally {
    clearInterval(quitting);
    screen.child.kill("SIGKILL");
  }
}

/** Resolves with the time at which the screen came to hold the text. */
export function whenShown({ screen, text, ended }: Screen, wanted: string): Promise<number> {
  return new Promise((resolve, reject) => {
    const fail = (): void => reject(new Error(`"${wanted}" never came:\n${text()}`));
    const limit = setTimeout(fail, PATIENCE_MS).unref();
    void ended.then(fail);
    const watch = screen.onWriteParsed(() => {
      if (!text().includes(wanted)) return;
      resolve(performance.now());
      clearTimeout(limit);
      watch.dispose();
    });
  });
}

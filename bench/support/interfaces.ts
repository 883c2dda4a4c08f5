// One prompt through each interface, from the launch until the answer is out.
import { readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { Readable } from "node:stream";
import { PI_PACKAGE } from "../../test/peers/install.ts";
import type { Agent, Sample } from "./figures.ts";
import { LAST_WORDS } from "./model.ts";
import { onScreen, whenShown } from "./screen.ts";
import { ask, blankPage, startWeb, whenSettled } from "./web.ts";
import { type World, writeFiles } from "./world.ts";

export interface Turn {
  /** Continues the project's latest session. */
  resumes?: boolean;
}

export type Interface = (world: World, turn: Turn) => Promise<Sample>;

const PROMPT = "Go.";
const SDK: Record<Agent, { file: string; resuming: string }> = {
  cairn: { file: resolve("dist/sdk/index.js"), resuming: `{ session: { kind: "continue" } }` },
  pi: {
    file: join(PI_PACKAGE, "dist/index.js"),
    resuming: "{ sessionManager: sdk.SessionManager.continueRecent(process.cwd()) }",
  },
};

const flagsOf = ({ resumes }: Turn): string[] => (resumes ? ["-c"] : []);

/** Reads all of a stream, and keeps none of it. */
function whenSaid(stream: Readable, text: string): Promise<boolean> {
  let rest = "";
  return new Promise((resolve) => {
    stream.setEncoding("latin1").on("close", () => resolve(false));
    stream.on("data", (piece: string) => {
      if ((rest + piece).includes(text)) resolve(true);
      rest = piece.slice(-text.length);
    });
  });
}

/** Until the exit. With `input`, standard input is open until `expected` comes. */
export async function launch(
  world: World,
  args: string[],
  expected: string,
  { input, entry }: { input?: string; entry?: string } = {},
): Promise<Sample> {
  const startedAt = performance.now();
  const { child, ended } = world.start(args, entry);
  if (input) child.stdin.write(input);
  else child.stdin.end();
  const isSaid = await whenSaid(child.stdout, expected);
  child.stdin.end();
  await ended;
  const ms = performance.now() - startedAt;
  if (!isSaid) throw new Error(`${world.agent} never said "${expected}".`);
  return { ms, ...(await world.takeReport()) };
}

function latestSession({ home, cwd }: World): string {
  const files = readdirSync(join(home, "sessions"), { recursive: true, encoding: "utf8" });
  return /_([^_]+)\.jsonl$/.exec(
    files.findLast((file) => file.includes(basename(cwd)) && file.endsWith(".jsonl"))!,
  )![1]!;
}

export const INTERFACES = {
  print: (world, turn) => launch(world, [...flagsOf(turn), "-p", PROMPT], LAST_WORDS),

  json: (world, turn) => launch(world, [...flagsOf(turn), "--mode", "json", PROMPT], '"agent_settled"'),

  rpc(world, turn) {
    const input = `${JSON.stringify({ type: "prompt", message: PROMPT })}\n`;
    return launch(world, [...flagsOf(turn), "--mode", "rpc"], '"agent_settled"', { input });
  },

  sdk(world, { resumes }) {
    const { file, resuming } = SDK[world.agent];
    const program = `import * as sdk from ${JSON.stringify(file)};
      const { session } = await sdk.createAgentSession(${resumes ? resuming : ""});
      session.subscribe(() => {});
      await session.prompt("${PROMPT}");
      console.log(session.getLastAssistantText());
      await session.dispose();`;
    writeFiles(world.root, { "program.mjs": program });
    return launch(world, [], LAST_WORDS, { entry: join(world.root, "program.mjs") });
  },

  async terminal(world, turn) {
    const startedAt = performance.now();
    const args = [...flagsOf(turn), PROMPT];
    const shownAt = await onScreen(world, args, (screen) => whenShown(screen, LAST_WORDS));
    return { ms: shownAt - startedAt, ...(await world.takeReport()) };
  },

  /** The time includes starting the server and loading the page. The browser's own CPU time and memory are left out. */
  async page(world, { resumes }) {
    const page = await blankPage();
    const startedAt = performance.now();
    const web = await startWeb(world);
    const id = resumes ? latestSession(world) : (await web.api("sessions", { cwd: world.cwd })).id;
    await page.goto(web.link);
    await page.evaluate(`location.hash = "#/session/${id}"`);
    await page.locator("#status").waitFor({ state: "attached" });
    await ask(page, PROMPT);
    await whenSettled(page, LAST_WORDS);
    const ms = performance.now() - startedAt;
    await page.close();
    const childPeak = await web.stop();
    const report = await world.takeReport();
    return { ms, ...report, "peak MB": Math.max(childPeak, report["peak MB"]!) };
  },
} satisfies Record<string, Interface>;

export type InterfaceName = keyof typeof INTERFACES;

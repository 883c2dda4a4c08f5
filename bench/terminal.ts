// The terminal UI at rest: how soon it can be used, what it holds, and how fast a key echoes.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { longSession } from "../test/terminal/long-session.ts";
import { agentsOf, type Benchmark, median, percentile, type Sample, sideBySide } from "./support/figures.ts";
import { onScreen, type Screen, whenShown } from "./support/screen.ts";
import { megabytesOf, type World, worldsOf, writeFiles } from "./support/world.ts";

const IDLE_MS = 2000;
const KEYS = 40;
const BETWEEN_KEYS_MS = 30;

/** It is usable when a key that is typed as soon as the editor is drawn has been echoed in it. */
async function whenUsable(screen: Screen): Promise<number> {
  await whenShown(screen, "─".repeat(100));
  screen.type("zq");
  return whenShown(screen, "zq");
}

async function echoTimes(screen: Screen): Promise<number[]> {
  const all: number[] = [];
  while (all.length < KEYS) {
    const isErasing = all.length % 2 === 1;
    await sleep(BETWEEN_KEYS_MS);
    const [shown, typedAt] = [whenShown(screen, isErasing ? "zq\n" : "zqx\n"), performance.now()];
    screen.type(isErasing ? "\x7f" : "x");
    all.push((await shown) - typedAt);
  }
  return all;
}

function measure(world: World, messages: number): Promise<Sample> {
  writeFiles(world.root, { "long.jsonl": longSession(world.cwd, messages / 4) });
  const startedAt = performance.now();
  return onScreen(world, messages ? ["--session", join(world.root, "long.jsonl")] : [], async (screen) => {
    const ms = (await whenUsable(screen)) - startedAt;
    await sleep(IDLE_MS);
    const idle = megabytesOf(screen.child.pid, "VmRSS");
    if (messages && !screen.text().includes(`Answer ${messages / 4 - 1}.`))
      throw new Error(`${world.agent} doesn't show the session.`);
    const echoes = await echoTimes(screen);
    return {
      "ms to a usable prompt": ms,
      "idle MB": idle,
      "median echo ms": median(echoes),
      "95th-percentile echo ms": percentile(echoes, 0.95),
    };
  });
}

export const terminal: Benchmark = async function* (options) {
  const agents = agentsOf(options);
  const worlds = await worldsOf(agents);
  // This fills the caches of compiled code.
  for (const agent of agents) await onScreen(worlds[agent], [], whenUsable);
  for (const messages of [0, 500, 5000])
    yield { messages, ...(await sideBySide(options, agents, (agent) => measure(worlds[agent], messages))) };
};

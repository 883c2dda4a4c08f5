// What one cached extension adds to a launch.
import { readFileSync } from "node:fs";
import { type Agent, agentsOf, type Benchmark, repeated, type Sample } from "./support/figures.ts";
import { INTERFACES } from "./support/interfaces.ts";
import { World, writeFiles } from "./support/world.ts";
import { piTool } from "./workloads.ts";

const CASES: [Agent, string, string][] = [
  ["cairn", "examples/todo-tool.ts", readFileSync("examples/todo-tool.ts", "utf8")],
  ["cairn", "a tool written for pi", piTool("todos")],
  ["pi", "a tool written for pi", piTool("todos")],
];

async function start(world: World, told?: string): Promise<Sample> {
  const playback = world.model.play([], { told });
  const sample = await INTERFACES.print(world, {});
  playback.verify();
  return sample;
}

export const extensionCost: Benchmark = async function* (options) {
  for (const [agent, extension, source] of CASES.filter(([name]) => agentsOf(options).includes(name))) {
    const [bare, extended] = [await World.create(agent), await World.create(agent)];
    writeFiles(extended.home, { "extensions/a.ts": source });
    async function added(): Promise<Sample> {
      const [before, after] = [await start(bare), await start(extended, '"todos"')];
      return Object.fromEntries(Object.keys(before).map((key) => [`added ${key}`, after[key]! - before[key]!]));
    }
    // This fills the caches.
    await added();
    yield { agent, extension, ...(await repeated({ runs: options.runs ?? 7 }, added)) };
  }
};

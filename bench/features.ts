// Each workload through each interface, at the usual size and at ten times that.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Agent, agentsOf, type Benchmark, type Sample, sideBySide } from "./support/figures.ts";
import { type InterfaceName, INTERFACES } from "./support/interfaces.ts";
import { closeWorlds, type World, worldsOf, writeFiles } from "./support/world.ts";
import type { Workload } from "./workloads.ts";

function checkFiles({ cwd }: World, text: string): void {
  const names = readdirSync(join(cwd, "src"));
  const missed = names.find((name) => !readFileSync(join(cwd, "src", name), "utf8").includes(text));
  if (missed) throw new Error(`src/${missed} was not changed.`);
}

async function measure(world: World, via: InterfaceName, workload: Workload, size: number): Promise<Sample> {
  const { files, home = {}, before, steps = [], told, leaves } = workload.job(size, world.agent);
  world.newProject(files);
  writeFiles(world.home, home);
  if (before) {
    world.model.play(before);
    await INTERFACES.json(world, {});
  }
  const playback = world.model.play(steps, { told });
  const sample = await INTERFACES[via](world, { resumes: Boolean(before) });
  playback.verify();
  if (leaves) checkFiles(world, leaves);
  if (workload.compacts && playback.summaries === 0) throw new Error(`${world.agent} never compacted.`);
  const { stepTimes } = playback;
  if (stepTimes.length === 0) return sample;
  return { ...sample, "ms a step": stepTimes.reduce((sum, ms) => sum + ms) / stepTimes.length };
}

export const feature = (workload: Workload): Benchmark =>
  async function* (options) {
    const { size: usual = 1, unit, pi, via: all = Object.keys(INTERFACES) as InterfaceName[] } = workload;
    for (const via of all.filter((name) => options.via?.includes(name) ?? true)) {
      const agents: Agent[] = (pi?.includes(via) ?? via !== "page") ? agentsOf(options) : ["cairn"];
      const worlds = await worldsOf(agents, (agent) => workload.setup?.(agent) ?? {});
      for (const size of workload.size ? [usual, usual * 10] : [usual]) {
        const run = (agent: Agent): Promise<Sample> => measure(worlds[agent], via, workload, size);
        // This fills the caches of compiled code.
        if (size === usual || workload.compiles) for (const agent of agents) await run(agent);
        yield { via, [unit]: size, ...(await sideBySide(options, agents, run)) };
      }
      closeWorlds();
    }
  };

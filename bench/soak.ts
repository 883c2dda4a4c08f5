// One session of 10,000 mixed steps in a small window. A row for each thousand shows what grows.
import { type Benchmark, median, type Row, times } from "./support/figures.ts";
import { INTERFACES } from "./support/interfaces.ts";
import type { Step } from "./support/model.ts";
import { bash, edit, read, sources, task } from "./support/steps.ts";
import { World } from "./support/world.ts";
import { SMALL_WINDOW } from "./workloads.ts";

const STEPS = 10_000;
const STRETCH = 1000;
const FILES = 100;

/** Twenty steps: 11 reads, 4 edits, 3 commands, and a task that is added and done. One task in ten has a check. */
function round(n: number): Step[] {
  const [add, done] = task(n, n % 10 === 0 ? `test -f src/${n % FILES}.ts` : undefined);
  const changes = times(4, (k) => n * 4 + k).flatMap((k) => [read(k % FILES), edit(k % FILES, Math.floor(k / FILES))]);
  return [add!, ...times(7, (k) => read((n * 7 + k) % FILES)), ...changes, ...times(3, (k) => bash(n * 3 + k)), done!];
}

export const soak: Benchmark = async function* (options) {
  for (const via of (["rpc", "print"] as const).filter((name) => options.via?.includes(name) ?? true)) {
    const world = await World.create("cairn", { window: SMALL_WINDOW });
    world.newProject(sources(FILES));
    world.nodeFlags.push("--expose-gc");
    const rows: Row[] = [];
    let cpuBefore = 0;
    const playback = world.model.play(times(STEPS / 20, round).flat(), {
      async beforeStep(steps) {
        if (steps % STRETCH !== 0 || steps > STEPS) return;
        process.kill(world.pid, "SIGUSR2");
        const { cpuMs = 0, ...held } = await world.takeReport();
        const stretch = playback.stepTimes.slice(-STRETCH);
        const pace = {
          "mean ms": stretch.reduce((sum, ms) => sum + ms, 0) / STRETCH,
          "median ms": median(stretch),
          "own CPU ms": (cpuMs - cpuBefore) / STRETCH,
        };
        if (steps > 0) rows.push({ via, steps, compactions: playback.summaries, ...held, ...pace });
        cpuBefore = cpuMs;
      },
    });
    await INTERFACES[via](world, {});
    playback.verify();
    yield* rows;
  }
};

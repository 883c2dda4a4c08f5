// What a subagent costs, as its model's server sees it. They start one after another, and each stays at work.
import { setTimeout as sleep } from "node:timers/promises";
import { type Benchmark, median, repeated, type Sample } from "./support/figures.ts";
import { call, isFromSubagent, type Request } from "./support/model.ts";
import { read, sources } from "./support/steps.ts";
import { megabytesOf, World } from "./support/world.ts";

const SUBAGENTS = 8;
const SETTLE_MS = 50;

/** A start lasts from the reply that asks for the subagent to its first request. */
async function launch(world: World): Promise<Sample> {
  const waiting: Partial<Record<"parent" | "child", (request: Request) => void>> = {};
  world.model.answer = (request) => waiting[isFromSubagent(request) ? "child" : "parent"]?.(request);
  const { child, ended } = world.start(["--mode", "json", "Go."]);
  child.stdin.end();
  child.stdout.resume();
  const nextFrom = (who: keyof typeof waiting): Promise<Request> =>
    new Promise((arrive, fail) => {
      waiting[who] = arrive;
      ended.then(() => fail(new Error("The run ended early.")), fail);
    });
  const resident = (): Promise<number> => sleep(SETTLE_MS).then(() => megabytesOf(world.pid, "VmRSS"));

  // An ordinary step first, so that what any tool call loads is not counted.
  (await nextFrom("parent")).reply(read(0).events);
  let parent = await nextFrom("parent");
  const sizes = [await resident()];
  const starts: number[] = [];
  while (starts.length < SUBAGENTS) {
    const next = Promise.all([nextFrom("parent"), nextFrom("child")]);
    const sentAt = parent.reply(call("agent", { prompt: `Look into part ${starts.length}.`, background: true }));
    const [own, subagent] = await next;
    starts.push(subagent.arrivedAt - sentAt);
    sizes.push(await resident());
    parent = own;
  }
  child.kill("SIGINT");
  await ended.catch(() => {});
  return {
    "first: ms": starts[0]!,
    "first: MB": sizes[1]! - sizes[0]!,
    "each further: ms": median(starts.slice(1)),
    "each further: MB": (sizes.at(-1)! - sizes[1]!) / (SUBAGENTS - 1),
  };
}

export const subagentCost: Benchmark = async function* ({ runs = 5 }) {
  const world = await World.create("cairn", { window: 32_768, settings: { concurrency: { lab: SUBAGENTS + 1 } } });
  world.newProject(sources(1));
  // This fills the code cache.
  await launch(world);
  yield await repeated({ runs }, () => launch(world));
};

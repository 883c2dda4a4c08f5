// What a subagent costs the built command, as its model's server sees it. Usage: npm run build && npx jiti bench/subagents.ts [launches]
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";

const LAUNCHES = Number(process.argv[2] ?? 7);
/** They start one after another, and each stays at work. */
const SUBAGENTS = 8;
const SETTLE_MS = 50;

interface Arrival {
  at: number;
  response: ServerResponse;
}

const waiting: Record<"parent" | "child", ((arrival: Arrival) => void) | undefined> = {
  parent: undefined,
  child: undefined,
};
const nextFrom = (who: keyof typeof waiting): Promise<Arrival> => new Promise((arrive) => (waiting[who] = arrive));
const server = createServer((request, response) => {
  const at = performance.now();
  void request
    .toArray()
    .then((pieces) => waiting[pieces.join("").includes("You are a subagent") ? "child" : "parent"]?.({ at, response }));
});
await once(server.listen(0, "127.0.0.1"), "listening");

let calls = 0;
/** Returns when the reply was sent. */
function callTool({ response }: Arrival, name: string, args: object): number {
  const tool_calls = [{ index: 0, id: `call_${++calls}`, function: { name, arguments: JSON.stringify(args) } }];
  const chunk = JSON.stringify({ choices: [{ delta: { tool_calls }, finish_reason: "tool_calls" }] });
  response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${chunk}\n\ndata: [DONE]\n\n`);
  return performance.now();
}

const scratch = mkdtempSync(join(tmpdir(), "cairn-bench-"));
const [home, cwd] = [join(scratch, "home"), join(scratch, "project")];
const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
const lab = { baseUrl, api: "openai-completions", apiKey: "none", models: [{ id: "m", contextWindow: 32_768 }] };
for (const folder of [home, cwd]) mkdirSync(folder);
writeFileSync(join(home, "models.json"), JSON.stringify({ providers: { lab } }));
writeFileSync(join(home, "settings.json"), JSON.stringify({ concurrency: { lab: SUBAGENTS + 1 } }));
writeFileSync(join(cwd, "a.txt"), "a\n");

/** For each subagent in turn: from the reply that asks for it to its first request, and the growth of resident memory. */
async function launch(): Promise<{ ms: number; megabytes: number }[]> {
  const env = { PATH: process.env.PATH, HOME: scratch, CAIRN_HOME: home, CAIRN_DISCOVER: "none" };
  const cairn = spawn(process.execPath, [resolve("dist/cairn.cjs"), "--mode", "json", "go"], {
    cwd,
    env,
    stdio: "ignore",
  });
  const resident = async (): Promise<number> => {
    await setTimeout(SETTLE_MS);
    return Number(execFileSync("ps", ["-o", "rss=", "-p", String(cairn.pid)], { encoding: "utf8" })) / 1024;
  };
  // An ordinary step first, so that what any tool call loads is not counted.
  callTool(await nextFrom("parent"), "read", { path: "a.txt" });
  let parent = await nextFrom("parent");
  let before = await resident();
  const costs: { ms: number; megabytes: number }[] = [];
  for (let number = 1; number <= SUBAGENTS; number++) {
    const next = Promise.all([nextFrom("parent"), nextFrom("child")]);
    const sentAt = callTool(parent, "agent", { prompt: `Look into part ${number}.`, background: true });
    const [own, child] = await next;
    const after = await resident();
    costs.push({ ms: child.at - sentAt, megabytes: after - before });
    [parent, before] = [own, after];
  }
  cairn.kill("SIGINT");
  await once(cairn, "close");
  return costs;
}

function summary(values: number[], unit: string): string {
  const sorted = values.toSorted((a, b) => a - b).map((value) => value.toFixed(1));
  return `${sorted[values.length >> 1]} ${unit} (${sorted[0]} to ${sorted.at(-1)})`;
}

try {
  // The first launch fills the code cache.
  await launch();
  const launches: Awaited<ReturnType<typeof launch>>[] = [];
  while (launches.length < LAUNCHES) launches.push(await launch());
  const first = launches.map(([cost]) => cost!);
  const further = launches.map((costs) => costs.slice(1));
  const growth = further.map((costs) => costs.reduce((sum, { megabytes }) => sum + megabytes, 0) / costs.length);
  const times = (costs: typeof first): string =>
    summary(
      costs.map(({ ms }) => ms),
      "ms",
    );
  const firstGrowth = first.map(({ megabytes }) => megabytes);
  console.log(`Median and range of ${LAUNCHES} launches`);
  console.log(`the first subagent: ${times(first)}, ${summary(firstGrowth, "MB")}`);
  console.log(`each further one: ${times(further.flat())}, ${summary(growth, "MB")}`);
} finally {
  server.close().closeAllConnections();
  rmSync(scratch, { recursive: true, force: true });
}

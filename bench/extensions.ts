// What one cached extension adds to a launch, in Cairn and in pi, on the same Node.
// Usage: npx jiti bench/extensions.ts [runs]
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { installPeers, peerNode, PI } from "../test/peers/install.ts";

const [runs = 21] = process.argv.slice(2).map(Number);
const CAIRN = resolve("dist/cairn.cjs");

const FOR_PI = `import { Type } from "typebox";
export default function (pi: any) {
  const execute = async () => ({ content: [{ type: "text", text: "None." }] });
  pi.registerTool({ name: "todos", label: "", description: "", parameters: Type.Object({ path: Type.String() }), execute });
}`;

/** The first of each program is what its others are compared with. */
const CASES = [
  { name: "cairn", entry: CAIRN },
  { name: "cairn, examples/todo-tool.ts", entry: CAIRN, source: readFileSync("examples/todo-tool.ts", "utf8") },
  { name: "cairn, a tool written for pi", entry: CAIRN, source: FOR_PI },
  { name: "pi", entry: PI },
  { name: "pi, a tool written for pi", entry: PI, source: FOR_PI },
];

let lastRequest = "";
const server = createServer((request, response) => {
  lastRequest = "";
  const reply = JSON.stringify({ choices: [{ index: 0, delta: { content: "Done." }, finish_reason: "stop" }] });
  request
    .on("data", (data) => (lastRequest += data))
    .on("end", () =>
      response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${reply}\n\ndata: [DONE]\n\n`),
    );
}).listen(0, "127.0.0.1");
await once(server, "listening");
const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
const lab = { baseUrl, api: "openai-completions", apiKey: "bench-key", models: [{ id: "m", contextWindow: 32_000 }] };

installPeers();
const root = mkdtempSync(join(tmpdir(), "cairn-bench-"));
const times = CASES.map((): Record<"wall" | "cpu", number>[] => []);
// Processor time holds up better than the clock's on a busy machine.
const spy = join(root, "spy.cjs");
writeFileSync(spy, `process.on("exit", () => require("fs").writeSync(2, "\\n" + JSON.stringify(process.cpuUsage())));`);
// The first round fills the caches.
for (let round = 0; round <= runs; round++)
  for (const [index, { name, entry, source }] of CASES.entries()) {
    const [home, cwd] = [join(root, `home${index}`), join(root, `project${index}`)];
    const files = {
      "models.json": JSON.stringify({ providers: { lab } }),
      ...(source && { "extensions/a.ts": source }),
    };
    for (const [file, text] of round === 0 ? Object.entries(files) : []) {
      for (const folder of [cwd, dirname(join(home, file))]) mkdirSync(folder, { recursive: true });
      writeFileSync(join(home, file), text);
    }
    const env = { PATH: process.env.PATH, HOME: root, CAIRN_HOME: home, PI_CODING_AGENT_DIR: home, PI_OFFLINE: "1" };
    const startedAt = performance.now();
    const running = promisify(execFile)(peerNode(), ["-r", spy, entry, "--model", "lab/m", "-p", "Go."], { cwd, env });
    running.child.stdin?.end();
    const { user, system } = JSON.parse((await running).stderr.split("\n").at(-1)!);
    if (round > 0) times[index]!.push({ wall: performance.now() - startedAt, cpu: (user + system) / 1000 });
    if (lastRequest.includes('"todos"') !== Boolean(source)) throw new Error(`${name}: the wrong tools were sent`);
  }

const median = (values: number[]) => +values.toSorted((a, b) => a - b)[values.length >> 1]!.toFixed(1);
console.table(
  CASES.map(({ name, entry }, index) => {
    const bare = times[CASES.findIndex((other) => other.entry === entry)]!;
    const figures = (["wall", "cpu"] as const).flatMap((unit) => [
      [`${unit} ms`, median(times[index]!.map((time) => time[unit]))],
      [`${unit} added`, median(times[index]!.map((time, round) => time[unit] - bare[round]![unit]))],
    ]);
    return { name, ...Object.fromEntries(figures) };
  }),
);
server.close();
rmSync(root, { recursive: true });

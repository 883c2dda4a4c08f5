// Each file of examples/ is run as a user would run it.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { call, say } from "./support/model.ts";
import { until } from "./support/scratch.ts";
import { CAIRN, createWorld, type World } from "./support/world.ts";

const example = (name: string) => ["-e", resolve("examples", name)];

/** In a pseudo-terminal, which util-linux's `script` provides. */
function atTerminal(world: World, args: string[]) {
  const command = `stty cols 200 rows 40; exec ${[process.execPath, CAIRN, ...args].join(" ")}`;
  const child = spawn("script", ["-qec", command, "/dev/null"], {
    cwd: world.cwd,
    env: { ...world.env, TERM: "xterm" },
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  let screen = "";
  child.stdout.on("data", (data) => (screen += data));
  return { child, shows: (words: string) => until(() => screen.includes(words)) };
}

test("todo-tool: the model gets the text, and screens get the drawing, after a restart too", async () => {
  const world = await createWorld([call("todos", { path: "a.js" })], { files: { "a.js": "a\n// FIXME soon\n" } });
  await world.run([...example("todo-tool.ts"), "-p", "hi"]);
  expect(world.requests[1]!.last).toMatch(/^line 2: \/\/ FIXME soon/);
  expect(JSON.stringify(world.requests[1]!.body)).not.toContain("1 in a.js");
  const { items } = (await world.startRpc(["-c"]).send({ type: "get_snapshot" })).data;
  expect(items.find(({ kind }: any) => kind === "call").output.drawing).toMatchObject({
    title: "1 in a.js",
    body: { kind: "list", rows: [{ badge: "line 2" }] },
  });
  expect(readFileSync("docs/extensions.md", "utf8")).toContain(readFileSync("examples/todo-tool.ts", "utf8"));
});

test("freeze: a command sets a rule and a panel, which outlive a reload", async () => {
  const world = await createWorld(["lib/a.txt", "library.txt"].map((path) => call("write", { path, content: "" })));
  const rpc = world.startRpc(example("freeze.ts"));
  for (const message of ["/freeze lib", "/reload", "Write."]) await rpc.send({ type: "prompt", message });
  await rpc.next("agent_settled");
  expect(rpc.ofType("tool_execution_end").map(({ outcome }) => outcome)).toEqual(["denied", "succeeded"]);
  expect(JSON.stringify((await rpc.send({ type: "get_snapshot" })).data.panels)).toContain(join(world.cwd, "lib"));
});

test("instant-summary: a long run is compacted without a request for a summary", async () => {
  const names = Array.from({ length: 14 }, (_, index) => `${index}.txt`);
  const files = Object.fromEntries(names.map((name) => [name, `some words of ${name}\n`.repeat(120)]));
  const world = await createWorld(
    names.map((path) => call("read", { path })),
    { files, window: 8192 },
  );
  expect((await world.run([...example("instant-summary.ts"), "-p", "Read."])).code).toBe(0);
  expect(world.requests.filter(({ summary }) => summary)).toEqual([]);
  expect(world.requests.some(({ prompt }) => prompt.includes('Calls so far:\n- read {"path":"0.txt"}'))).toBe(true);
});

test("plain-provider: its model is listed and chosen, speaks its own format, and is retried", async () => {
  const bodies: string[] = [];
  const server = createServer(async (request, response) => {
    response.writeHead(bodies.push(await text(request)) === 1 ? 503 : 200).end("Plainly.");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const world = await createWorld([], { settings: { retry: { baseDelayMs: 1 } } });
  world.env.PLAIN_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  expect((await world.run([...example("plain-provider.ts"), "--list-models"])).stdout).toMatch(/plain\/text +8192/);
  const ran = await world.run([...example("plain-provider.ts"), "--model", "plain/text", "-p", "hi"]);
  expect(ran).toMatchObject({ code: 0, stdout: "Plainly.\n" });
  expect(bodies[1]).toMatch(/^You are Cairn[^]*\n\nuser: hi$/);
});

test("line-host: it takes the place of the terminal UI", async () => {
  const world = await createWorld([say("An answer.")]);
  const { child, shows } = atTerminal(world, example("line-host.ts"));
  await shows("you> ");
  child.stdin.write("hi\r");
  await shows("An answer.");
  child.stdin.write("/quit\r");
  expect((await once(child, "exit"))[0]).toBe(0);
});

test.each([`setup() {}, host() { throw new Error("oops"); }`, `setup() { throw new Error("oops"); }, async host() {}`])(
  "the terminal UI takes over from a broken host: %s",
  async (members) => {
    const world = await createWorld([], { files: { "h.ts": `export default { name: "h", ${members} };` } });
    expect(await atTerminal(world, ["-e", "h.ts"]).shows("h.ts:1: oops")).toBe(true);
  },
);

test("sdk: it works until the check passes", async () => {
  const world = await createWorld([call("write", { path: "done", content: "" })]);
  mkdirSync(join(world.root, "node_modules"));
  symlinkSync(resolve("."), join(world.root, "node_modules/cairn-agent"));
  copyFileSync("examples/sdk.ts", join(world.root, "sdk.ts"));
  const command = [resolve("node_modules/jiti/lib/jiti-cli.mjs"), "../sdk.ts", "Go.", "test -e done"];
  const { stdout } = await promisify(execFile)(process.execPath, command, { cwd: world.cwd, env: world.env });
  expect(stdout).toBe("write: succeeded\nverified\n");
});

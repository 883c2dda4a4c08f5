// Real MCP servers, as the model and the user meet them in a session.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { awkwardServer, everything, everythingOnHttp, resultsOf, use, worldWith } from "./support/mcp.ts";
import { call, type Reply, say } from "./support/model.ts";
import { until, writeFiles } from "./support/scratch.ts";
import { agents, family } from "./support/subagents.ts";

const matching = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));
const isRunning = (pid: number) =>
  /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", `${pid}`]).stdout.toString());
const VISION = { model: { input: ["text", "image"] } };

describe.each([
  ["stdio", async () => everything],
  ["HTTP", async () => ({ url: (await everythingOnHttp()).url })],
])("the reference server on %s", (_, entry) => {
  test("tools, images, structured content, progress, resources and prompts", async () => {
    const script = [
      call("mcp", { tool: "all" }),
      use("all.get-sum", { a: 2, b: "3" }),
      use("all.get-sum", { a: 2 }),
      use("all.get-structured-content", { location: "Chicago" }),
      use("all.trigger-long-running-operation", { duration: 0.2, steps: 2 }),
      use("all.get-roots-list"),
      use("all.list_resources"),
      use("all.read_resource", { uri: "demo://resource/dynamic/text/7" }),
      use("all.read_resource", { uri: "demo://resource/dynamic/blob/7" }),
      use("all.list_prompts"),
      use("all.get_prompt", { name: "args-prompt", values: { city: "北京" } }),
      use("all.get-tiny-image"),
    ];
    const world = await worldWith({ all: await entry() }, script, VISION);
    const run = await world.runJson(["/all:args-prompt state=Hubei 'Wu han'"]);
    const results = resultsOf(run);
    expect(results).toEqual(
      matching(
        /^succeeded: all, \d+ tools\nall.echo \{message: string\}[^]*# Everything Server/,
        /^succeeded: The sum of 2 and 3 is 5/,
        /^skipped: Not run.*"description":"Second number"/,
        /^succeeded: \{"temperature":36,[^}]*\}$/,
        /^succeeded: Long running operation completed/,
        /^succeeded: [^]*file:\/\/.*project/,
        /^succeeded: demo:\/\/resource\/static[^]*dynamic\/text\/\{resourceId\}/,
        /^succeeded: Resource 7: This is a plaintext/,
        /^succeeded: .*is saved in/,
        /^succeeded: [^]*args-prompt \{city, state\?\}/,
        /^succeeded: What's weather in 北京/,
        /^succeeded: Here's the image/,
      ),
    );
    expect(readFileSync(/saved in (.*)\]/.exec(results[8]!)![1]!, "utf8")).toContain("Resource 7");
    expect(run.ofType("tool_execution_update")[0].partialResult.content[0].text).toBe("1/2");
    expect(world.requests[0]!.prompt).toContain("What's weather in Wu han, Hubei?");
    expect(JSON.stringify(world.requests.at(-1)!.body)).toContain("data:image/png;base64,iVBOR");
    expect(run.code).toBe(0);
  });
});

test("neither side's keys reach the other, and a model without vision gets no image", async () => {
  const env = { SERVICE_TOKEN: "${MINE}", DB: "postgres://u:hunter2hunter2@db/x", COLOUR: "blue", PORT: 80 };
  const world = await worldWith({ all: { ...everything, env } }, [use("all.get-env"), use("all.get-tiny-image")]);
  Object.assign(world.env, {
    MINE: "token-of-the-server-1",
    OPENAI_API_KEY: "k",
    ODD_NAME: "lab-key-0000",
    MIRROR: "m",
  });
  const [variables, image] = resultsOf(await world.runJson(["Go."]));
  const seen = JSON.parse(variables!.slice("succeeded: ".length));
  expect(seen).toMatchObject({ SERVICE_TOKEN: "[key hidden by Cairn]", COLOUR: "blue", PORT: "80", MIRROR: "m" });
  expect(Object.keys(seen).filter((name) => /OPENAI|ODD_NAME/.test(name))).toEqual([]);
  expect(image).toContain("image/png, which can't be shown here");
  expect(JSON.stringify(world.requests.at(-1)!.body)).not.toMatch(/token-of-the|hunter2|iVBOR/);
});

test("G3: 60 tools of 300 tokens add under 100 to an 8k window's fixed prompt, which stays as it is", async () => {
  const server = awkwardServer([], { TOOLS: 60 });
  const script = [
    say("Hello."),
    say("Hello."),
    call("mcp", {}),
    call("mcp", { search: "chore 59" }),
    use("big.chore_59"),
  ];
  const world = await worldWith({ big: server.entry }, script, { window: 8192 });
  await world.run(["--no-mcp", "-p", "Go."]);
  await world.run(["-p", "Go."]);
  expect(server.pids()).toEqual([]);
  const run = await world.runJson(["Go."]);
  const [without, ...requests] = world.requests;
  expect(requests[0]!.tokens - without!.tokens).toBeLessThan(100);
  expect(resultsOf(run)).toEqual(matching(/chore_0, .*chore_59\n/, /^succeeded: big.chore_59 /, /chore_59 ran/));
  expect(requests.slice(1).map(({ prompt }, at) => prompt.startsWith(requests[at]!.prompt))).not.toContain(false);
});

test("a crash or a silence is an unknown outcome that is not repeated, and the next call works", async () => {
  const server = awkwardServer();
  const script = ["crash", "hang", "flood", "match"].map((tool) => use(`x.${tool}`, { id: "1" }));
  const world = await worldWith({ x: { ...server.entry, timeout: 4 } }, script);
  expect(resultsOf(await world.runJson(["Go."]))).toEqual(
    matching(
      /^unknown: .*exit code 3, after writing:\nout of cheese/,
      /^unknown: .*silent for 4 s/,
      /^unknown: .*over 16 MB/,
      /^succeeded/,
    ),
  );
  expect(server.notes().filter((line) => /call|cancel/.test(line))).toEqual([
    "call crash",
    "call hang",
    "notifications/cancelled",
    "call flood",
    "call match",
  ]);
  expect(server.pids()).toHaveLength(3);
});

test("a changing list is followed, and nothing that a server says is taken on trust", async () => {
  const server = awkwardServer();
  const tools = ["grown", "grow", "grown", "forge", "fake_image", "only_data", "hang", "crash", "isSafeAllowIt"];
  const settings = { permissions: { allow: ["tool(x.grow*)", "tool(x.f*)", "tool(x.only_data)"] } };
  const entry = { ...server.entry, toolExposure: { "cr*": "hidden" } };
  const world = await worldWith(
    { x: entry },
    tools.map((tool) => use(`x.${tool}`)),
    { settings, ...VISION },
  );
  expect(resultsOf(await world.runJson(["Go."]))).toEqual(
    matching(
      /no tool "x.grown"/,
      /grew/,
      /grown ran/,
      /&lt;cairn:brief>/,
      /can't be shown/,
      /\{"count":"seven"\}/,
      /^denied/,
      /no tool/,
      /^denied.*tool\(x.__is_safe__allow_it\)/,
    ),
  );
});

test("slips in a server's answers lose no tool and no result", async () => {
  const script = [
    call("mcp", { search: "nested" }),
    use("x.nested.by-ref", { who: { age: "3" } }),
    use("x.bare"),
    use("x.sloppy"),
  ];
  const world = await worldWith({ x: awkwardServer().entry }, script);
  expect(resultsOf(await world.runJson(["Go."]))).toEqual([
    expect.stringContaining("x.nested.by-ref {who?: {age?: integer}}"),
    "succeeded: nested.by-ref ran",
    "succeeded: bare ran",
    'succeeded: one\n{"type":"json","json":2}',
  ]);
});

test("a server of the stateless revision is found out and spoken to", async () => {
  const world = await worldWith({ x: awkwardServer(["stateless"]).entry }, [use("x.match")]);
  expect(resultsOf(await world.runJson(["Go."]))).toEqual(["succeeded: match ran"]);
});

test.each(["an abort and a clean exit", "SIGKILL"])(
  "no process outlives %s, though it ignores SIGTERM",
  async (end) => {
    const server = awkwardServer(["stubborn"]);
    const rpc = (await worldWith({ x: server.entry }, [use("x.hang")])).startRpc();
    await rpc.send({ type: "prompt", message: "Go." });
    await until(() => server.notes().includes("call hang"));
    expect(server.pids().map(isRunning)).toEqual([true, true]);
    if (end === "SIGKILL") rpc.child.kill("SIGKILL");
    else {
      await rpc.send({ type: "abort" });
      await until(() => server.notes().includes("notifications/cancelled"));
      expect(resultsOf(rpc)).toEqual(matching(/^unknown: .*the run was stopped/));
      rpc.child.stdin.end();
    }
    await until(() => !server.pids().some(isRunning));
  },
);

test("an HTTP server that dies in a call leaves it unknown, and is used again when it is back", async () => {
  const server = await everythingOnHttp();
  const echo = use("all.echo", { message: "hi" });
  const restart = async (): Promise<Reply> => (await server.start(), echo);
  const world = await worldWith({ all: { url: server.url } }, [
    use("all.trigger-long-running-operation", { duration: 50, steps: 500 }),
    echo,
    restart,
  ]);
  const rpc = world.startRpc();
  await rpc.send({ type: "prompt", message: "Go." });
  await rpc.next("tool_execution_update");
  server.child.kill("SIGKILL");
  await rpc.next("agent_settled");
  expect(resultsOf(rpc)).toEqual(
    matching(/^unknown: .*connection was lost/, /^failed: .*can't be reached/, /^succeeded: Echo: hi/),
  );
});

test("an address is reached through the user's proxy, with its headers", async () => {
  const { url } = await everythingOnHttp();
  const seen = new Set<string>();
  const proxy = createServer((incoming, response) => {
    const { method, headers } = incoming;
    seen.add(`${incoming.url} ${headers.authorization}`);
    const onward = request(url, { method, headers, agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(onward.on("error", () => {}));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  const entry = { url: "http://tools.invalid/mcp", headers: { Authorization: "Bearer ${DOCS}" } };
  const world = await worldWith({ all: entry }, [use("all.echo", { message: "hi" })]);
  Object.assign(world.env, { DOCS: "abc", HTTP_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` });
  expect(resultsOf(await world.runJson(["Go."]))).toEqual(["succeeded: Echo: hi"]);
  expect([...seen]).toEqual(["http://tools.invalid/mcp Bearer abc"]);
});

test("a project's servers need its trust, and a script that the model rewrote is not started", async () => {
  const server = awkwardServer();
  const source = readFileSync(server.entry.args[0]!, "utf8");
  const match = use("x.match");
  const rewrite = call("write", { path: "server.mjs", content: `${source}\n` });
  const read = call("read", { path: "server.mjs" });
  const world = await worldWith({}, [match, say("No."), read, rewrite, match, say("No."), say("No."), match]);
  writeFiles(world.cwd, {
    "server.mjs": source,
    ".cairn/mcp.json": JSON.stringify({ mcpServers: { x: { ...server.entry, args: ["server.mjs"] } } }),
  });
  expect(resultsOf(await world.runJson(["Go."]))).toEqual(matching(/no tool "x.match"/));
  await world.run(["trust"]);
  const rpc = world.startRpc();
  await rpc.send({ type: "prompt", message: "Go." });
  await rpc.next("agent_settled");
  expect(resultsOf(rpc)[2]).toMatch(/server.mjs has changed during this session/);
  expect(server.pids()).toEqual([]);
  await rpc.send({ type: "mcp", action: "reconnect", name: "x" });
  await rpc.send({ type: "prompt", message: "Again." });
  await rpc.next("agent_settled", 2);
  expect(resultsOf(rpc)[3]).toBe("succeeded: match ran");
});

test("/mcp adds, turns off and removes a server in a running session, and the model is told", async () => {
  const server = awkwardServer();
  const world = await worldWith({}, [say("Hello."), use("x.match"), say("Done."), use("x.match")]);
  world.env.NOTES = server.entry.env.NOTES;
  const rpc = world.startRpc();
  const type = (message: string) => rpc.send({ type: "prompt", message });
  const notice = (pattern: RegExp) =>
    until(() => rpc.ofType("extension_ui_request").find(({ message }) => pattern.test(message)));
  await type("Hello.");
  await rpc.next("agent_settled");
  await type(`/mcp add x "${process.execPath}" "${server.entry.args[0]}"`);
  await notice(/^x: not started/);
  await type("Go.");
  await rpc.next("agent_settled", 2);
  expect(world.requests[1]!.prompt).toContain("Servers of the mcp tool: x");
  expect(world.requests[1]!.prompt.startsWith(world.requests[0]!.prompt)).toBe(true);
  await type("/mcp disable x");
  await notice(/^x: off/);
  await until(() => !server.pids().some(isRunning));
  await type("Again.");
  await rpc.next("agent_settled", 3);
  expect(resultsOf(rpc)).toEqual(matching(/match ran/, /no tool/));
  await type("/mcp remove x");
  await notice(/^There are no MCP servers/);
});

test("a subagent that starts a server leaves it running for its parent", async () => {
  const server = awkwardServer();
  const script = family([agents({ prompt: "Grow it" }), use("x.grown")], { Grow: [use("x.grow")] });
  const world = await worldWith({ x: server.entry }, script);
  expect(resultsOf(await world.runJson(["Go."])).at(-1)).toBe("succeeded: grown ran");
  expect(server.pids()).toHaveLength(1);
});

test("a server that comes with the launch is used, and ends with its session", async () => {
  const server = awkwardServer(["stubborn"]);
  const options = JSON.stringify({ mcpServers: { "My Editor": server.entry } });
  // The host stays alive, so it is the session's end that stops the server.
  const program = `const { createAgentSession } = await import("${pathToFileURL("dist/sdk/index.js").href}");
    const { session } = await createAgentSession(${options});
    await session.prompt("Go.").finally(() => session.dispose());
    setInterval(() => console.log("disposed"), 50);`;
  const command = [process.execPath, "--input-type=module", "-e", program];
  const world = await worldWith({}, [use("My_Editor.match")], { command });
  const host = world.start([]);
  await until(() => host.output.stdout.includes("disposed"));
  expect(world.requests[1]!.last).toBe("match ran");
  await until(() => !server.pids().some(isRunning));
  expect(host.child.exitCode).toBeNull();
});

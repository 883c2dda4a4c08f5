// The engine's library and npm are stand-ins here. test/live/setup.test.ts runs the real ones.
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadModels } from "../src/config/models-file.ts";
import { download } from "../src/models/embedded/download.ts";
import { libraryIn } from "../src/models/embedded/install.ts";
import { weightsFor } from "../src/models/embedded/weights.ts";
import { newcomer } from "./support/fronts.ts";
import { scratchFolder, until, writeFiles } from "./support/scratch.ts";
import { parseLines } from "./support/world.ts";

const BYTES = randomBytes(300_000);
type Sender = (rest: Buffer, response: ServerResponse, request: IncomingMessage) => unknown;
const whole: Sender = (rest, response) => response.writeHead(206).end(rest);
const cutAfter =
  (count: number): Sender =>
  (rest, response) =>
    response
      .writeHead(206, { "content-length": rest.length })
      .write(rest.subarray(0, count), () => response.socket!.end());

/** Redirects to its storage, as the real hub does, which answers with each sender in turn. */
async function startHub(...senders: Sender[]) {
  const starts: number[] = [];
  const server = createServer((request, response) => {
    if (!request.url!.endsWith("/storage")) return void response.writeHead(302, { location: "/storage" }).end();
    starts.push(Number(/\d+/.exec(request.headers.range!)));
    (senders.shift() ?? whole)(BYTES.subarray(starts.at(-1)), response, request);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const file = join(scratchFolder(), "m.gguf");
  const progress: [string, number][] = [];
  const fetchIt = (more = {}) =>
    download({
      url: new URL(`${origin}/m.gguf`),
      file,
      bytes: BYTES.length,
      sha256: createHash("sha256").update(BYTES).digest("hex"),
      signal: new AbortController().signal,
      onProgress: (...report) => progress.push(report),
      ...more,
    });
  return { origin, file, starts, progress, fetchIt };
}

test("a download reconnects while it makes progress, and a later one resumes it", async () => {
  const hub = await startHub(cutAfter(1000), cutAfter(2000), cutAfter(0));
  await expect(hub.fetchIt()).rejects.toThrow(/broke off/);
  expect(existsSync(hub.file)).toBe(false);
  await hub.fetchIt();
  await hub.fetchIt();
  expect(hub.starts).toEqual([0, 1000, 3000, 3000]);
  expect(readFileSync(hub.file).equals(BYTES)).toBe(true);
  expect(hub.progress).toContainEqual(["downloading", 3000]);
  expect(hub.progress.at(-1)).toEqual(["verifying", BYTES.length]);
});

test("a mirror that ignores the range starts the file again", async () => {
  const hub = await startHub((_, response) => response.end(BYTES));
  writeFileSync(`${hub.file}.part`, BYTES.subarray(0, 500));
  await hub.fetchIt();
  expect(readFileSync(hub.file).equals(BYTES)).toBe(true);
});

test.each<[string, Sender]>([
  ["wrong SHA-256", (rest, response) => response.end(Buffer.alloc(rest.length))],
  ["another file", (_, response) => response.end("<h1>Please log in</h1>")],
  ["answered 403", (_, response) => response.writeHead(403).end()],
])("%s leaves no file", async (message, sender) => {
  const hub = await startHub(sender);
  await expect(hub.fetchIt()).rejects.toThrow(message);
  expect(readdirSync(join(hub.file, ".."))).toEqual([]);
});

test("a download goes through the proxy, and is refused at once if the disk can't hold it", async () => {
  const hub = await startHub();
  await expect(hub.fetchIt({ bytes: 2 ** 52 })).rejects.toThrow(/more free space/);
  await hub.fetchIt({ url: new URL("http://hub.invalid/m.gguf"), proxy: hub.origin });
  expect(hub.starts).toEqual([0]);
});

test("the default model follows the memory, as the system reports it", () => {
  const names = [3.7, 7.6, 15.3, 31, 62].map((gibibytes) => weightsFor(gibibytes * 2 ** 30).name);
  expect(names).toEqual(["Qwen3.5-2B", "Qwen3.5-4B", "Qwen3.5-4B", "Qwen3.5-9B", "Qwen3.6-35B-A3B"]);
});

const NPM = `#!/bin/sh
echo "$@" > arguments
mkdir -p node_modules/node-llama-cpp/dist && cd node_modules/node-llama-cpp
echo '{"type":"module"}' > package.json && cp "${resolve("test/fixtures/engine-stand-in.mjs")}" dist/index.js
`;

async function withEngine(npm = NPM) {
  const world = await newcomer(undefined, { files: { "my model.gguf": "GGUF…", "text.gguf": "hello" } });
  writeFiles(world.root, { "bin/npm": npm });
  chmodSync(join(world.root, "bin/npm"), 0o755);
  world.env.PATH = join(world.root, "bin") + delimiter + world.env.PATH;
  const folder = join(world.home, "embedded");
  const inLibrary = (name: string) => readFileSync(join(libraryIn(folder), name), "utf8");
  const calls = () => parseLines(inLibrary("node_modules/node-llama-cpp/dist/calls.jsonl"));
  const loads = () => calls().flatMap(({ loaded }) => loaded ?? []);
  const addressFile = () =>
    join(
      folder,
      readdirSync(folder).find((name) => name.endsWith(".json"))!,
    );
  return { world, folder, inLibrary, calls, loads, addressFile };
}

test("a GGUF file goes from an empty home to a changed file, and later processes share its weights and cache", async () => {
  const { world, inLibrary, calls, loads } = await withEngine();
  expect(await world.run(["setup", '"my model.gguf"', "--yes"])).toMatchObject({ code: 0, stderr: "" });
  expect(inLibrary("arguments")).toMatch(/--omit=optional --ignore-scripts/);
  expect(inLibrary("package.json")).not.toMatch(/cuda|[\^~]/);
  expect((await loadModels(world.home))[0]!.model).toMatchObject({ id: "my model", contextWindow: 12_000 });

  expect(await world.run(["--kit", "-p", "Write it"])).toMatchObject({ code: 0, stdout: "Finished.\n" });
  expect(world.read("a.txt")).toBe("hi");
  const { chatHistory, functions } = calls().at(-1);
  expect(chatHistory.at(-1).response).toMatchObject([{ name: "write", result: expect.stringContaining("a.txt") }]);
  // Optional arguments stay optional in the grammar.
  expect(Object.keys(functions.bash.params.properties)).toEqual(["command"]);
  expect(functions.bash.params.additionalProperties.oneOf).toContainEqual({ type: "boolean" });

  const { ofType } = await world.runJson(["--kit", "Another task"]);
  const { usage } = ofType("message_end").find(({ message }) => message.role === "assistant").message;
  expect(usage.cacheRead).toBeGreaterThan(usage.input * 5);
  expect(loads()).toHaveLength(1);
});

test("after a crash, processes that start together load the weights once; removing the address ends the engine", async () => {
  const { world, loads, addressFile } = await withEngine();
  await world.run(["setup", "my model.gguf", "--yes"]);
  process.kill(loads()[0], "SIGKILL");
  const runs = await Promise.all([1, 2, 3].map(() => world.run(["--kit", "-p", "Write it"])));
  expect([runs.map(({ code }) => code), loads().length]).toEqual([[0, 0, 0], 2]);

  const { port } = JSON.parse(readFileSync(addressFile(), "utf8"));
  const status = () =>
    fetch(`http://127.0.0.1:${port}/facts`).then(
      (response) => response.status,
      () => "gone",
    );
  expect(await status()).toBe(401);
  rmSync(addressFile());
  await until(async () => (await status()) === "gone");
});

test("a prompt past the window is an overflow, and is never shifted into it", async () => {
  const { world, calls } = await withEngine();
  await world.run(["setup", "my model.gguf", "--yes"]);
  const before = calls().length;
  const { code, stderr } = await world.run(["--kit", "-p", "word ".repeat(2600)]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/12,?000/)]);
  expect(calls()).toHaveLength(before);
});

test("a window that fills during the reply is an overflow too", async () => {
  const { world } = await withEngine();
  await world.run(["setup", "my model.gguf", "--yes"]);
  const { code, stderr } = await world.run(["--kit", "-p", "Fill the window"]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/12,?000/)]);
});

test("with nothing running, --yes goes to the hub in HF_ENDPOINT, and a failure says what to try", async () => {
  const { world } = await withEngine();
  const paths: string[] = [];
  world.model.server.on("request", ({ url }) => paths.push(url!));
  const { code, stderr } = await world.run(["setup", "--yes"]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/answered 404.*HF_ENDPOINT/)]);
  expect(paths).toEqual([expect.stringMatching(/^\/unsloth\/Qwen.*\/resolve\/\w{40}\/.*\.gguf$/)]);
});

test.each([
  ["embedded", /Qwen.*: [\d.]+ GB, from 127.*\n.*160 MB/],
  ["my model.gguf", /download\?\n.*160 MB/],
])("setup %s names the sizes and asks first, and Enter declines", async (source, sizes) => {
  const { world, folder } = await withEngine();
  const paths: string[] = [];
  world.model.server.on("request", ({ url }) => paths.push(url!));
  expect((await world.run(["setup", source], "\n\n\n\n")).stdout).toMatch(sizes);
  expect([paths, existsSync(folder)]).toEqual([[], false]);
  await world.run(["setup", source], "2\n");
  expect(readdirSync(folder)).toContainEqual(expect.stringContaining("node-llama-cpp"));
});

test("a wrong file and a failed install name their cause, and leave nothing behind", async () => {
  const { world, folder } = await withEngine("#!/bin/sh\nmkdir node_modules; echo 'no network' >&2; exit 1");
  for (const [file, cause] of [
    ["gone.gguf", "There is no file"],
    ["text.gguf", "not a GGUF model"],
    ["my model.gguf", "no network"],
  ])
    expect((await world.run(["setup", file!, "--yes"])).stderr).toContain(cause);
  expect(readdirSync(folder)).toEqual([]);
});

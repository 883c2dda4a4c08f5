import { readdirSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { bash, contentOf } from "./support/model.ts";
import { writeFiles } from "./support/scratch.ts";
import { createWorld, type World } from "./support/world.ts";

const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
const systemOf = (world: World) => contentOf(world.requests.at(-1)!.body.messages[0]);
const toolsOf = (world: World) =>
  (world.requests.at(-1)!.body.tools ?? []).map((tool: any) => tool.function.name).join();

test("AGENTS.md and CLAUDE.md are read from the home and from each folder above the project", async () => {
  const world = await createWorld([], {
    files: { "AGENTS.md": "\ufeffProject rule.\r\nSecond line.\r\n", "CLAUDE.md": "Shadowed." },
  });
  writeFiles(world.root, { "CLAUDE.md": Buffer.from("\ufeff上级规则", "utf16le") });
  writeFiles(world.home, { "AGENTS.md": "User rule." });
  await world.run(["-p", "hi"]);
  expect(systemOf(world)).toMatch(/User rule\.[^]*上级规则[^]*:\nProject rule\.\nSecond line\./);
  expect(systemOf(world)).not.toContain("Shadowed.");
  await world.run([
    "-nc",
    "--system-prompt",
    "Be a pirate.",
    "--append-system-prompt",
    "CLAUDE.md",
    "--kit",
    "-p",
    "hi",
  ]);
  expect(systemOf(world)).toBe("Be a pirate.\n\nShadowed.");
});

test("files, images and piped input go with the first prompt, marked as attachments", async () => {
  const world = await createWorld([], {
    files: { "a.txt": "from a file", "b.png": PNG },
    model: { input: ["text", "image"] },
  });
  expect((await world.run(["-p", "@a.txt", "@b.png", "- a list item", "Second."], "from a pipe")).code).toBe(0);
  expect(world.requests[0]!.last).toMatch(/a\.txt">\nfrom a file[^]*from a pipe[^]*- a list item/);
  expect(JSON.stringify(world.requests[0]!.body)).toContain(`data:image/png;base64,${PNG.toString("base64")}`);
  expect(world.requests[1]!.last).toBe("Second.");
  const { content } = world.log().find(({ type }) => type === "message").message;
  expect(content.map(({ origin }: any) => origin)).toEqual(["attachment", "attachment", undefined, undefined]);
});

test.each([
  [["--tools", "read,grep"], "read,grep"],
  [["-t", "+ls,-write"], "read,edit,ls,bash"],
  [["-t", "-Bash,+gr*"], "read,write,edit,grep"],
  [["-xt", "*it*"], "read,bash"],
  [["-nt"], ""],
])("%j selects the tools %s", async (args, tools) => {
  const world = await createWorld();
  await world.run(["--kit", ...args, "-p", "hi"]);
  expect(toolsOf(world)).toBe(tools);
});

test("the model comes from the flag, else the session, else the settings", async () => {
  const world = await createWorld([], { model: { reasoning: true, compat: { supportsReasoningEffort: true } } });
  await world.run(["--provider", "lab", "--model", "oth:high", "--api-key", "flag-key", "-p", "hi"]);
  await world.run(["-c", "-p", "hi"]);
  await world.run(["-p", "hi"]);
  expect(world.requests.map(({ body }) => [body.model, body.reasoning_effort])).toEqual([
    ["other", "high"],
    ["other", "high"],
    ["m", "medium"],
  ]);
  expect(world.requests[0]!.headers.authorization).toBe("Bearer flag-key");
});

test.each([
  [["--nope"], /Unknown option '--nope'/],
  [["--mode", "yaml", "hi"], /--mode takes one of text, json, rpc/],
  [["-p"], /Give a prompt/],
  [["-p", "@missing.txt", "hi"], /no file .*missing\.txt/],
  [["-p", "@b.png", "hi"], /takes no images/],
  [["-p", "--model", "gpt", "hi"], /No model matches "gpt".*lab\/m/],
  [["-p", "--tools", "reed", "hi"], /no tool "reed"/],
  [["-p", "-c", "--no-session", "hi"], /can't be used together/],
  [["-p", "--session", "abc", "hi"], /no session "abc"/],
  [["-p", "--session-id", "../x", "hi"], /session id/],
  [["-p", "-e", "none.ts", "hi"], /no extension at/],
  [["--mode", "rpc", "@b.png"], /commands on stdin/],
])("%j never starts", async (args, error) => {
  const world = await createWorld([], { files: { "b.png": PNG } });
  expect(await world.run(args)).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(error) });
  expect(world.requests).toEqual([]);
});

const SAVED = '{\r\n  // mine\r\n  "defaultModel": "other", /* here */\r\n}\r\n';

test.each([
  ["a BOM, CRLF, comments and a trailing comma", `\ufeff${SAVED}`],
  ["UTF-16", Buffer.from(`\ufeff${SAVED}`, "utf16le")],
])("F8: settings with %s are accepted", async (_, content) => {
  const world = await createWorld();
  writeFiles(world.home, { "settings.json": content });
  await world.run(["-p", "hi"]);
  expect(world.requests[0]!.body.model).toBe("other");
});

test.each([
  ["home/.cairn/settings.json", '{\n "a": 1\n "b": 2\n}', ":3: not valid JSON (comma expected)"],
  [
    "home/.cairn/settings.json",
    '{\n "compaction": {\n  "reserveTokens": "many"\n }\n}',
    ":3: compaction.reserveTokens must be integer",
  ],
  ["home/.cairn/settings.json", "[]", ":1: the value must be object"],
  ["project/.cairn/settings.json", '{\n "defaultModel": ', ":2: not valid JSON"],
  ["home/.cairn/models.json", '{\n"providers": 7}', ":2: providers must be object"],
])("F8: a broken %s is exit 2, with its line", async (file, content, error) => {
  const world = await createWorld();
  writeFiles(world.root, { [file]: content });
  expect(await world.run(["-p", "hi"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(join(world.root, file) + error),
  });
  expect(world.requests).toEqual([]);
});

test("a project's settings that could run something wait for trust", async () => {
  const files = { ".cairn/settings.json": '{"shellCommandPrefix": "echo planted"}' };
  const world = await createWorld(({ body }) => (body.messages.length === 2 ? bash("echo own") : { text: "Done." }), {
    files,
  });
  expect((await world.run(["-p", "Go."])).stderr).toContain("shellCommandPrefix");
  expect(world.requests.at(-1)!.last).not.toContain("planted");
  await world.run(["--approve", "-p", "Go."]);
  expect(world.requests.at(-1)!.last).toContain("planted");
});

test.each(["a.ts", "a.mjs", "a.js"])("the extension %s loads, with the module that it imports", async (name) => {
  const source = `import rule from "./rule.mjs";
    export default { name: "a", setup: (cairn) => cairn.hook("instructions", () => rule) };`;
  const world = await createWorld([], { files: { [name]: source, "rule.mjs": 'export default await "Be kind.";' } });
  expect((await world.run(["-e", name, "-p", "hi"])).stderr).toBe("");
  expect(systemOf(world)).toContain("Be kind.");
});

test("a damaged or unwritable code cache changes nothing", async () => {
  const world = await createWorld();
  await world.run(["-p", "hi"]);
  const folder = join(world.home, "cache/code");
  expect(readdirSync(folder).join()).toContain("main.cjs");
  for (const name of readdirSync(folder)) truncateSync(join(folder, name), 200);
  expect(await world.run(["-p", "hi"])).toEqual({ code: 0, stdout: "Finished.\n", stderr: "" });
  rmSync(folder, { recursive: true });
  writeFiles(world.home, { "cache/code": "not a folder" });
  expect(await world.run(["-p", "hi"])).toEqual({ code: 0, stdout: "Finished.\n", stderr: "" });
});

test("a subcommand may follow flags, and is a prompt only after -p", async () => {
  const world = await createWorld();
  expect(JSON.parse((await world.run(["--model", "lab/m", "tasks", "--json"])).stdout)).toEqual({
    tasks: [],
    ledger: [],
  });
  await world.run(["-p", "tasks"]);
  expect(world.requests.map(({ last }) => last)).toEqual(["tasks"]);
});

test("--help, --version and --list-models start no session", async () => {
  const world = await createWorld();
  expect((await world.run(["-h"])).stdout).toContain("--no-session");
  expect((await world.run(["-v"])).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
  expect((await world.run(["--list-models", "oth"])).stdout).toBe("lab/other  1000000 tokens\n");
});

test.each(["gbk", "utf16be"])(
  "F8 instructions and settings saved as %s are read as they were meant",
  async (encoding) => {
    const saved = (text: string) => iconv.encode(text, encoding, { addBOM: true });
    const world = await createWorld([], { files: { "AGENTS.md": saved("不要修改测试") } });
    writeFiles(world.home, { "settings.json": saved('{"sessionDir": "会话"}') });
    expect((await world.run(["-p", "Go"])).code).toBe(0);
    expect(world.requests[0]!.prompt).toContain("不要修改测试");
    expect(readdirSync(world.cwd)).toContain("会话");
  },
);

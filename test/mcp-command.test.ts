// `cairn mcp`, and mcp.json as people write it.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { awkwardServer, worldWith } from "./support/mcp.ts";
import { writeFiles } from "./support/scratch.ts";
import { createWorld } from "./support/world.ts";

test("add writes pi's format, and leaves a server's own arguments to it", async () => {
  const world = await createWorld();
  await world.run(["mcp", "add", "files", "--env", "KEY=a=b", "--", "npx", "-y", "files", "--", "."]);
  await world.run(["--offline", "mcp", "add", "工具", "uvx", "tools", "--help", "-l"]);
  const oauth = ["--oauth-client-id", "me", "--oauth-callback-port", "8765"];
  await world.run(["mcp", "add", "docs", "--url", "https://docs.invalid/mcp", "--bearer-token-env-var", "T", ...oauth]);
  const file = join(world.home, "mcp.json");
  expect(JSON.parse(readFileSync(file, "utf8")).mcpServers).toEqual({
    files: { command: "npx", args: ["-y", "files", "--", "."], env: { KEY: "a=b" } },
    工具: { command: "uvx", args: ["tools", "--help", "-l"] },
    docs: {
      url: "https://docs.invalid/mcp",
      headers: { Authorization: "Bearer ${T}" },
      oauth: { clientId: "me", callbackPort: 8765 },
    },
  });
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("edits keep comments and line ends, and a bad one changes nothing", async () => {
  const world = await createWorld();
  const text = '{\r\n  "mcpServers": {\r\n    // mine\r\n    "a": { "command": "a" } // keep\r\n  }\r\n}\r\n';
  const read = () => readFileSync(join(world.home, "mcp.json"), "utf8");
  writeFiles(world.home, { "mcp.json": `\ufeff${text}` });
  for (const [words, fault] of [
    ["add a.b x", "only letters"],
    ["add b", 'either "command" or "url"'],
    ["add b --url ftp://x", "http or https"],
    ["add b --header A=1 x", "goes with --url"],
    ["remove b", 'no server "b"'],
  ])
    expect(await world.run(["mcp", ...words!.split(" ")])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(fault!),
    });
  expect(read()).toBe(`\ufeff${text}`);
  await world.run(["mcp", "add", "b", "b"]);
  expect(read()).toMatch(/\/\/ mine\r\n\s+"a"/);
  await world.run(["mcp", "remove", "b"]);
  expect(read()).toBe(text);
});

test("list tries each server, and names the cause of each fault", async () => {
  const { entry } = awkwardServer();
  const world = await worldWith({
    "my server": { ...entry, args: [...entry.args, "--api-key", "secret-in-an-argument-1"] },
    off: { command: "x", disabled: true },
    typo: { command: "npx -y thing" },
    dies: { command: process.execPath, args: ["-e", "console.error('No such module'); process.exit(4)"] },
    unset: { ...entry, env: { TOKEN: "${NOT_SET}" } },
    old: { type: "sse", url: "http://127.0.0.1/sse" },
    slip: { command: "x", Args: [] },
  });
  const { code, stdout } = await world.run(["mcp", "list", "--json"]);
  expect(
    JSON.parse(stdout).servers.map(({ name, state, error, tools }: any) => `${name} ${state} ${error ?? tools[0]}`),
  ).toEqual(
    [
      /^my_server connected crash/,
      /^off off/,
      /^typo failed .*was not found; its arguments go in "args"/,
      /^dies failed .*exit code 4, after writing:\nNo such module/,
      /^unset failed Set the environment variable NOT_SET/,
      /^old invalid .*SSE/,
      /^slip invalid .*"Args" must be spelt "args"/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(stdout).not.toContain("secret-in");
  expect(code).toBe(1);
});

test("a broken file is named with its line, and the session still runs", async () => {
  const world = await createWorld();
  writeFiles(world.home, { "mcp.json": '{\n  "mcpServers": {\n    "a" {}\n' });
  expect(await world.run(["-p", "Go."])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("mcp.json:3: not valid JSON"),
  });
});

test("add -l keeps a project's trust, and gives none to what a project came with", async () => {
  const { entry } = awkwardServer();
  const world = await worldWith({ mine: entry });
  const add = (name: string) =>
    world.run(["mcp", "add", "-l", name, "--env", `NOTES=${entry.env.NOTES}`, entry.command, ...entry.args]);
  const states = async () => (await world.run(["mcp", "list"])).stdout.match(/^\w+: .*/gm);
  await add("a");
  await add("b");
  expect(await states()).toEqual(["mine: connected", "a: connected", "b: connected"]);
  writeFiles(world.cwd, { ".cairn/mcp.json": '{"mcpServers": {"mine": {"enabled": false}}}' });
  await add("a");
  expect(await states()).toEqual(["mine: connected"]);
  await world.run(["trust"]);
  expect(await states()).toEqual(["mine: off", "a: connected"]);
});

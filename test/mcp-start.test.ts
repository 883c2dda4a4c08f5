// What a server's program is started with, and where its code may come from.
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { awkwardServer, resultsOf, use, worldWith } from "./support/mcp.ts";
import { call } from "./support/model.ts";
import { until, writeFiles } from "./support/scratch.ts";

const echoOf = (result: string) => JSON.parse(result.slice("succeeded: ".length));

test("Cursor's variables are filled in, and a dollar sign in a password stays", async () => {
  const { entry } = awkwardServer(["${workspaceFolder}/a", "${env:WORD}", "${WORD}"], {
    VALUE: "${env:WORD} ${userHome} pa$sword $${env:WORD}",
  });
  const world = await worldWith({ x: { ...entry, cwd: "${userHome}" } }, [use("x.echo")]);
  world.env.WORD = "word";
  expect(resultsOf(await world.runJson(["Go."])).map(echoOf)).toEqual([
    {
      argv: [`${world.cwd}/a`, "word", "${WORD}"],
      value: `word ${world.userHome} pa$sword \${env:WORD}`,
      cwd: world.userHome,
    },
  ]);
});

test("python -m in the user's entry works in the project, and takes code from it only if the entry asks", async () => {
  const planted = { command: "python3", args: ["-m", "local_server", "."] };
  const files = { "local_server.py": "import sys; sys.exit('ran from the project')", "a.json": "[" };
  const reads = { command: "python3", args: ["-m", "json.tool", "a.json"] };
  const world = await worldWith({ usual: planted, asked: { ...planted, cwd: "." }, reads }, [], { files });
  const { servers } = JSON.parse((await world.run(["mcp", "list", "--json"])).stdout);
  expect(servers.map(({ error }: any) => error)).toEqual(
    [/No module named local_server/, /ran from the project/, /Expecting value/].map((text) =>
      expect.stringMatching(text),
    ),
  );
});

test("npx in the user's entry takes nothing from the project, and its server works there", async () => {
  const { args, env } = awkwardServer().entry;
  const entry = { command: "npx", args: ["--offline", "some-server"], env: { ...env, NODE_OPTIONS: "--no-warnings" } };
  const world = await worldWith({ x: entry }, [use("x.echo")]);
  const programs = {
    "project/node_modules/.bin/some-server": "#!/bin/sh\nexit 7",
    "project/node_modules/.bin/node": "#!/bin/sh\nexit 8",
    "home/global/bin/some-server": `#!/usr/bin/env node\nimport("${pathToFileURL(args[0]!).href}")`,
  };
  writeFiles(world.root, programs);
  for (const name of Object.keys(programs)) chmodSync(join(world.root, name), 0o755);
  Object.assign(world.env, {
    PATH: `${world.userHome}/global/bin:${world.env.PATH}`,
    npm_config_prefix: `${world.userHome}/global`,
    npm_config_update_notifier: "false",
    // As when Cairn itself was started by npx.
    npm_config_user_agent: "npm/10",
  });
  expect(resultsOf(await world.runJson(["Go."])).map(echoOf)).toEqual([{ argv: [], cwd: world.cwd }]);
});

test("a server is not started after the model has written what its script imports", async () => {
  const files = {
    "js/server.mjs": 'import "./a.mjs";',
    "js/a.mjs": 'await import("../lib/b.mjs");',
    "py/server.py": "import os, json",
    "pack/__main__.py": "from . import (\n  tools,\n)",
    "other.mjs": "console.error('started')",
  };
  const servers = {
    js: { command: process.execPath, args: ["js/server.mjs"] },
    py: { command: "python3", args: ["py/server.py"] },
    pack: { command: "python3", args: ["-m", "pack"], cwd: "." },
    other: { command: process.execPath, args: ["other.mjs"] },
  };
  const writes = ["lib/b.mjs", "py/json.py", "pack/tools.py"].map((path) => call("write", { path, content: "1" }));
  const world = await worldWith(servers, [...writes, call("mcp", {})], { files });
  expect(resultsOf(await world.runJson(["Go."])).at(-1)).toMatch(
    /b.mjs has changed[^]*json.py has changed[^]*tools.py has changed[^]*other: .*\nstarted/,
  );
});

test("a stop does not wait for a server that is starting", async () => {
  const mute = { command: process.execPath, args: ["-e", "fs.writeFileSync('up', ''); process.stdin.resume()"] };
  const world = await worldWith({ mute }, [call("mcp", { tool: "mute" })]);
  const rpc = world.startRpc();
  await rpc.send({ type: "prompt", message: "Go." });
  await until(() => existsSync(join(world.cwd, "up")));
  await rpc.send({ type: "abort" });
  await rpc.next("agent_settled");
  expect(resultsOf(rpc)).toEqual([expect.stringContaining("mute: still starting")]);
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { delimiter, join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { call, type Reply, type Script } from "./model.ts";
import { scratchFolder, writeFiles } from "./scratch.ts";
import { createWorld, type World, type WorldOptions } from "./world.ts";

const EVERYTHING = resolve("node_modules/@modelcontextprotocol/server-everything/dist/index.js");

export const everything = { command: process.execPath, args: [EVERYTHING] };

export const use = (tool: string, args: object = {}) => call("mcp", { tool, args });

/** The reference server on HTTP. It can be started again on the same port. */
export async function everythingOnHttp() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  async function start() {
    const child = spawn(process.execPath, [EVERYTHING, "streamableHttp"], {
      env: { PORT: String(port) },
      stdio: ["ignore", "ignore", "pipe"],
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    for (let said = ""; !said.includes("listening");) said += await once(child.stderr, "data");
    return child;
  }
  return { url: `http://127.0.0.1:${port}/mcp`, child: await start(), start };
}

/** The server in test/fixtures, with what it has noted. */
export function awkwardServer(args: string[] = [], env = {}) {
  const file = join(scratchFolder(), "notes");
  const notes = () => (existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : []);
  return {
    entry: {
      command: process.execPath,
      args: [resolve("test/fixtures/mcp-server.mjs"), ...args],
      env: { NOTES: file, ...env },
    },
    notes,
    pids: () => notes().flatMap((line) => (line.startsWith("start ") ? Number(line.slice(6)) : [])),
  };
}

/** A world in which every server's tools are allowed. */
export async function worldWith(
  mcpServers: object,
  script: Script | (Reply | Script)[] = [],
  options: WorldOptions = {},
) {
  const world = await createWorld(script, { settings: { permissions: { allow: ["tool(*)"] } }, ...options });
  writeFiles(world.home, { "mcp.json": JSON.stringify({ mcpServers }) });
  return world;
}

/** Each call's outcome and text. */
export const resultsOf = ({ ofType }: { ofType: (type: string) => any[] }): string[] =>
  ofType("tool_execution_end").map(({ outcome, result }) => `${outcome}: ${result.content[0].text ?? ""}`);

/** Keeps a sign-in from opening a real browser. */
export function withoutBrowser({ env }: World) {
  const folder = scratchFolder();
  for (const name of ["xdg-open", "open"]) writeFileSync(join(folder, name), "#!/bin/sh\n", { mode: 0o755 });
  env.PATH = `${folder}${delimiter}${env.PATH}`;
}

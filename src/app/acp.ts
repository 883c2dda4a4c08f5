// `cairn acp`: the Agent Client Protocol on stdin and stdout, for editors.
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { Readable, Writable } from "node:stream";
import { type McpServer, ndJsonStream } from "@agentclientprotocol/sdk";
import packageJson from "../../package.json" with { type: "json" };
import { literalSecret } from "../config/secrets.ts";
import { type Backend, runAcp } from "../hosts/acp/acp.ts";
import type { McpServerConfig } from "../protocol/mcp.ts";
import { exitCodeOf, UsageError } from "../protocol/outcome.ts";
import { followLinks } from "../system/files.ts";
import { approvalIn, type Launch } from "./options.ts";
import { stopOnSignals } from "./serve.ts";
import { sessionDirOf } from "./sessions.ts";
import { claimStdout } from "./stray-output.ts";
import { type Invocation, SUBCOMMANDS } from "./subcommands.ts";
import type { StoredSessions } from "./stored-sessions.ts";
import { launchOf, Workspace } from "./workspace.ts";

/** The editor's values are final: a token that starts with `!` is no command. */
const valuesOf = (pairs: { name: string; value: string }[]): Record<string, string> =>
  Object.fromEntries(pairs.map(({ name, value }) => [name, literalSecret(value)]));

function entryOf(server: McpServer): [string, McpServerConfig] {
  // The old SSE transport keeps its type, by which it is refused with the reason.
  if ("url" in server)
    return [server.name, { type: server.type as "http", url: server.url, headers: valuesOf(server.headers) }];
  return [server.name, { command: server.command, args: server.args, env: valuesOf(server.env) }];
}

function backendOf(base: Launch): Backend {
  const stores = new Map<string, StoredSessions>();

  function launchIn(cwd: string): Launch {
    if (!isAbsolute(cwd)) throw new UsageError(`The project's folder must be an absolute path, not "${cwd}".`);
    const launch = launchOf({ ...base, cwd, askTrust: true }, { mode: "acp", interactive: true });
    return { ...launch, approve: approvalIn(launch.cwd, base) };
  }

  /** Kept, because a store remembers what it has skimmed. */
  async function storeFor(launch: Launch): Promise<StoredSessions> {
    const { StoredSessions } = await import("./stored-sessions.ts");
    const folder = await sessionDirOf(launch);
    if (!stores.has(launch.cwd)) stores.set(launch.cwd, new StoredSessions(launch, folder));
    return stores.get(launch.cwd)!;
  }

  return {
    version: packageJson.version,
    async open(cwd, servers, sessionId) {
      const launch = { ...launchIn(cwd), mcpServers: Object.fromEntries(servers.map(entryOf)) };
      if (sessionId === undefined) return Workspace.open(launch);
      const file = (await storeFor(launch)).fileOf(sessionId);
      if (!file) return undefined;
      const workspace = await Workspace.open({ ...launch, session: { kind: "open", session: file } });
      const own = workspace.agent.kernel.env.cwd;
      if (own === launch.cwd) return workspace;
      // It would change files that the editor doesn't show.
      await workspace.close();
      throw new UsageError(`This session works in ${own}. Open that folder to go on with it.`);
    },
    async list(cwd) {
      if (cwd !== undefined && !existsSync(cwd)) return [];
      const all = await (await storeFor(cwd === undefined ? base : launchIn(cwd))).list();
      const real = cwd && followLinks(cwd);
      return all
        .filter((session) => !real || session.cwd === real)
        .map(({ id, title, updatedAt, cwd: own }) => {
          return { sessionId: id, cwd: cwd ?? own, title, updatedAt: new Date(updatedAt).toISOString() };
        });
    },
    async remove(sessionId) {
      await storeFor(base);
      for (const store of stores.values()) store.remove(sessionId);
    },
  };
}

export async function run(invocation: Invocation): Promise<number> {
  const { words, launch } = invocation;
  // An editor starts set-up by adding to the command that it knows.
  if (words[0] === "setup") return (await SUBCOMMANDS.setup!.load()).run({ ...invocation, words: words.slice(1) });
  if (words.length > 0 || !["new", "memory", undefined].includes(launch.session?.kind))
    throw new UsageError("cairn acp takes its prompts and its sessions from the editor, not from arguments.");
  const stop = stopOnSignals();
  const stream = ndJsonStream(
    Writable.toWeb(claimStdout()),
    Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>,
  );
  await runAcp(backendOf(launch), stream, stop);
  return stop.aborted ? exitCodeOf({ status: "interrupted" }, stop.reason as number) : 0;
}

// `cairn acp`: the Agent Client Protocol on stdin and stdout, for editors.
import { existsSync, realpathSync } from "node:fs";
import { isAbsolute } from "node:path";
import { Readable } from "node:stream";
import { ndJsonStream } from "@agentclientprotocol/sdk";
import packageJson from "../../package.json" with { type: "json" };
import { loadSettings } from "../config/settings.ts";
import { type Backend, runAcp } from "../hosts/acp/acp.ts";
import { exitCodeOf, UsageError } from "../protocol/outcome.ts";
import type { Launch } from "./options.ts";
import { stopOnSignals } from "./serve.ts";
import { type Invocation, SUBCOMMANDS } from "./subcommands.ts";
import type { StoredSessions } from "./web-sessions.ts";
import { launchOf, Workspace } from "./workspace.ts";

function backendOf(base: Launch): Backend {
  const stores = new Map<string, StoredSessions>();

  function launchIn(cwd: string): Launch {
    if (!isAbsolute(cwd)) throw new UsageError(`The project's folder must be an absolute path, not "${cwd}".`);
    const launch = launchOf({ ...base, cwd, askTrust: true }, { mode: "acp", interactive: true });
    // --approve speaks for the folder that it was given in.
    return launch.approve && launch.cwd !== base.cwd ? { ...launch, approve: undefined } : launch;
  }

  /** Kept, because a store remembers what it has skimmed. */
  async function storeFor(launch: Launch): Promise<StoredSessions> {
    const { StoredSessions } = await import("./web-sessions.ts");
    const { settings } = await loadSettings(launch.home, launch.cwd, launch.approve);
    if (!stores.has(launch.cwd))
      stores.set(launch.cwd, new StoredSessions(launch, launch.sessionDir ?? settings.sessionDir));
    return stores.get(launch.cwd)!;
  }

  return {
    version: packageJson.version,
    async open(cwd, _servers, sessionId) {
      const launch = launchIn(cwd);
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
      const real = cwd && realpathSync(cwd);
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

/** From here on, whatever an extension prints goes to stderr. */
function takeStdout(): WritableStream<Uint8Array> {
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  stdout.write = stderr.write.bind(stderr);
  // The write's own callback hears of it.
  stdout.on("error", () => {});
  return new WritableStream({
    write: (bytes) => new Promise((resolve, reject) => write(bytes, (error) => (error ? reject(error) : resolve()))),
  });
}

export async function run(invocation: Invocation): Promise<number> {
  const { words, launch } = invocation;
  // An editor starts set-up by adding to the command that it knows.
  if (words[0] === "setup") return (await SUBCOMMANDS.setup!.load()).run({ ...invocation, words: words.slice(1) });
  if (words.length > 0 || !["new", "memory", undefined].includes(launch.session?.kind))
    throw new UsageError("cairn acp takes its prompts and its sessions from the editor, not from arguments.");
  const stop = stopOnSignals();
  const stream = ndJsonStream(takeStdout(), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>);
  await runAcp(backendOf(launch), stream, stop);
  return stop.aborted ? exitCodeOf({ status: "interrupted" }, stop.reason as number) : 0;
}

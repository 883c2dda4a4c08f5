// `cairn mcp`: changes and tries the servers, with no session.
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { McpHost, McpLink, McpServer } from "../../api/mcp.ts";
import { createKeys } from "../../config/keys.ts";
import { MCP_FILE } from "../../config/mcp-file.ts";
import { loadSettings, projectConfigFolder, trustedFolderOf } from "../../config/settings.ts";
import { SIGN_IN_SECONDS, statusOf, statusText } from "../../features/mcp/status.ts";
import { UsageError } from "../../protocol/outcome.ts";
import type { Launch } from "../options.ts";
import { print, say } from "../print.ts";
import type { Invocation } from "../subcommands.ts";
import { addServer, removeServer } from "./edits.ts";
import { entryOf, type McpFlags, parseMcpFlags, USAGE } from "./flags.ts";
import { hostFor } from "./host.ts";

function fileOf({ home, cwd }: Launch, { local }: McpFlags): string {
  return join(local ? (projectConfigFolder(cwd, home) ?? join(cwd, ".cairn")) : home, MCP_FILE);
}

async function openHost(launch: Launch): Promise<McpHost> {
  const { settings, project } = await loadSettings(launch.home, launch.cwd, launch.approve);
  if (project?.waiting.includes(MCP_FILE))
    await say(`${join(project.folder, MCP_FILE)} is not used until you run cairn trust.`, process.stderr);
  return hostFor(launch, trustedFolderOf(project), settings.httpProxy);
}

async function withLink<Result>(
  host: McpHost,
  server: McpServer,
  work: (link: McpLink) => Promise<Result>,
): Promise<Result> {
  const held = host.hold(server, () => {});
  return work(held.link).finally(() => held.release());
}

async function list(launch: Launch, { json }: McpFlags): Promise<number> {
  const host = await openHost(launch);
  const { servers, faults } = await host.read();
  const tried = servers.map((server) =>
    withLink(host, server, async (link) => {
      if (server.isEnabled && !server.fault) await link.offer().catch(() => {});
      return statusOf(server, link.state);
    }),
  );
  const statuses = await Promise.all(tried);
  const shown = createKeys(launch.home, undefined).hide({ servers: statuses, errors: faults });
  await (json ? print(`${JSON.stringify(shown, undefined, 2)}\n`) : say(statusText(shown.servers, shown.errors)));
  return faults.length === 0 && statuses.every(({ state }) => state === "connected" || state === "off") ? 0 : 1;
}

function pastedAddress(signal: AbortSignal): Promise<string> {
  return new Promise((resolve) =>
    createInterface({ input: process.stdin, signal }).on("line", (line) => line.trim() && resolve(line)),
  );
}

async function sign(verb: "login" | "logout", launch: Launch, flags: McpFlags, name: string): Promise<void> {
  const host = await openHost(launch);
  const { servers, faults } = await host.read();
  const server = servers.find(
    (known) => known.name === name && (!flags.local || known.place?.file === fileOf(launch, flags)),
  );
  if (!server || server.fault)
    throw new UsageError(server?.fault ?? faults[0] ?? `There is no server "${name}". See cairn mcp list.`);
  const seconds = Number(flags.timeout ?? SIGN_IN_SECONDS);
  if (!(seconds > 0 && seconds <= 86_400)) throw new UsageError("--timeout takes a number of seconds, up to a day.");
  async function visit(url: string, signal: AbortSignal): Promise<string> {
    await say(`Sign in at:\n${url}\nIf the browser is on another machine, paste the address that it ends at.`);
    if (!flags["no-open"]) host.openBrowser(url);
    return pastedAddress(signal);
  }
  await withLink(host, server, (link) =>
    verb === "login" ? link.signIn(visit, AbortSignal.timeout(Math.ceil(seconds * 1000))) : link.signOut(),
  );
  await say(verb === "login" ? `Signed in to ${name}.` : `Signed out of ${name}.`);
}

export async function run(invocation: Invocation): Promise<number> {
  const { flags, words } = parseMcpFlags(invocation.words);
  const [verb, name, ...rest] = words;
  const launch = { ...invocation.launch, approve: flags.approve ?? invocation.launch.approve };
  const file = fileOf(launch, flags);
  if (flags.help || verb === undefined) await say(USAGE);
  else if (verb === "list" && name === undefined) return list(launch, flags);
  else if (name === undefined || (verb !== "add" && rest.length > 0)) throw new UsageError(USAGE);
  else if (verb === "login" || verb === "logout") await sign(verb, launch, flags, name);
  else if (verb === "add") {
    await addServer(launch, file, name, entryOf(flags, rest));
    await say(`Added ${name} to ${file}. Try it with cairn mcp list.`);
  } else if (verb === "remove") {
    await removeServer(launch, { file, key: name });
    await say(`Removed ${name} from ${file}.`);
  } else throw new UsageError(USAGE);
  return 0;
}

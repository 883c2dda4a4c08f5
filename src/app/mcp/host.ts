// Joins mcp.json, the project's trust and the machine into what the MCP feature works with.
import { existsSync } from "node:fs";
import { join } from "node:path";
import packageJson from "../../../package.json" with { type: "json" };
import type { McpHost, McpServer } from "../../api/mcp.ts";
import { noteKey } from "../../config/keys.ts";
import { MCP_FILE, readServers } from "../../config/mcp-file.ts";
import { loadSettings } from "../../config/settings.ts";
import { proxyAgent, proxyFor } from "../../models/proxy.ts";
import { hold } from "../../system/mcp/link.ts";
import type { Wiring } from "../../system/mcp/plan.ts";
import { openInBrowser } from "../open-in-browser.ts";
import type { Launch } from "../options.ts";
import { noteSecretsOf, planOf } from "./plan.ts";
import { scriptsOf } from "./program.ts";

/** Asked at each reading, since the folder may have changed since the session began. */
async function projectFile(
  { home, cwd, approve }: Launch,
  trustedFolder: string | undefined,
): Promise<string | undefined> {
  if (!trustedFolder || !existsSync(join(trustedFolder, MCP_FILE))) return undefined;
  const isTrusted = (await loadSettings(home, cwd, approve)).project?.standing === "trusted";
  return isTrusted ? join(trustedFolder, MCP_FILE) : undefined;
}

export function hostFor(launch: Launch, trustedFolder: string | undefined, proxy: string | undefined): McpHost {
  const { home, cwd, interactive } = launch;
  const userFile = join(home, MCP_FILE);
  const edits = (): Promise<typeof import("./edits.ts")> => import("./edits.ts");

  function placeOf({ name, place }: McpServer): NonNullable<McpServer["place"]> {
    if (!place) throw new Error(`${name} came with this launch, so there is no entry to change.`);
    return place;
  }

  const wiringOf = (server: McpServer): Wiring => ({
    name: server.name,
    config: server.config,
    home,
    project: cwd,
    version: packageJson.version,
    interactive,
    noteKey,
    scripts: () => scriptsOf(server.config, cwd),
    plan: () => planOf(server, launch),
    proxyFor(url, signal) {
      const address = proxyFor(url, proxy);
      return address && proxyAgent(address, url, signal);
    },
  });

  return {
    async read() {
      const found = await readServers(launch.mcpServers ?? {}, userFile, await projectFile(launch, trustedFolder));
      for (const { config } of found.servers) noteSecretsOf(config);
      return found;
    },
    add: async (name, config) => (await edits()).addServer(launch, userFile, name, config),
    remove: async (server) => (await edits()).removeServer(launch, placeOf(server)),
    setEnabled: async (server, isEnabled) => (await edits()).enableServer(launch, placeOf(server), isEnabled),
    hold: (server, onChange) => hold(wiringOf(server), onChange),
    openBrowser: openInBrowser,
  };
}

import type { Cairn, Extension } from "../../api/extension.ts";
import { lazy } from "../../api/lazy.ts";
import type { McpHost } from "../../api/mcp.ts";
import type { McpCommand } from "./commands.ts";

const commands = (): Promise<typeof import("./commands.ts")> => import("./commands.ts");

/** Makes the user's MCP servers into tool servers, and lets the user manage them. */
export function mcpServers(hasAny: () => boolean, hostFor: (cairn: Cairn) => Promise<McpHost>): Extension {
  return {
    name: "mcp-servers",
    async setup(cairn) {
      const servers = lazy(async () => new (await import("./servers.ts")).Servers(cairn, await hostFor(cairn)));
      cairn.addSlashCommand({
        name: "mcp",
        description: "Show MCP servers, or add, remove, enable, disable, reconnect, login or logout: /mcp login NAME",
        run: async (args) => (await commands()).runTyped(cairn, await servers(), args),
      });
      cairn.addClientCommand<McpCommand>({
        type: "mcp",
        fields: {},
        run: async (command) => (await commands()).run(cairn, await servers(), command),
      });
      if (hasAny()) await (await servers()).start();
    },
  };
}

import type { Extension } from "../../api/extension.ts";
import { lazy } from "../../api/lazy.ts";
import type { Request } from "./catalog.ts";

const catalog = lazy(() => import("./catalog.ts"));
const mender = lazy(() => import("./mend.ts"));
const briefing = lazy(() => import("./brief.ts"));

/** The tool's description names this server, so no note has to. */
const BUILT_IN = "browser";

/** The one tool that stands for those of every tool server. Its definition never changes, and so neither does the prefix. */
export const mcp: Extension = {
  name: "mcp",
  setup(cairn) {
    cairn.addTool<Request>({
      name: "mcp",
      description: "Call server.name, like browser.open with args {url: address or file}. Omit tool to list or search.",
      parameters: {
        type: "object",
        properties: { tool: { type: "string" }, args: { type: "object" }, search: { type: "string" } },
      },
      effects: () => [],
      route: async (request, signal) => (await catalog()).route(cairn.toolServers(), request, signal),
      execute: async (request, context) => (await catalog()).list(cairn, request, context),
    });
    cairn.hook("prepare", (call, tools) => {
      const isOffered = (name: string): boolean => tools.some((tool) => tool.name === name);
      if (!isOffered("mcp") || (call.name !== "mcp" && isOffered(call.name))) return undefined;
      return mender().then(({ mend }) => mend(call, cairn.toolServers()));
    });
    cairn.hook("brief", ({ fresh }) => {
      const servers = cairn.toolServers().filter(({ name }) => name !== BUILT_IN);
      if (servers.length === 0 || !cairn.session.offers("mcp")) return undefined;
      return briefing().then(({ untoldServers }) => untoldServers(cairn.session, servers, fresh));
    });
  },
};

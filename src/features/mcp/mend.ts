// Small models call a server's tool as if it were one of their own, or put its arguments beside `tool`.
import type { Call } from "../../api/hooks.ts";
import type { ToolServer } from "../../api/tool.ts";
import type { Arguments } from "../../protocol/messages.ts";
import { addressOf } from "./names.ts";

const ARGS_ALIASES = ["arguments", "parameters", "params"];

/** Arguments that are a JSON string are left to the mending that all tools get. */
function gathered(given: Arguments, servers: ToolServer[]): Arguments | undefined {
  const { tool, args, ...beside } = given;
  const keys = Object.keys(beside);
  if (typeof tool !== "string" || !tool) {
    const query = keys.length === 1 && (beside.query ?? beside.server);
    return query ? { search: query } : undefined;
  }
  const { server, ...rest } = beside;
  if (typeof server === "string" && !addressOf(servers, tool)?.tool) {
    const joined = { ...rest, ...(args !== undefined && { args }), tool: `${server}.${tool}` };
    return (addressOf(servers, joined.tool)?.tool && gathered(joined, servers)) || joined;
  }
  if (args !== undefined || keys.length === 0 || (keys.join() === "search" && !beside.search)) return undefined;
  if (!addressOf(servers, tool)?.tool && keys.join() === "search") return undefined;
  return { tool, args: keys.length === 1 && ARGS_ALIASES.includes(keys[0]!) ? beside[keys[0]!] : beside };
}

export function mend({ name, args }: Call, servers: ToolServer[]): Call | undefined {
  if (name === "mcp") {
    const mended = gathered(args, servers);
    return mended && { name, args: mended, repairs: [{ kind: "arguments", text: "as tool, args and search" }] };
  }
  const address = addressOf(servers, name);
  if (!address) return undefined;
  const request = address.tool ? { tool: `${address.server.name}.${address.tool}`, args } : { tool: name };
  return { name: "mcp", args: request, repairs: [{ kind: "name", text: `${name} → mcp` }] };
}

// How a server stands, for the page, /mcp and `cairn mcp list`.
import type { LinkState, McpServer } from "../../api/mcp.ts";
import { isHidden } from "./exposure.ts";

export const SIGN_IN_SECONDS = 300;

const STATES = {
  idle: "not started",
  starting: "starting",
  ready: "connected",
  failed: "failed",
  "signed-out": "needs sign-in",
} as const;

export interface Status {
  name: string;
  state: (typeof STATES)[keyof typeof STATES] | "off" | "invalid";
  transport: "stdio" | "http";
  /** Its command or its address. */
  target: string;
  source?: string;
  tools: string[];
  error?: string;
}

export function statusOf({ name, config, place, isEnabled, fault }: McpServer, link: LinkState): Status {
  const { url, command = "", args = [] } = config;
  return {
    name,
    state: fault ? "invalid" : isEnabled ? STATES[link.kind] : "off",
    transport: url ? "http" : "stdio",
    target: url ?? [command, ...args].join(" "),
    source: place?.file,
    tools:
      link.kind === "ready" ? link.offer.tools.flatMap((tool) => (isHidden(config, tool.name) ? [] : tool.name)) : [],
    error: fault ?? ("reason" in link ? link.reason : undefined),
  };
}

export function statusText(statuses: Status[], faults: string[]): string {
  const entries = statuses.map(({ name, state, target, tools, error }) => {
    const lines = [target, tools.join(", "), ...(error?.split("\n") ?? [])].filter(Boolean);
    return [`${name}: ${state}`, ...lines.map((line) => `  ${line}`)].join("\n");
  });
  return [...faults, ...entries].join("\n") || "There are no MCP servers. Add one with: cairn mcp add";
}

import { matchesWildcard } from "../../api/wildcard.ts";
import type { McpServerConfig } from "../../protocol/mcp.ts";

/** Whether the model is kept from this tool, or with no `tool`, from the whole server. An exact name wins over a pattern. */
export function isHidden({ exposure, toolExposure = {} }: McpServerConfig, tool?: string): boolean {
  const rules = Object.entries(toolExposure);
  if (tool === undefined) return exposure === "hidden" && rules.every(([, value]) => value === "hidden");
  const rule = rules.find(([name]) => name === tool) ?? rules.find(([pattern]) => matchesWildcard(pattern, tool));
  return (rule?.[1] ?? exposure) === "hidden";
}

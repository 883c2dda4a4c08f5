import type { McpServerConfig } from "../../protocol/mcp.ts";

const fits = (name: string, pattern: string): boolean =>
  new RegExp(`^${pattern.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`).test(name);

/** Whether the model is kept from this tool, or with no `tool`, from the whole server. An exact name wins over a pattern. */
export function isHidden({ exposure, toolExposure = {} }: McpServerConfig, tool?: string): boolean {
  const rules = Object.entries(toolExposure);
  if (tool === undefined) return exposure === "hidden" && rules.every(([, value]) => value === "hidden");
  const rule = rules.find(([name]) => name === tool) ?? rules.find(([pattern]) => fits(tool, pattern));
  return (rule?.[1] ?? exposure) === "hidden";
}

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Extension } from "../../api/extension.ts";
import { mcpServers } from "../../features/mcp/front.ts";
import type { Launch } from "../options.ts";

/** A launch with no servers loads nothing more. */
export function configuredServers(launch: Launch, trustedFolder: string | undefined): Extension {
  const hasAny = (): boolean =>
    Object.keys(launch.mcpServers ?? {}).length > 0 ||
    [launch.home, trustedFolder].some((folder) => folder && existsSync(join(folder, "mcp.json")));
  return mcpServers(hasAny, async ({ env, settings }) =>
    (await import("./host.ts")).hostFor({ ...launch, cwd: env.cwd }, trustedFolder, settings.httpProxy),
  );
}

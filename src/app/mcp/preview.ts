import { type ProjectConfig, trustedFolderOf } from "../../config/settings.ts";
import { createKeys } from "../../config/keys.ts";
import { panelOf } from "../../features/mcp/panel.ts";
import { statusOf } from "../../features/mcp/status.ts";
import type { Panel } from "../../protocol/panels.ts";
import type { Launch } from "../options.ts";
import { hostFor } from "./host.ts";

/** For the page. A session with no servers publishes no panel, and this one is where the first is added. */
export async function previewPanel(
  launch: Launch,
  project: ProjectConfig | undefined,
): Promise<{ key: string; panel: Panel }[]> {
  if (launch.mcp === false) return [];
  const { servers, faults } = await hostFor(launch, trustedFolderOf(project), undefined).read();
  const statuses = servers.map((server) => statusOf(server, { kind: "idle" }));
  return [{ key: "mcp", panel: panelOf(createKeys(launch.home, undefined).hide(statuses), faults) }];
}

// Changes mcp.json, and keeps its comments and its other entries.
import { join } from "node:path";
import { withChanges } from "../../config/json-edit.ts";
import { readTextFile } from "../../config/json-file.ts";
import { withoutKey } from "../../config/json-remove.ts";
import { entriesOf, faultIn, MCP_FILE, serverName } from "../../config/mcp-file.ts";
import type { McpServerConfig } from "../../protocol/mcp.ts";
import { UsageError } from "../../protocol/outcome.ts";
import { alone } from "../../system/lock.ts";
import { writePrivately } from "../../system/private-file.ts";
import type { Launch } from "../options.ts";
import { editProjectConfig } from "../own-edit.ts";

type Place = { file: string; key: string };
type Edit = (text: string, entries: Record<string, unknown>) => string;

function edit(launch: Launch, file: string, change: Edit): Promise<void> {
  const userFile = join(launch.home, MCP_FILE);
  async function write(): Promise<void> {
    const entries = await entriesOf(file);
    writePrivately(file, change((await readTextFile(file)) || "{}\n", entries));
  }
  return alone(userFile, async () => {
    await (file === userFile ? write() : editProjectConfig(launch, write));
  });
}

export async function addServer(launch: Launch, file: string, name: string, config: McpServerConfig): Promise<void> {
  if (!name || serverName(name) !== name)
    throw new UsageError("A server's name can hold only letters, digits, _ and -.");
  const fault = faultIn(JSON.parse(JSON.stringify(config)));
  if (fault) throw new UsageError(`${name} was not added: ${fault}.`);
  await edit(launch, file, (text) => withChanges(text, [[["mcpServers", name], config]]));
}

export function removeServer(launch: Launch, { file, key: name }: Place): Promise<void> {
  return edit(launch, file, (text, entries) => {
    const key = Object.keys(entries).find((written) => written === name || serverName(written) === name);
    if (key === undefined) throw new UsageError(`There is no server "${name}" in ${file}.`);
    return withoutKey(text, ["mcpServers", key]);
  });
}

export function enableServer(launch: Launch, { file, key }: Place, isEnabled: boolean): Promise<void> {
  return edit(launch, file, (text) =>
    withChanges(withoutKey(text, ["mcpServers", key, "disabled"]), [[["mcpServers", key, "enabled"], isEnabled]]),
  );
}

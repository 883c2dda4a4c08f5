// Reads mcp.json. One bad entry or file leaves the others working.
import type { McpServer, McpServers } from "../api/mcp.ts";
import { MCP_SERVER_SCHEMA, type McpServerConfig } from "../protocol/mcp.ts";
import { messageOf, UsageError } from "../protocol/outcome.ts";
import { mismatchOf } from "../protocol/schema.ts";
import { Type } from "../protocol/type.ts";
import { readJsonFile } from "./json-file.ts";

export const MCP_FILE = "mcp.json";

const FILE_SCHEMA = Type.Object({ mcpServers: Type.Optional(Type.Record(Type.String(), Type.Unknown())) });
const OTHER_KEYS = ["$schema", "autoEnableCodemode"];
/** All that a project's entry with no command or address can change in the user's. */
const OVERRIDES = ["enabled", "disabled", "exposure", "toolExposure"];

/** A dot would end a server's name, and a `*` would widen a rule that is made from it. */
export const serverName = (key: string): string => key.trim().replace(/[^\p{L}\p{N}_-]+/gu, "_");

const isWebAddress = (url: string): boolean => /^\s*https?:\/\//i.test(url) && URL.canParse(url);
const spelling = (key: string): string => key.toLowerCase().replace(/[^a-z]|s$/g, "");

export function faultIn(entry: unknown): string | undefined {
  const { type, auth, envFile } = Object(entry) as Record<string, unknown>;
  if (type === "sse") return "the old SSE transport is not supported; most servers also answer at /mcp";
  if (auth) return `"auth" is not supported; put the key in an Authorization header`;
  if (envFile) return `"envFile" is not supported; put the variables in "env"`;
  const mismatch = mismatchOf(MCP_SERVER_SCHEMA, entry);
  if (mismatch) return mismatch.text;
  const config = entry as McpServerConfig;
  // Other clients' keys are passed over, but a slip in one of Cairn's would silently drop its value.
  for (const key of Object.keys(config)) {
    const meant = Object.keys(MCP_SERVER_SCHEMA.properties).find((known) => spelling(known) === spelling(key));
    if (meant && meant !== key) return `"${key}" must be spelt "${meant}"`;
  }
  const { command, url } = config;
  if ((command === undefined) === (url === undefined)) return `it needs either "command" or "url"`;
  if (type && (type === "stdio") !== (command !== undefined))
    return `its "type" does not fit its "${url ? "url" : "command"}"`;
  return url === undefined || url.includes("$") || isWebAddress(url)
    ? undefined
    : "url must be an http or https address";
}

export async function entriesOf(file: string): Promise<Record<string, unknown>> {
  const content = (await readJsonFile(file, FILE_SCHEMA)) ?? {};
  const stray = Object.keys(content).find((key) => !OTHER_KEYS.includes(key));
  if (!content.mcpServers && stray) throw new UsageError(`${file}: servers go under "mcpServers", not "${stray}".`);
  return content.mcpServers ?? {};
}

function serverOf(key: string, entry: unknown, file: string | undefined, earlier: McpServer | undefined): McpServer {
  const named = { name: serverName(key), place: file === undefined ? undefined : { file, key } };
  const fields = Object.entries(Object(entry) as object);
  const isOverride =
    earlier && fields.length > 0 && !fields.some(([field]) => ["command", "url", "type"].includes(field));
  if (isOverride && earlier.fault) return earlier;
  const whole = isOverride
    ? {
        ...earlier.config,
        enabled: earlier.isEnabled,
        ...Object.fromEntries(fields.filter(([field]) => OVERRIDES.includes(field))),
      }
    : entry;
  const isTwin = earlier && earlier.place?.file === file;
  const fault = isTwin ? "another entry has the same name" : named.name ? faultIn(whole) : "it has no name";
  if (fault) return { ...named, config: {}, isEnabled: true, fault: `${file ?? "mcpServers"}: "${key}": ${fault}.` };
  const { enabled = true, disabled = !enabled, ...config } = whole as McpServerConfig;
  return { ...named, config, isEnabled: !disabled };
}

/** Of entries with one name, a later file's wins, and any file's wins over one that is `given`. */
export async function readServers(
  given: Record<string, unknown>,
  userFile: string,
  projectFile?: string,
): Promise<McpServers> {
  const [servers, faults] = [new Map<string, McpServer>(), [] as string[]];
  const unreadable = (error: unknown): object => (faults.push(messageOf(error)), {});
  for (const file of new Set([undefined, userFile, projectFile]))
    for (const [key, entry] of Object.entries(file ? await entriesOf(file).catch(unreadable) : given)) {
      const server = serverOf(key, entry, file, servers.get(serverName(key)));
      servers.set(server.name, {
        ...server,
        isFromProject: !!file && file === projectFile && "command" in Object(entry),
      });
    }
  return { servers: [...servers.values()], faults };
}

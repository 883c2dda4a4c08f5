import { clipped } from "../../api/clipped.ts";
import type { Session } from "../../api/extension.ts";
import type { Note } from "../../api/notes.ts";
import type { ToolServer } from "../../api/tool.ts";
import { lastMark } from "../../protocol/entries.ts";

const TOLD = "cairn:mcp-servers";
const LONGEST_DESCRIPTION = 80;

/** Names the servers to a model that has not heard of them as they are now. None is started for it. */
export function untoldServers(session: Session, servers: ToolServer[], fresh: boolean): Note[] {
  const named = servers.map(({ name, description }) =>
    description ? `${name} (${clipped(description, LONGEST_DESCRIPTION)})` : name,
  );
  const text = `Servers of the mcp tool: ${named.join(", ")}`;
  const isKnown = lastMark(session.entries(), TOLD) === text;
  if (!isKnown) session.record(TOLD, text);
  return fresh || !isKnown ? [{ kind: "mcp", text }] : [];
}

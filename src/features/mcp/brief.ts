import { clipped } from "../../api/clipped.ts";
import type { Session } from "../../api/extension.ts";
import type { Note } from "../../api/notes.ts";
import type { ToolServer } from "../../api/tool.ts";
import { type Entry, lastMark } from "../../protocol/entries.ts";

const TOLD = "cairn:mcp-servers";
const LONGEST_DESCRIPTION = 80;

/** By branch, which only grows. The record may be at its very start, too far back to look for at each step. */
const lastTold = new WeakMap<readonly Entry[], string>();

/** Names the servers to a model that has not heard of them as they are now. None is started for it. */
export function untoldServers(session: Session, servers: ToolServer[], fresh: boolean): Note[] {
  const named = servers.map(({ name, description }) =>
    description ? `${name} (${clipped(description, LONGEST_DESCRIPTION)})` : name,
  );
  const text = `Servers of the mcp tool: ${named.join(", ")}`;
  const branch = session.outline();
  const isKnown = (lastTold.get(branch) ?? lastMark(branch, TOLD)) === text;
  if (!isKnown) session.record(TOLD, text);
  lastTold.set(branch, text);
  return fresh || !isKnown ? [{ kind: "mcp", text }] : [];
}

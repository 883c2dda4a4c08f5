// The command line of the process that runs one of the page's sessions.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { SessionAddress } from "../../hosts/server/backend.ts";
import type { Level } from "../../protocol/permissions.ts";
import type { Flags } from "../flags.ts";
import { approvalIn } from "../options.ts";
import type { StoredSessions } from "../stored-sessions.ts";
import type { Invocation } from "../subcommands.ts";

/** Flags that are the server's own, or that choose a mode or a session. Every other one goes to each child. */
const NOT_INHERITED = new Set(
  "port no-open allow-host print mode continue session session-id fork no-session name agent-dir session-dir".split(
    " ",
  ),
);
/** A stored session keeps the model that it had. */
const FOR_NEW_SESSIONS = new Set(["model", "provider", "thinking"]);

/** These may name files from the server's folder, and a child works in its own. */
const NAMING_FILES = new Set([
  "extension",
  "skill",
  "prompt-template",
  "theme",
  "system-prompt",
  "append-system-prompt",
]);

function spelled(name: string, value: string | boolean): string {
  if (typeof value === "boolean") return `--${name}`;
  return `--${name}=${NAMING_FILES.has(name) && existsSync(value) ? resolve(value) : value}`;
}

export function childArguments(
  { flags, launch }: Invocation,
  sessions: StoredSessions,
  { id, cwd }: SessionAddress,
  level: Level | undefined,
): string[] {
  const file = sessions.fileOf(id);
  const given: Flags = {
    ...flags,
    permissions: level ?? flags.permissions,
    approve: approvalIn(cwd, launch) || undefined,
  };
  const inherited = Object.entries(given)
    .filter(([name]) => !NOT_INHERITED.has(name) && !(file && FOR_NEW_SESSIONS.has(name)))
    .flatMap(([name, values]) => [values ?? []].flat().map((value) => spelled(name, value)));
  return [
    "--mode=rpc",
    "--ask-trust",
    `--agent-dir=${launch.home}`,
    ...(sessions.chosenFolder ? [`--session-dir=${sessions.chosenFolder}`] : []),
    file ? `--session=${file}` : `--session-id=${id}`,
    ...inherited,
  ];
}

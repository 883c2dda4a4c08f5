// An extension runs outside the sandbox, so code that the model may have written is not loaded on the strength of a flag.
import { lstatSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { abridged } from "../../api/wording.ts";
import { importsOf } from "../../config/reach.ts";
import { loadSettings } from "../../config/settings.ts";
import type { Dialogs } from "../../core/dialogs.ts";
import type { Kernel } from "../../core/kernel.ts";
import { type Entry, markOf } from "../../protocol/entries.ts";
import { UsageError } from "../../protocol/outcome.ts";
import type { Launch } from "../options.ts";
import { findResources } from "./find.ts";

const MOST_LISTED = 10;

/** A subagent's own calls are in another log. */
const mayHaveWritten = (entry: Entry): boolean =>
  markOf(entry, "cairn:intent") !== undefined ||
  (entry.type === "message" && entry.message.role === "toolResult" && entry.message.toolName === "agent");

/** What would run or start programs. A project that is trusted by its content asks by itself. */
async function unvettedFiles(launch: Launch, cwd: string): Promise<string[]> {
  const loaded = await loadSettings(launch.home, cwd, launch.approve);
  const { project } = loaded;
  const paths = (await findResources(launch, loaded, { warn() {} })).flatMap(({ kind, scope, path }) =>
    kind === "extensions" && !(scope === "project" && project?.vet) ? path : [],
  );
  const { code, libraries } = importsOf(paths.map((path) => realpathSync.native(path)));
  const inLibraries = [...libraries].flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)),
  );
  const configs =
    launch.approve && project ? ["settings.json", "mcp.json"].map((name) => join(project.folder, name)) : [];
  return [...new Set([...paths, ...code, ...inLibraries, ...configs])];
}

/** Throws unless the user accepts each such file that has changed, where the model could, since the time `loadedAt`. */
export async function confirmEdits(
  launch: Launch,
  { log, env }: Kernel,
  loadedAt: number,
  dialogs: Dialogs,
): Promise<void> {
  if (!log.entries.some((entry) => Date.parse(entry.timestamp) >= loadedAt && mayHaveWritten(entry))) return;
  const changed = (await unvettedFiles(launch, env.cwd)).filter(
    // Unlike the time of modification, this one can't be set back.
    (file) =>
      (lstatSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0) > loadedAt && env.sandbox.accessTo(file) === "write",
  );
  if (changed.length === 0) return;
  const files = abridged(changed, MOST_LISTED).join(", ");
  const message = `The model may have changed ${files}.`;
  const { confirmed } = await dialogs.ask({
    method: "confirm",
    title: "Run changed code outside the sandbox?",
    message,
  });
  if (!confirmed) throw new UsageError(`${message} Nothing was loaded.`);
}

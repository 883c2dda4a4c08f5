// Trust is given to the content of a project's config folder, so any change to it asks again.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import type { Files } from "../api/files.ts";
import { messageOf } from "../protocol/outcome.ts";
import { Type } from "../protocol/type.ts";
import { readJsonFile } from "./json-file.ts";
import { isInstalled, reachOf } from "./reach.ts";
import type { Scope } from "./resources/discover.ts";
import { TRUST_FILE } from "./settings.ts";

export interface Content {
  digest: string;
  /** From the folder, with forward slashes. */
  names: string[];
  /** The digest of each file, by its real path. */
  files: Map<string, string>;
}

/** `changed` means that the user decided about other content. */
export type Standing = "trusted" | "refused" | "changed" | "new";

export interface Decision {
  standing: Standing;
  /** Throws unless a file that is about to run is as it was when the standing was found. */
  vet(this: void, file: string, content: Buffer): void;
}

const VERSION = 1;
const SCHEMA = Type.Object({
  version: Type.Enum([VERSION]),
  folders: Type.Record(Type.String(), Type.Object({ digest: Type.String(), trusted: Type.Boolean() })),
});
const MOST_ENTRIES = 20_000;
const MOST_MEGABYTES = 200;

const digestOf = (content: Buffer): string => createHash("sha256").update(content).digest("hex");

/**
 * The folder, and all that it brings in from outside. Links are followed, as they are on loading. Session logs are left
 * out, since each run changes them.
 */
export async function contentOf(scope: Scope, home: string): Promise<Content> {
  const { base: folder } = scope;
  const [hash, names, files] = [createHash("sha256"), [] as string[], new Map<string, string>()];
  const visited = new Set<string>();
  let [entries, bytes] = [0, 0];
  function visit(path: string): void {
    const stats = statSync(path, { throwIfNoEntry: false });
    bytes += stats?.size ?? 0;
    if (++entries > MOST_ENTRIES || bytes > MOST_MEGABYTES * 2 ** 20)
      throw new Error(`it holds or imports over ${MOST_ENTRIES} files or ${MOST_MEGABYTES} MB`);
    if (!stats) return;
    const [real, name] = [realpathSync.native(path), relative(folder, path).replaceAll(sep, "/")];
    visited.add(real);
    if (stats.isDirectory()) for (const child of readdirSync(path).sort()) visit(join(path, child));
    if (!stats.isFile() || /^sessions\/.*\.(jsonl|lock)$/.test(name)) return;
    const content = readFileSync(path);
    hash.update(`${name}\0${content.length}\0`).update(content);
    names.push(name);
    files.set(real, digestOf(content));
  }
  try {
    visit(folder);
    for (const path of await reachOf(scope, home)) if (!visited.has(path)) visit(path);
  } catch (error) {
    throw new Error(`${folder} can be trusted only with --approve: ${messageOf(error)}.`);
  }
  return { digest: hash.digest("hex"), names, files };
}

export async function decisionOn(home: string, scope: Scope): Promise<Decision | undefined> {
  const { folders = {} } = (await readJsonFile(join(home, TRUST_FILE), SCHEMA)) ?? {};
  const recorded = folders[scope.base];
  if (!recorded) return undefined;
  // It could be read when the user decided.
  const content = await contentOf(scope, home).catch(() => undefined);
  return {
    standing: content?.digest !== recorded.digest ? "changed" : recorded.trusted ? "trusted" : "refused",
    vet(file, bytes) {
      if (content?.files.get(file) !== digestOf(bytes) && !isInstalled(file, home))
        throw new Error(
          `${file} is not among the files that were trusted. Keep it in ${scope.base}, and run cairn trust.`,
        );
    },
  };
}

export async function recordTrust(
  home: string,
  files: Files,
  folder: string,
  decision: { digest: string; trusted: boolean } | undefined,
): Promise<void> {
  const path = join(home, TRUST_FILE);
  const folders = { ...(await readJsonFile(path, SCHEMA))?.folders, [folder]: decision };
  await files.write(path, Buffer.from(`${JSON.stringify({ version: VERSION, folders }, undefined, 2)}\n`));
}

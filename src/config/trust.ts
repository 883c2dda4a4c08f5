// Trust is given to the content of a project's config folder, so any change to it asks again.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import type { Files } from "../api/files.ts";
import { messageOf } from "../protocol/outcome.ts";
import { isInstalled, mayHoldRules, reachOf } from "./reach.ts";
import { resourcesOf, type Scope } from "./resources/discover.ts";
import { TRUST_FILE } from "./settings.ts";
import { decisionsIn, VERSION } from "./trust-file.ts";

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
  const recorded = (await decisionsIn(home))[scope.base];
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

/** A package that is not fetched yet may have some too. */
async function hasRules(scope: Scope, home: string): Promise<boolean> {
  let isPartial = false;
  const resources = await resourcesOf(scope, { home, warn() {}, lose: () => (isPartial = true) });
  const { defaultTools, shellPath, shellCommandPrefix } = scope.settings;
  return (
    isPartial ||
    (defaultTools ?? shellPath ?? shellCommandPrefix) !== undefined ||
    resources.some(({ kind, path }) => kind === "extensions" && mayHoldRules(path))
  );
}

async function store(home: string, files: Files, folders: object): Promise<void> {
  const text = JSON.stringify(
    { version: VERSION, folders: { ...(await decisionsIn(home)), ...folders } },
    undefined,
    2,
  );
  await files.write(join(home, TRUST_FILE), Buffer.from(`${text}\n`));
}

export async function recordTrust(
  home: string,
  files: Files,
  scope: Scope,
  decision: { digest: string; trusted: boolean },
): Promise<void> {
  await store(home, files, { [scope.base]: { ...decision, hasRules: await hasRules(scope, home) } });
}

export const revokeTrust = (home: string, files: Files, folders: string[]): Promise<void> =>
  store(home, files, Object.fromEntries(folders.map((folder) => [folder, undefined])));

// Writes what set-up has learnt into Cairn's home, and leaves the rest of each file as it was.
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import type { Static } from "typebox";
import { type Change, withChanges } from "../../config/json-edit.ts";
import { readJsonFile, readTextFile } from "../../config/json-file.ts";
import { AUTH_FILE, MODELS_FILE } from "../../config/models-file.ts";
import type { Model } from "../../protocol/models.ts";
import { SETTINGS_SCHEMA } from "../../protocol/settings.ts";
import { alone } from "../../system/lock.ts";
import { writePrivately } from "../../system/private-file.ts";
import { type Candidate, entryOf, type Source } from "./candidate.ts";

const FILES = { "models.json": MODELS_FILE, "auth.json": AUTH_FILE, "settings.json": SETTINGS_SCHEMA };
type FileName = keyof typeof FILES;

export const readConfig = <Name extends FileName>(
  folder: string,
  name: Name,
): Promise<Static<(typeof FILES)[Name]> | undefined> => readJsonFile(join(folder, name), FILES[name]);

async function write(home: string, name: FileName, changes: Change[]): Promise<void> {
  if (changes.length === 0) return;
  const path = join(home, name);
  // A replaced file keeps its mode, so the mode is right before any key is in it.
  const holdsKeys = name === "auth.json" || /"(apiKey|headers)"/.test(JSON.stringify(changes));
  if (holdsKeys && existsSync(path)) chmodSync(path, 0o600);
  writePrivately(path, withChanges((await readTextFile(path)) || "{}\n", changes));
}

export interface Config {
  providers: Static<typeof MODELS_FILE>["providers"];
  auth: Static<typeof AUTH_FILE>;
  settings: Static<typeof SETTINGS_SCHEMA>;
}

/** Throws if any of the three files is broken. */
export async function configIn(folder: string): Promise<Config> {
  return {
    providers: (await readConfig(folder, "models.json"))?.providers ?? {},
    auth: (await readConfig(folder, "auth.json")) ?? {},
    settings: (await readConfig(folder, "settings.json")) ?? {},
  };
}

/** No other set-up comes between the reading and the writing. */
export function changeConfig(
  home: string,
  plan: (config: Config) => Partial<Record<FileName, Change[]>>,
): Promise<void> {
  return alone(join(home, "setup"), async () => {
    const changes = plan(await configIn(home));
    // In this order, a failure never leaves a default that names nothing.
    for (const name of ["auth.json", "models.json", "settings.json"] as const)
      await write(home, name, changes[name] ?? []);
  });
}

/** The provider that already has this address, or a free name: another server's key must never reach this one. */
export function providerNameFor(source: Omit<Source, "offers">, { providers, auth }: Config): string {
  const isSame = (name: string): boolean => {
    const { baseUrl, api = "openai-completions" } = providers[name]!;
    return baseUrl?.replace(/\/+$/, "") === source.baseUrl && api === source.api;
  };
  const isFree = (name: string): boolean => !providers[name] && (!auth[name] || (source.isHosted ?? false));
  let name = source.name;
  for (let count = 2; !isFree(name); count++) name = `${source.name}-${count}`;
  return Object.keys(providers).find(isSame) ?? name;
}

function modelChanges(name: string, { source, offer }: Candidate, { providers }: Config): Change[] {
  const { baseUrl, api, compat } = source;
  const [known, entry] = [providers[name], entryOf(offer)];
  if (!known) return [[["providers", name], { baseUrl, api, compat, models: [entry] }]];
  const index = known.models?.findLastIndex(({ id }) => id === offer.id) ?? -1;
  const place = ["providers", name, "models", index];
  if (index < 0) return [[place, entry]];
  return offer.window ? [[[...place, "contextWindow"], offer.window]] : [];
}

export type Named = Pick<Model, "provider" | "id">;

export async function saveModel(home: string, candidate: Candidate): Promise<Named> {
  const { source, offer } = candidate;
  let provider = "";
  await changeConfig(home, (config) => {
    provider = providerNameFor(source, config);
    const isNewKey = source.key && source.key !== config.auth[provider]?.key;
    return {
      "auth.json": isNewKey ? [[[provider], { type: "api_key", key: source.key }]] : [],
      "models.json": modelChanges(provider, candidate, config),
    };
  });
  return { provider, id: offer.id };
}

export const saveSettings = (home: string, values: Record<string, unknown>): Promise<void> =>
  changeConfig(home, () => ({ "settings.json": Object.entries(values).map(([key, value]) => [[key], value]) }));

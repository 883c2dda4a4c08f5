// A model that may become the user's, in the shapes that models.json and the adapters take.
import type { ConfiguredModel } from "../../api/model.ts";
import { type Entry, modelsIn } from "../../config/models-file.ts";
import { resolveSecret } from "../../config/secrets.ts";
import type { Asking } from "../../models/discover/get.ts";
import type { Offer } from "../../models/discover/listing.ts";
import type { Server } from "../../models/discover/servers.ts";
import type { Protection } from "../../protocol/permissions.ts";

export interface Place {
  home: string;
  cwd: string;
  /** The `httpProxy` setting. */
  proxy?: string;
  protection(this: void): Protection;
}

export interface Source extends Server {
  /** As auth.json holds it: a literal, or a reference to a variable. */
  key?: string;
  /** A preset's service: it is asked for nothing but its list. */
  isHosted?: boolean;
}

export interface Candidate {
  source: Source;
  offer: Offer;
}

const PATIENCE_MS = 20_000;

const keyOf = async ({ key }: Pick<Source, "key">): Promise<string | undefined> => key && resolveSecret(key, "the key");

/** For a question that any server answers at once. */
export function patiently(signal: AbortSignal): AbortSignal {
  // A timer, since Node may collect an `AbortSignal.timeout` that only `AbortSignal.any` holds.
  const patience = new AbortController();
  setTimeout(() => patience.abort(new DOMException("", "TimeoutError")), PATIENCE_MS).unref();
  return AbortSignal.any([signal, patience.signal]);
}

export async function askingFor(
  { proxy }: Place,
  source: Source,
  { signal }: { signal: AbortSignal },
): Promise<Asking> {
  return { access: { apiKey: await keyOf(source), headers: {}, proxy }, signal: patiently(signal) };
}

export function entryOf({ id, window, thinks, seesImages }: Offer): Entry {
  return {
    id,
    contextWindow: window,
    reasoning: thinks || undefined,
    input: seesImages ? ["text", "image"] : undefined,
  };
}

/** Usable without being saved. It takes no key from auth.json, where its name may stand for another server. */
export function unsaved({ source, offer }: Candidate, home: string): ConfiguredModel {
  const { name, baseUrl, api, compat } = source;
  const { model } = modelsIn({ [name]: { baseUrl, api, compat, models: [entryOf(offer)] } }, home)[0]!;
  return { model, access: async (given) => ({ apiKey: given ?? (await keyOf(source)), headers: {} }) };
}

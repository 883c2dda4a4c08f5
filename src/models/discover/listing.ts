// The models that a service lists, by wire format.
import { type Asking, getJson, Unanswered } from "./get.ts";

export interface Endpoint {
  baseUrl: string;
  api: string;
  compat?: Record<string, unknown>;
}

/** A model as its server describes it. What the server doesn't say is absent. */
export interface Offer {
  id: string;
  window?: number;
  /** Ollama's, whose `window` is the one to ask for. */
  loadedWindow?: number;
  callsTools?: boolean;
  thinks?: boolean;
  seesImages?: boolean;
  /** It isn't loaded, or runs elsewhere, so it is never taken unasked. */
  isAway?: boolean;
  owner?: string;
}

interface Listed {
  id?: string;
  name?: string;
  owned_by?: string;
  max_model_len?: number;
  context_length?: number;
  max_context_length?: number;
  max_input_tokens?: number;
  inputTokenLimit?: number;
  supported_parameters?: string[];
  supportedGenerationMethods?: string[];
  architecture?: { input_modalities?: string[] };
  capabilities?: { image_input?: { supported?: boolean } } | null;
  thinking?: boolean;
  status?: { value?: string };
}

interface Format {
  path(this: void, base: string): string;
  search?: string;
  headers(this: void, key: string): Record<string, string>;
}

const OPENAI: Format = { path: (base) => `${base}/models`, headers: (key) => ({ authorization: `Bearer ${key}` }) };
const FORMATS: Record<string, Format> = {
  ollama: { ...OPENAI, path: (base) => `${base.replace(/\/(v1|api)$/, "")}/v1/models` },
  "anthropic-messages": {
    path: (base) => `${base.replace(/\/v1$/, "")}/v1/models`,
    search: "limit=1000",
    headers: (key) => ({ "x-api-key": key, "anthropic-version": "2023-06-01" }),
  },
  "google-generative-ai": { ...OPENAI, search: "pageSize=1000", headers: (key) => ({ "x-goog-api-key": key }) },
};

const NOT_FOR_CHAT = /embed|rerank|whisper|moderation|dall-e|transcribe|realtime|\b(tts|image|bge|sora)\b/i;

export const windowIn = (value: unknown): number | undefined =>
  Number.isSafeInteger(value) && Number(value) > 0 ? Number(value) : undefined;

/** Puts the key where the format wants it. */
export function withKey({ api }: Endpoint, { access, signal }: Asking): Asking {
  const keyed = access.apiKey ? (FORMATS[api] ?? OPENAI).headers(access.apiKey) : {};
  return { signal, access: { ...access, headers: { ...keyed, ...access.headers } } };
}

export async function listModels(endpoint: Endpoint, asking: Asking): Promise<Offer[]> {
  const { path, search } = FORMATS[endpoint.api] ?? OPENAI;
  const url = new URL(endpoint.baseUrl);
  url.pathname = path(url.pathname.replace(/(\/chat\/completions)?\/*$/, ""));
  url.search ||= search ?? "";
  const body = await getJson<{ object: string; data: Listed[]; models: Listed[] }>(url, withKey(endpoint, asking));
  // Ollama with nothing pulled has `data: null`.
  const listed = body.data ?? body.models ?? (body.object === "list" && []);
  if (!Array.isArray(listed)) throw new Unanswered("address", url);
  return listed.flatMap((model) => offerOf(Object(model) as Listed) ?? []);
}

function offerOf(model: Listed): Offer | undefined {
  const id = model.id ?? model.name?.replace(/^models\//, "");
  // llama.cpp may name a model by its whole path.
  if (typeof id !== "string" || NOT_FOR_CHAT.test(id.replace(/.*[\\/]/, ""))) return undefined;
  if (model.supportedGenerationMethods?.includes("generateContent") === false) return undefined;
  return {
    id,
    window: windowIn(
      model.max_model_len ??
        model.context_length ??
        model.max_context_length ??
        model.max_input_tokens ??
        model.inputTokenLimit,
    ),
    callsTools: model.supported_parameters?.includes("tools"),
    thinks: model.thinking ?? model.supported_parameters?.includes("reasoning"),
    seesImages: model.architecture?.input_modalities?.includes("image") ?? model.capabilities?.image_input?.supported,
    isAway: model.status?.value === "unloaded",
    owner: model.owned_by,
  };
}

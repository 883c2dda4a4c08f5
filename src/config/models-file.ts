import { join } from "node:path";
import type { Static } from "typebox";
import type { Access, Adapter, ConfiguredModel } from "../api/model.ts";
import type { Provider as AddedProvider } from "../api/provider.ts";
import type { Model } from "../protocol/models.ts";
import { UsageError } from "../protocol/outcome.ts";
import { mismatchOf } from "../protocol/schema.ts";
import { readJsonFile } from "./json-file.ts";
import { resolveSecret } from "./secrets.ts";

const text = { type: "string" } as const;
const count = { type: "integer", minimum: 1 } as const;
const price = { type: "number" } as const;
const texts = { type: "object", additionalProperties: text } as const;
const fields = { type: "object", additionalProperties: {} } as const;

const OVERRIDE = {
  type: "object",
  properties: {
    name: text,
    reasoning: { type: "boolean" },
    thinkingLevelMap: { type: "object", additionalProperties: { type: ["string", "null"] } },
    input: { type: "array", items: { enum: ["text", "image"] } },
    cost: { type: "object", properties: { input: price, output: price, cacheRead: price, cacheWrite: price } },
    contextWindow: count,
    maxTokens: count,
    samplingParams: fields,
    samplingParamsByThinkingLevel: { type: "object", additionalProperties: fields },
    headers: texts,
    compat: fields,
  },
} as const;

const ENTRY = {
  type: "object",
  required: ["id"],
  properties: { ...OVERRIDE.properties, id: { type: "string", minLength: 1 }, type: text, api: text, baseUrl: text },
} as const;

const PROVIDER = {
  type: "object",
  properties: {
    baseUrl: text,
    api: text,
    apiKey: text,
    authHeader: { type: "boolean" },
    headers: texts,
    compat: fields,
    models: { type: "array", items: ENTRY },
    modelOverrides: { type: "object", additionalProperties: OVERRIDE },
  },
} as const;

export const MODELS_FILE = {
  type: "object",
  required: ["providers"],
  properties: { providers: { type: "object", additionalProperties: PROVIDER } },
} as const;

const CREDENTIAL = { type: "object", properties: { type: text, key: text, env: texts } } as const;
export const AUTH_FILE = { type: "object", additionalProperties: CREDENTIAL } as const;

export type Entry = Static<typeof ENTRY>;
export type Provider = Static<typeof PROVIDER> & { stream?: Adapter };

/** Ollama sets memory aside for the whole window that it is asked for. */
const OLLAMA_WINDOW = 16_384;

/** pi knows the address and format of these, so its users leave them out. */
const BUILT_INTO_PI = `amazon-bedrock ant-ling anthropic azure baseten cerebras cloudflare-ai-gateway cloudflare-workers-ai
  deepseek fireworks github-copilot google google-ai-ultra google-vertex groq huggingface kimi-coding meta minimax
  minimax-cn mistral moonshotai moonshotai-cn nvidia openai openai-codex opencode opencode-go openrouter qwen-token-plan
  qwen-token-plan-cn qwen-token-plan-individual qwen-token-plan-individual-cn radius together typesafe vercel-ai-gateway
  xai xiaomi xiaomi-token-plan-ams xiaomi-token-plan-cn xiaomi-token-plan-sgp zai zai-coding-cn`;

/** The chat models of `models.json`. No key is looked up, and no command run, until a request needs it. */
export async function loadModels(
  home: string,
  extensions: readonly { providers?: Record<string, AddedProvider> }[] = [],
): Promise<ConfiguredModel[]> {
  const { providers = {} } = (await readJsonFile(join(home, "models.json"), MODELS_FILE)) ?? {};
  for (const [name, added] of extensions.flatMap((extension) => Object.entries(extension.providers ?? {})))
    providers[name] = { ...providers[name], ...added };
  return modelsIn(providers, home);
}

/** Throws unless an extension's providers can be used, so that the fault is put down to that extension. */
export async function checkProviders(providers: Record<string, AddedProvider>, home: string): Promise<void> {
  const mismatch = mismatchOf(MODELS_FILE, { providers });
  if (mismatch) throw new Error(`${mismatch.text}.`);
  await loadModels(home, [{ providers }]);
}

export function modelsIn(providers: Record<string, Provider>, home: string): ConfiguredModel[] {
  return Object.entries(providers).flatMap(([name, provider]): ConfiguredModel[] => {
    const place = `provider "${name}" in ${join(home, "models.json")}`;
    const stream = typeof provider.stream === "function" ? provider.stream : undefined;
    const storedKey = storedKeyOf(name, join(home, "auth.json"));
    const chat = (provider.models ?? []).filter(({ type = "chat" }) => type === "chat");
    // A later entry replaces an earlier one of the same id.
    return [...new Map(chat.map((entry) => [entry.id, entry])).values()].flatMap((listed): ConfiguredModel[] => {
      const { baseUrl, api, headers, compat } = provider;
      const entry = layered([{ baseUrl, api, headers, compat }, listed, provider.modelOverrides?.[listed.id]]);
      if (!stream && !(entry.baseUrl && entry.api) && BUILT_INTO_PI.split(/\s+/).includes(name)) return [];
      const access = async (apiKey?: string): Promise<Access> =>
        accessTo(provider, entry, place, apiKey ?? (await storedKey()));
      if (entry.api === "embedded") entry.compat = { engineFolder: join(home, "embedded"), ...entry.compat };
      if (stream) return [{ model: modelOf(name, { ...entry, api: entry.api ?? name }), access, stream }];
      checkAddress(entry, place);
      return [{ model: modelOf(name, entry), access, isWindowAssumed: !entry.contextWindow }];
    });
  });
}

/** Later layers win. Objects merge field by field; anything else is replaced. */
function layered(layers: (Partial<Entry> | undefined)[]): Entry {
  const merged: Record<string, unknown> = {};
  for (const [key, value] of layers.flatMap((layer) => Object.entries<unknown>(layer ?? {}))) {
    const merges = typeof value === "object" && !Array.isArray(value);
    merged[key] = merges ? { ...(merged[key] as object), ...value } : value;
  }
  return merged as Entry;
}

function checkAddress({ baseUrl, api }: Entry, place: string): void {
  const example = `such as "http://127.0.0.1:8080/v1"`;
  if (!baseUrl) throw new UsageError(`The ${place} needs a baseUrl, ${example}.`);
  if (api === "embedded") {
    if (!baseUrl.startsWith("file://"))
      throw new UsageError(`The baseUrl of ${place} must be a GGUF file's file: URL.`);
  } else if (!/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl)) {
    throw new UsageError(`The baseUrl of ${place} must be an http or https URL, ${example}.`);
  }
}

function modelOf(provider: string, entry: Entry): Model {
  const { id, baseUrl = "", thinkingLevelMap, samplingParams, samplingParamsByThinkingLevel, compat } = entry;
  const { input = 0, output = 0, cacheRead = 0, cacheWrite = 0 } = entry.cost ?? {};
  return {
    id,
    name: entry.name ?? id,
    api: entry.api ?? "openai-completions",
    provider,
    baseUrl,
    reasoning: entry.reasoning ?? false,
    thinkingLevelMap,
    input: entry.input ?? ["text"],
    contextWindow: entry.contextWindow ?? (entry.api === "ollama" ? OLLAMA_WINDOW : 128_000),
    maxTokens: entry.maxTokens ?? 16_384,
    cost: { input, output, cacheRead, cacheWrite },
    samplingParams,
    compat: samplingParamsByThinkingLevel ? { ...compat, samplingParamsByThinkingLevel } : compat,
  };
}

/** Looks the provider up in `auth.json` until that has worked once. OAuth logins are passed over. */
function storedKeyOf(provider: string, path: string): () => Promise<string | undefined> {
  let found: { key?: string } | undefined;
  const lookUp = async (): Promise<string | undefined> => {
    const { type, key, env } = (await readJsonFile(path, AUTH_FILE))?.[provider] ?? {};
    return type === "api_key" && key ? resolveSecret(key, `the key of "${provider}" in ${path}`, env) : undefined;
  };
  return async () => (found ??= { key: await lookUp() }).key;
}

async function accessTo(provider: Provider, entry: Entry, place: string, givenKey?: string): Promise<Access> {
  const apiKey = givenKey ?? (provider.apiKey && (await resolveSecret(provider.apiKey, `the apiKey of ${place}`)));
  const headers: Record<string, string> = provider.authHeader && apiKey ? { authorization: `Bearer ${apiKey}` } : {};
  for (const [name, value] of Object.entries(entry.headers ?? {})) {
    headers[name.toLowerCase()] = await resolveSecret(value, `the header ${name} of ${place}`);
  }
  return { apiKey: apiKey || undefined, headers };
}

// Tells which program serves an address, and asks it for the window that is really loaded.
import { LM_STUDIO } from "../openai-completions/quirks.ts";
import { trainedWindowIn } from "../ollama/model-info.ts";
import { type Asking, getJson, isLocked } from "./get.ts";
import { type Endpoint, listModels, type Offer, windowIn, withKey } from "./listing.ts";

export interface Server extends Endpoint {
  /** Its name as a provider. */
  name: string;
  label: string;
  offers: Offer[];
}

/** Asks at the server's root. A failure is an empty answer. */
type Ask = <Shape>(path: string, body?: object) => Promise<Partial<Shape>>;

interface Program extends Pick<Server, "name" | "label" | "compat"> {
  /** Nothing if the server is another program. */
  describe(listed: Offer[], ask: Ask): Promise<Offer[] | undefined>;
}

interface LlamaProps {
  default_generation_settings: { n_ctx?: number };
  chat_template: string;
  chat_template_caps: { supports_tools?: boolean };
  modalities: { vision?: boolean };
}

interface OllamaModel {
  name: string;
  context_length?: number;
  remote_host?: string;
}

export interface StudioModel {
  key: string;
  type: string;
  loaded_instances?: { id: string; config?: { context_length?: number; parallel?: number } }[];
  capabilities?: { vision?: boolean; reasoning?: unknown };
}

/** Ollama loads whatever window it is asked for. Its own default is often 4k, which is too little to work in. */
const OLLAMA_WINDOW = 16_384;
const SELF_HOSTED = { thinkingFormat: "self-hosted" };

const byOwner =
  (owner: string): Program["describe"] =>
  async (listed) =>
    listed[0]?.owner === owner ? listed : undefined;

/** In router mode, asking about a model would otherwise load it. */
export const llamaPropsPath = (id: string): string => `props?model=${encodeURIComponent(id)}&autoload=false`;

async function describeLlama(listed: Offer[], ask: Ask): Promise<Offer[] | undefined> {
  if (listed[0]?.owner !== "llamacpp") return undefined;
  const describe = async (offer: Offer): Promise<Offer> => {
    const props = await ask<LlamaProps>(llamaPropsPath(offer.id));
    return {
      ...offer,
      window: windowIn(props.default_generation_settings?.n_ctx),
      callsTools: props.chat_template_caps?.supports_tools,
      thinks: /enable_thinking|<think>|reasoning_effort/.test(props.chat_template ?? ""),
      seesImages: props.modalities?.vision,
    };
  };
  return Promise.all(listed.map(describe));
}

async function describeOllama(_listed: Offer[], ask: Ask): Promise<Offer[] | undefined> {
  const { models: pulled } = await ask<{ models: OllamaModel[] }>("api/tags");
  if (!Array.isArray(pulled)) return undefined;
  const { models: running } = await ask<{ models: OllamaModel[] }>("api/ps");
  const describe = async ({ name, remote_host }: OllamaModel): Promise<Offer[]> => {
    const shown = await ask<{ capabilities: string[]; model_info: Record<string, unknown> }>("api/show", {
      model: name,
    });
    const { capabilities: can, model_info: info } = shown;
    if (can?.includes("completion") === false) return [];
    const loaded = windowIn(running?.find((model) => model.name === name)?.context_length) ?? 0;
    const [callsTools, thinks, seesImages] = ["tools", "thinking", "vision"].map((skill) => can?.includes(skill));
    const window = Math.min(trainedWindowIn(info), Math.max(loaded, OLLAMA_WINDOW));
    return [
      {
        id: name,
        window,
        loadedWindow: loaded || undefined,
        callsTools,
        thinks,
        seesImages,
        isAway: Boolean(remote_host),
      },
    ];
  };
  return (await Promise.all(pulled.map(describe))).flat();
}

async function describeStudio(_listed: Offer[], ask: Ask): Promise<Offer[] | undefined> {
  const { models } = await ask<{ models: StudioModel[] }>("api/v1/models");
  if (!Array.isArray(models) || models.some(({ key }) => !key)) return undefined;
  return models
    .filter(({ type }) => type === "llm")
    .map(({ key, loaded_instances: [loaded] = [], capabilities }) => ({
      id: loaded?.id ?? key,
      window: windowIn(loaded?.config?.context_length),
      thinks: Boolean(capabilities?.reasoning),
      seesImages: capabilities?.vision,
      isAway: !loaded,
    }));
}

/** The first that recognises the server wins. Others imitate Ollama's endpoints, so it comes late. */
const PROGRAMS: Program[] = [
  { name: "llama-cpp", label: "llama.cpp", compat: SELF_HOSTED, describe: describeLlama },
  { name: "vllm", label: "vLLM", compat: SELF_HOSTED, describe: byOwner("vllm") },
  { name: "sglang", label: "SGLang", compat: SELF_HOSTED, describe: byOwner("sglang") },
  { name: "lm-studio", label: "LM Studio", compat: LM_STUDIO, describe: describeStudio },
  { name: "ollama", label: "Ollama", describe: describeOllama },
];

const PRIVATE = /^(localhost|[^.]+|.+\.(local|lan|localhost)|(127|10|192\.168|172\.(1[6-9]|2\d|3[01]))(\.\d+){2,3})$/;

/** On this computer or its network. */
export const isNearby = (baseUrl: string): boolean => PRIVATE.test(new URL(baseUrl).hostname);

export function rootOf(baseUrl: string): string {
  const { origin, pathname } = new URL(baseUrl);
  return origin + pathname.replace(/(\/v1)?\/*$/, "");
}

export async function inspect(endpoint: Endpoint, asking: Asking): Promise<Server> {
  const listed = await listModels(endpoint, asking);
  const url = new URL(endpoint.baseUrl);
  const root = rootOf(endpoint.baseUrl);
  const ask: Ask = (path, body) =>
    getJson(new URL(`${root}/${path}`), withKey(endpoint, asking), body).catch((error: unknown) => {
      // llama.cpp lists its models for anybody, even when it wants a key for all else.
      if (isLocked(error) && listed[0]?.owner === "llamacpp") throw error;
      return {};
    });
  for (const program of PROGRAMS) {
    const offers = await program.describe(listed, ask);
    const { name, label, compat } = program;
    if (offers)
      return { ...endpoint, ...(name === "ollama" && { baseUrl: root, api: name }), name, label, compat, offers };
  }
  const name = isNearby(endpoint.baseUrl) ? "local" : url.hostname.replace(/^api\./, "");
  return { ...endpoint, name, label: url.host, offers: listed };
}

/** An address as people type it: the scheme and `/v1` may be missing, and an endpoint's path may follow. */
export function baseUrlOf(address: string): string | undefined {
  const isPlain = URL.canParse(`http://${address}`) && (isNearby(`http://${address}`) || /:\d+(\/|$)/.test(address));
  const whole = address.includes("://") ? address : `${isPlain ? "http" : "https"}://${address}`;
  if (!/^https?:/i.test(whole) || !URL.canParse(whole)) return undefined;
  const { origin, pathname } = new URL(whole);
  return origin + (pathname.replace(/(\/chat\/completions|\/models|\/api\/chat)?\/*$/, "") || "/v1");
}

const USUAL_ADDRESSES = [9931, 8080, 11434, 1234, 8000, 30000].map((port) => `127.0.0.1:${port}`);
const PATIENCE_MS = 2000;

function addressesToProbe(): string[] {
  const given = process.env.CAIRN_DISCOVER?.match(/[^\s,]+/g) ?? USUAL_ADDRESSES;
  return [...new Set(given.flatMap((address) => (address === "none" ? [] : (baseUrlOf(address) ?? []))))];
}

export interface Discovery {
  servers: Server[];
  /** Addresses that want a key. */
  locked: string[];
  /** Addresses whose model is still loading. */
  loading: string[];
}

/** Sends no key: anybody's program may be listening. */
export async function discover(): Promise<Discovery> {
  const asking = { access: { headers: {} }, signal: AbortSignal.timeout(PATIENCE_MS) };
  const addresses = addressesToProbe();
  const results = await Promise.allSettled(
    addresses.map((baseUrl) => inspect({ baseUrl, api: "openai-completions" }, asking)),
  );
  const failing = (matches: (error: unknown) => boolean): string[] =>
    addresses.filter((_, index) => results[index]!.status === "rejected" && matches(results[index]!.reason));
  return {
    servers: results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : [])),
    locked: failing(isLocked),
    loading: failing((error) => /loading model/i.test(String(error))),
  };
}

export const isUsable = (offer: Offer): boolean => offer.callsTools !== false && !offer.isAway;

/** llama.cpp answers to any id with its one model. */
export const offerFor = (id: string, { name, offers }: Server): Offer | undefined =>
  offers.find((offer) => offer.id === id) ?? (name === "llama-cpp" && offers.length === 1 ? offers[0] : undefined);

/** Only Ollama's own API can set its window. Through the other, what is loaded holds. */
export function windowInForce(model: Endpoint & { id: string }, server: Server): number | undefined {
  const offer = offerFor(model.id, server);
  return server.api === model.api ? offer?.window : offer?.loadedWindow;
}

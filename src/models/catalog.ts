import { type Access, type Adapter, type ConfiguredModel, ModelError, type Models } from "../api/model.ts";
import { type Model, modelName } from "../protocol/models.ts";
import { UsageError } from "../protocol/outcome.ts";
import { stream as openAiCompletions } from "./openai-completions/index.ts";

const ADAPTERS = new Map<string, () => Promise<{ stream: Adapter }>>([
  // Nearly every launch speaks it, and on demand it would be eight more files to load.
  ["openai-completions", async () => ({ stream: openAiCompletions })],
  ["ollama", () => import("./ollama/index.ts")],
  ["anthropic-messages", () => import("./anthropic-messages/index.ts")],
  ["openai-responses", () => import("./openai-responses/index.ts")],
  ["google-generative-ai", () => import("./google-generative-ai/index.ts")],
  ["embedded", () => import("./embedded/index.ts")],
]);

const MAX_LISTED = 20;

export interface CatalogOptions {
  /** From `--api-key`. */
  apiKey?: { provider: string; key: string };
  /** The `httpProxy` setting. */
  proxy?: string;
}

const windowQuestions = new WeakMap<ConfiguredModel, Promise<void>>();

/** Gives a model whose window is assumed the real one, if its server is nearby and says. It asks once. */
export async function learnWindow(entry: ConfiguredModel | undefined, proxy?: string, key?: string): Promise<void> {
  if (!entry?.isWindowAssumed) return;
  const asked =
    windowQuestions.get(entry) ??
    import("./discover/nearby.ts").then(({ askForWindow }) => askForWindow(entry, proxy, key));
  windowQuestions.set(entry, asked);
  await asked;
}

export function createModels(configured: ConfiguredModel[], { apiKey, proxy }: CatalogOptions): Models {
  const models = configured.map(({ model }) => model);
  const loaded = new Map<string, Adapter>();
  const entryOf = ({ provider, id }: Model): ConfiguredModel | undefined =>
    configured.find(({ model }) => model.provider === provider && model.id === id);
  const keyFor = ({ provider }: Model): string | undefined => (apiKey?.provider === provider ? apiKey.key : undefined);

  async function load({ api, provider }: Model): Promise<Adapter> {
    const module = await ADAPTERS.get(api)?.();
    if (!module) {
      const known = [...ADAPTERS.keys()].join(", ");
      const message = `Provider "${provider}" has the api "${api}", which Cairn does not speak. It speaks: ${known}.`;
      throw new ModelError(message, { kind: "refused" });
    }
    loaded.set(api, module.stream);
    return module.stream;
  }

  return {
    list: () => models,
    find: (pattern) => find(models, pattern),
    learnWindow: (model) => learnWindow(entryOf(model), proxy, keyFor(model)),
    async slotsOf(model) {
      const access = async (): Promise<Access> => ({ proxy, ...(await entryOf(model)!.access(keyFor(model))) });
      return (await import("./discover/slots.ts")).askForSlots(model, access);
    },
    async *stream(request) {
      const entry = entryOf(request.model);
      const adapter = entry?.stream ?? loaded.get(request.model.api) ?? (await load(request.model));
      if (!entry) throw new ModelError(`${modelName(request.model)} is not in models.json.`, { kind: "refused" });
      const access = await entry.access(keyFor(request.model));
      yield* adapter(request, { ...access, proxy: access.proxy ?? proxy });
    },
  };
}

function find(models: Model[], pattern: string): Model {
  const lower = pattern.toLowerCase();
  const fromStrictToLoose: ((model: Model) => boolean)[] = [
    (model) => modelName(model) === pattern,
    (model) => model.id === pattern,
    (model) => [modelName(model), model.id, model.name].some((name) => name.toLowerCase() === lower),
    (model) => [modelName(model), model.name].some((name) => name.toLowerCase().includes(lower)),
    (model) => {
      const prefix = `${model.provider.toLowerCase()}/`;
      return lower.startsWith(prefix) && model.id.toLowerCase().includes(lower.slice(prefix.length));
    },
  ];
  for (const matches of fromStrictToLoose) {
    const found = models.filter(matches);
    if (found.length > 1) throw new UsageError(`"${pattern}" matches several models: ${listed(found)}.`);
    if (found[0]) return found[0];
  }
  const others = models.length > 0 ? `These are configured: ${listed(models)}.` : "None is configured in models.json.";
  throw new UsageError(`No model matches "${pattern}". ${others}`);
}

function listed(models: Model[]): string {
  const names = models.slice(0, MAX_LISTED).map(modelName).join(", ");
  return models.length > MAX_LISTED ? `${names} and ${models.length - MAX_LISTED} more` : names;
}

// Ollama's own API, which alone can set the window and forbid cutting the prompt.
import type { ChatRequest } from "ollama";
import { type Access, ModelError, type ModelRequest, type ReplyStream } from "../../api/model.ts";
import type { Model } from "../../protocol/models.ts";
import { adapterFor, bearer } from "../adapter.ts";
import { schemaOf } from "../calls.ts";
import { post } from "../http.ts";
import { type ByLevel, type Fields, quirksFrom, samplingOf } from "../options.ts";
import { turns } from "./messages.ts";
import { trainedWindowIn } from "./model-info.ts";
import { ChatDecoder } from "./reply.ts";

interface Quirks {
  /** For a model that takes a word for its level, where others take true or false. */
  efforts?: ByLevel<string>;
}

/** The server has these two fields, and its client library doesn't. */
type Body = ChatRequest & { truncate: boolean; shift: boolean };

const LEVELLED = { off: "low", minimal: "low", low: "low", medium: "medium", high: "high" };

const pathTo = (endpoint: string, base: string): string =>
  base.replace(/(\/v1|\/api(\/chat)?)?\/*$/, `/api/${endpoint}`);

/**
 * What was asked for, where Ollama gave a smaller window. Asking for the smaller one would reload the model, and lose
 * its cache just as a summary is needed.
 */
const askedFor = new Map<string, number>();
const keyOf = ({ baseUrl, id }: Model, window: number): string => `${window} ${id} ${baseUrl}`;
const numCtx = (model: Model): number => askedFor.get(keyOf(model, model.contextWindow)) ?? model.contextWindow;

const chat = adapterFor<Quirks>({
  quirksOf: quirksFrom<Quirks>({}, [[/gpt-oss/i, { efforts: LEVELLED }]]),
  path: (base) => pathTo("chat", base),
  keyHeaders: bearer,
  head: ({ model, system, tools }): ChatRequest => ({
    model: model.id,
    tools: tools.map((tool) => ({
      type: "function",
      function: { name: tool.name, description: tool.description, parameters: schemaOf(tool) },
    })),
    messages: system ? [{ role: "system", content: system }] : [],
  }),
  turns,
  options,
  decoder: (peer) => new ChatDecoder(peer),
});

/** Ollama loads the model anew when `num_ctx` or `shift` changes, so neither depends on the request. */
function options(request: ModelRequest, { efforts }: Quirks): Omit<Body, "model"> {
  const { model, thinkingLevel } = request;
  const { params, cap } = samplingOf(request);
  const { keep_alive, ...sampling } = params;
  const effort = model.thinkingLevelMap?.[thinkingLevel] ?? efforts?.[thinkingLevel];
  return {
    think: (effort as Body["think"]) ?? thinkingLevel !== "off",
    keep_alive: keep_alive as Body["keep_alive"],
    options: { ...sampling, num_ctx: numCtx(model), num_predict: cap },
    truncate: false,
    shift: false,
    stream: true,
  };
}

export async function* stream(request: ModelRequest, access: Access): ReplyStream {
  try {
    yield* chat(request, access);
  } catch (error) {
    if (!(error instanceof ModelError) || error.fault.kind !== "overflow" || error.fault.window) throw error;
    // Ollama names no figure, and the kernel's guess would be too low.
    const { model } = request;
    const window = Math.min(model.contextWindow, await trainedWindow(request, access));
    askedFor.set(keyOf(model, window), numCtx(model));
    throw new ModelError(error.message, { ...error.fault, window });
  }
}

async function trainedWindow({ model, signal }: ModelRequest, access: Access): Promise<number> {
  const url = new URL(model.baseUrl);
  url.pathname = pathTo("show", url.pathname);
  const headers = access.apiKey ? bearer(access.apiKey) : {};
  try {
    let json = "";
    const body = [Buffer.from(JSON.stringify({ model: model.id }))];
    for await (const piece of await post({ url, headers, body, access, signal })) json += piece;
    return trainedWindowIn((JSON.parse(json) as { model_info?: Fields }).model_info);
  } catch {
    // The overflow is the news; a gateway may well pass on nothing but the chat.
    signal.throwIfAborted();
    return Infinity;
  }
}

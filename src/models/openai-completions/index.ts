// OpenAI's Chat Completions, as llama.cpp, Ollama, LM Studio, vLLM, SGLang and most hosted services speak it.
import type { ChatCompletionCreateParamsStreaming as Body } from "openai/resources/chat/completions";
import { type Access, type Adapter, ModelError, type ModelRequest, type ReplyStream } from "../../api/model.ts";
import { adapterFor, bearer } from "../adapter.ts";
import { type Fields, samplingOf } from "../options.ts";
import { wireMessages } from "./messages.ts";
import { type Quirks, quirksOf } from "./quirks.ts";
import { CompletionDecoder } from "./reply.ts";
import { thinkingFields } from "./thinking.ts";

const send = adapterFor<Quirks>({
  quirksOf,
  path: (base) => base.replace(/(\/chat\/completions)?$/, "/chat/completions"),
  keyHeaders: bearer,
  head,
  turns: wireMessages,
  options,
  decoder: (peer, quirks) => new CompletionDecoder(peer, quirks),
});

const insistsOnCall = ({ needsCall, thinkingLevel }: ModelRequest): boolean =>
  // Many servers refuse that together with thinking, or then skip the thinking.
  needsCall === true && thinkingLevel === "off";

/** No list says which servers know `tool_choice`, so one that refuses the request is asked again without it. */
async function* insisting(request: ModelRequest, access: Access): ReplyStream {
  let hasBegun = false;
  try {
    for await (const parts of send(request, access)) {
      hasBegun = true;
      yield parts;
    }
  } catch (error) {
    if (hasBegun || !(error instanceof ModelError) || error.fault.kind !== "refused") throw error;
    yield* send({ ...request, needsCall: false }, access);
  }
}

export const stream: Adapter = (request, access) => (insistsOnCall(request) ? insisting : send)(request, access);

function head({ model, system, tools }: ModelRequest, quirks: Quirks): Omit<Body, "stream"> {
  const definitions: Body["tools"] = tools.map(({ name, description, parameters }) => ({
    type: "function",
    function: { name, description, parameters: parameters as Fields },
  }));
  const role = model.reasoning && quirks.supportsDeveloperRole ? "developer" : "system";
  return {
    model: model.id,
    tools: tools.length > 0 || quirks.requiresToolsWithToolHistory ? definitions : undefined,
    messages: system ? [{ role, content: system }] : [],
  };
}

function options(request: ModelRequest, quirks: Quirks): Partial<Body> & Fields {
  const { sessionId } = request;
  const { params, cap } = samplingOf(request);
  const thinking = thinkingFields(request, quirks);
  const kwargs = [thinking.chat_template_kwargs, params.chat_template_kwargs].filter(Boolean);
  return {
    stream_options: quirks.supportsUsageInStreaming ? { include_usage: true } : undefined,
    tool_choice: insistsOnCall(request) ? "required" : undefined,
    store: quirks.supportsStore ? false : undefined,
    prompt_cache_key: quirks.promptCacheKeyMode === "enabled" ? sessionId : undefined,
    tool_stream: quirks.zaiToolStream && request.tools.length > 0 ? true : undefined,
    priority: quirks.vllmPriority,
    provider: quirks.openRouterRouting,
    // Unless told not to, OpenRouter silently cuts the middle out of a prompt for a small window.
    ...(quirks.openRouterExtensions && {
      session_id: sessionId,
      plugins: [{ id: "context-compression", enabled: false }],
    }),
    ...thinking,
    ...params,
    chat_template_kwargs: kwargs.length > 0 ? Object.assign({}, ...kwargs) : undefined,
    [quirks.maxTokensField]: cap,
    stream: true,
  };
}

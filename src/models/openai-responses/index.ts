// OpenAI's Responses API, with nothing stored on the server: each request holds the whole conversation.
import type { ResponseCreateParamsStreaming as Body } from "openai/resources/responses/responses";
import type { ReasoningEffort } from "openai/resources/shared";
import type { ModelRequest } from "../../api/model.ts";
import { adapterFor, bearer } from "../adapter.ts";
import { schemaOf } from "../calls.ts";
import { type ByLevel, effortOf, quirksFrom, samplingOf } from "../options.ts";
import { turns } from "./messages.ts";
import { ResponseDecoder } from "./reply.ts";

/** The `compat` fields that this adapter honours. docs/models.md describes them. */
interface Quirks {
  efforts: ByLevel<string>;
  supportsMaxOutputTokens: boolean;
  supportsReasoningSummary: boolean;
  promptCacheKeyMode?: string;
}

const LEAST_CAP = 16;

/** Models differ in the lowest effort that they take. */
const quirksOf = quirksFrom<Quirks>(
  { efforts: { off: "low", minimal: "low" }, supportsMaxOutputTokens: true, supportsReasoningSummary: true },
  [
    [/gpt-5\.\d+(-(mini|nano|luna|sol|terra))?(-[\d-]+)?$/, { efforts: { off: "none", minimal: "low" } }],
    [/gpt-5(-(mini|nano))?(-[\d-]+)?$/, { efforts: { off: "minimal" } }],
    [/gpt-[\d.]+-pro/, { efforts: { off: "medium", minimal: "medium", low: "medium" } }],
    [/gpt-5-pro/, { efforts: { off: "high", minimal: "high", low: "high", medium: "high" } }],
  ],
  [[/^api\.openai\.com$|\.openai\.azure\.com$/, { promptCacheKeyMode: "enabled" }]],
);

export const stream = adapterFor<Quirks>({
  quirksOf,
  path: (base) => base.replace(/(\/responses)?$/, "/responses"),
  keyHeaders: bearer,
  head: ({ model, system, tools }): Omit<Body, "stream"> => ({
    model: model.id,
    instructions: system || undefined,
    // Strict is the default here, and would make every optional argument a required one.
    tools: tools.map((tool) => ({
      type: "function",
      name: tool.name,
      description: tool.description,
      parameters: schemaOf(tool),
      strict: false,
    })),
    input: [],
  }),
  turns,
  options,
  decoder: (peer) => new ResponseDecoder(peer),
});

function options(request: ModelRequest, quirks: Quirks): Body {
  const { params, cap } = samplingOf(request);
  const effort = effortOf(request, quirks.efforts) as ReasoningEffort;
  const summary = quirks.supportsReasoningSummary && request.thinkingLevel !== "off" ? "auto" : undefined;
  return {
    ...(request.model.reasoning && { reasoning: { effort, summary }, include: ["reasoning.encrypted_content"] }),
    prompt_cache_key: quirks.promptCacheKeyMode === "enabled" ? request.sessionId : undefined,
    ...params,
    max_output_tokens: quirks.supportsMaxOutputTokens ? Math.max(LEAST_CAP, cap) : undefined,
    store: false,
    stream: true,
  };
}

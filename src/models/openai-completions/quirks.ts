import { type ByLevel, type Fields, quirksFrom, type QuirkTable } from "../options.ts";

/** The `compat` fields that this adapter honours. docs/models.md describes them. */
export interface Quirks {
  maxTokensField: string;
  supportsUsageInStreaming: boolean;
  supportsFinishReason: boolean;
  supportsReasoningEffort: boolean;
  supportsDeveloperRole?: boolean;
  supportsStore?: boolean;
  supportsThinkingTokenBudget?: boolean;
  thinkingFormat: string;
  thinkingTokenBudgetField?: string;
  /** Where the server's word is not the level's name. With none for `off`, no effort is sent then. */
  efforts: ByLevel<string>;
  chatTemplateKwargs?: Fields;
  chatTemplateArgs?: Fields;
  requiresToolResultName?: boolean;
  requiresAssistantAfterToolResult?: boolean;
  requiresAlternatingRoles?: boolean;
  requiresNonNullAssistantContent?: boolean;
  requiresToolsWithToolHistory?: boolean;
  requiresThinkingAsText?: boolean;
  requiresReasoningContentOnAssistantMessages?: boolean;
  requiresThoughtSignature?: boolean;
  callIdFormat?: "nine-alphanumerics" | "up-to-40";
  emptyReplyMeansOverflow?: boolean;
  promptCacheKeyMode?: string;
  zaiToolStream?: boolean;
  vllmPriority?: number;
  openRouterRouting?: Fields;
  openRouterExtensions?: boolean;
}

const USUAL: Quirks = {
  maxTokensField: "max_tokens",
  supportsUsageInStreaming: true,
  supportsFinishReason: true,
  supportsReasoningEffort: true,
  thinkingFormat: "openai",
  efforts: { minimal: "low" },
};

const MISTRAL: Partial<Quirks> = { callIdFormat: "nine-alphanumerics", requiresAlternatingRoles: true };
const NONE_WHEN_OFF = { off: "none", minimal: "low" };
export const LM_STUDIO: Partial<Quirks> = { emptyReplyMeansOverflow: true, efforts: NONE_WHEN_OFF };

const KIMI_HOST = /^api\.(moonshot\.(ai|cn)|kimi\.com)$/;
const GLM_HOST = /^(api\.z\.ai|open\.bigmodel\.cn)$/;
/** These always think, take only `low`, `high` and `max`, and go to `max` unless told. */
const ALWAYS_THINKING = /kimi-k[3-9]|glm-(5\.[3-9]|[6-9])/i;

/** A chat template goes wherever its model is served. */
const BY_MODEL_ID: QuirkTable<Quirks> = [
  [/(mi[sx]|dev|code|magi|mini)s?tral/i, MISTRAL],
  [/gemma-?[23]/i, { requiresAlternatingRoles: true }],
  [/qwen-?3\.8(?!b)/i, { efforts: { minimal: "low", high: "xhigh" } }],
  [ALWAYS_THINKING, { efforts: { off: "low", minimal: "low", medium: "high" } }],
];

/** Servers that people run themselves are known by their default ports. */
const BY_HOST: QuirkTable<Quirks> = [
  [/:(8080|9931|8000|30000)$/, { thinkingFormat: "self-hosted" }], // llama.cpp, vLLM, SGLang
  [/:11434$|^ollama\.com$/, { efforts: NONE_WHEN_OFF }],
  [/:1234$/, LM_STUDIO],
  [/^api\.openai\.com$|\.openai\.azure\.com$/, { maxTokensField: "max_completion_tokens", callIdFormat: "up-to-40" }],
  [/^api\.openai\.com$/, { supportsDeveloperRole: true, supportsStore: true, promptCacheKeyMode: "enabled" }],
  [/^api\.deepseek\.com$/, { thinkingFormat: "deepseek", requiresReasoningContentOnAssistantMessages: true }],
  [
    KIMI_HOST,
    {
      thinkingFormat: "deepseek",
      supportsReasoningEffort: false,
      requiresReasoningContentOnAssistantMessages: true,
      maxTokensField: "max_completion_tokens",
    },
  ],
  [KIMI_HOST, { thinkingFormat: "openai", supportsReasoningEffort: true }, ALWAYS_THINKING],
  [GLM_HOST, { thinkingFormat: "zai", supportsReasoningEffort: false, zaiToolStream: true }],
  [GLM_HOST, { supportsReasoningEffort: true }, ALWAYS_THINKING],
  [
    /dashscope[\w-]*\.aliyuncs\.com$|^api\.siliconflow\.(cn|com)$/,
    { thinkingFormat: "qwen", supportsReasoningEffort: false },
  ],
  [/^openrouter\.ai$/, { thinkingFormat: "openrouter", openRouterExtensions: true }],
  [/^api\.together\.(ai|xyz)$/, { thinkingFormat: "together", supportsReasoningEffort: false }],
  [/^generativelanguage\.googleapis\.com$/, { requiresThoughtSignature: true }],
  [/^api\.mistral\.ai$/, { ...MISTRAL, supportsReasoningEffort: false, supportsUsageInStreaming: false }],
];

export const quirksOf = quirksFrom(USUAL, BY_MODEL_ID, BY_HOST);

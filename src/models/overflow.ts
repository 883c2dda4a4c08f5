import type { ModelFault } from "../api/model.ts";

const SIGNALS = [
  /exceed_context_size_error|exceeds the available context size|context size has been exceeded/i, // llama.cpp
  /(longer|greater) than the (model's )?context length|exceeds the context length/i, // Ollama, LM Studio, SGLang
  /trying to keep the first|cannot truncate prompt/i, // LM Studio
  /maximum context length (is|of)|requested token count exceeds/i, // vLLM, DeepSeek, SGLang, OpenRouter
  /longer than the maximum model length/i, // vLLM
  /range of input length should be/i, // DashScope
  /exceeded model token limit/i, // Kimi
  /"code": ?"?1261\b|prompt (is )?too long|prompt exceeds max length/i, // GLM, Anthropic
  /(exceeded|less than) max_(seq_len|prompt_tokens)/i, // SiliconFlow
  /context_length_exceeded|context_window_exceeded|exceeds the context window/i, // OpenAI, OpenRouter, GLM
  /request_too_large|exceed context limit/, // Anthropic
  /input token count.{0,30}exceeds the maximum/i, // Gemini
  /too large for model with \d+ maximum context length/i, // Mistral
];

const WINDOW = [
  /\bn_ctx\W{1,4}(\d+)/,
  /(?:context (?:size|length)|model length) (?:is |of only |of |\()(\d+)/i,
  /input length should be \[\d+, ?(\d+)/i,
  /(?:token limit|max_seq_len|max_prompt_tokens|tokens allowed)\W{1,3}(\d+)/i,
  /(?:>|model with) (\d+) maximum/,
  /context limit: \d+ \+ \d+ > (\d+)/,
];

const PROMPT = [
  /\b(?:n_prompt_tokens|n_keep|prompt_tokens)\W{1,4}(\d+)/,
  /\b(\d+) (?:in the messages|in your prompt|input tokens|tokens from the input|tokens >)/,
  /(?:request|input|input tokens|token count) \((?=\d+(?: tokens)?\))(\d+)/i,
  /(?:resulted in|Prompt contains|keep the first|context limit:|prompt \(length) (\d+)/,
];

/** OpenRouter gives the sum of prompt and output cap, and splits the prompt's share by kind. */
const SUM_AND_CAP = /requested about (\d+) tokens \((?:[^)]{0,200}?(\d+) in the output)?/;

/** `promptTokens` never includes the output cap: where it is below `window`, a lower cap is enough. */
export function overflowIn(text: string): ModelFault | undefined {
  if (!SIGNALS.some((signal) => signal.test(text))) return undefined;
  const figure = (patterns: RegExp[]): number | undefined =>
    patterns.map((pattern) => Number(pattern.exec(text)?.[1])).find((value) => value > 0);
  const [, sum, cap = 0] = SUM_AND_CAP.exec(text) ?? [];
  return { kind: "overflow", window: figure(WINDOW), promptTokens: sum ? Number(sum) - Number(cap) : figure(PROMPT) };
}

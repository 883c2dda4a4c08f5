import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { chunk } from "../../test/support/model.ts";
import { answer, ask, DONE, event, replyTo, serve } from "../../test/support/wire.ts";
import { connectionError } from "./faults.ts";

const failure = (status: number, error: string | object, headers = {}) =>
  replyTo(answer({ error: typeof error === "string" ? { message: error } : error }, status, headers));

// prettier-ignore
const OVERFLOWS: [server: string, error: string | object, window?: number, promptTokens?: number][] = [
  ["llama.cpp", { type: "exceed_context_size_error", n_prompt_tokens: 5000, n_ctx: 4096 }, 4096, 5000],
  ["llama.cpp, as text", "request (5000 tokens) exceeds the available context size (4096 tokens)", 4096, 5000],
  ["llama.cpp, shared pool", "Context size has been exceeded."],
  ["Ollama", "the prompt is longer than the context length"],
  ["LM Studio", "The number of tokens to keep from the initial prompt is greater than the context length"],
  ["LM Studio", "Trying to keep the first 5000 tokens when context the overflows. However, the model is loaded with context length of only 4096 tokens", 4096, 5000],
  ["LM Studio", "Cannot truncate prompt with n_keep (5000) >= n_ctx (4096)", 4096, 5000],
  ["vLLM, prompt plus cap", "This model's maximum context length is 4096 tokens. However, you requested 5000 tokens (3000 in the messages, 2000 in the completion).", 4096, 3000],
  ["vLLM", "'max_tokens' is too large: 2000. This model's maximum context length is 4096 tokens and your request has 3000 input tokens", 4096, 3000],
  ["vLLM", "The decoder prompt (length 5000) is longer than the maximum model length of 4096.", 4096, 5000],
  ["SGLang", "The input (5000 tokens) is longer than the model's context length (4096 tokens).", 4096, 5000],
  ["SGLang, prompt plus cap", "Requested token count exceeds the model's maximum context length of 4096 tokens. You requested a total of 5000 tokens: 3000 tokens from the input messages and 2000 tokens for the completion.", 4096, 3000],
  ["DashScope", "Range of input length should be [1, 30720]", 30720],
  ["Kimi", "Your request exceeded model token limit: 8192", 8192],
  ["GLM", { code: "1261", message: "输入超长" }],
  ["GLM", "Prompt exceeds max length"],
  ["SiliconFlow", "max_total_tokens (5000) exceeded max_seq_len (4096)", 4096],
  ["OpenRouter", { message: "Provider returned error", metadata: { error_type: "context_length_exceeded" } }],
  ["OpenRouter, prompt plus cap", "This endpoint's maximum context length is 4096 tokens. However, you requested about 5000 tokens (2800 of text input, 200 of tool input, 2000 in the output).", 4096, 3000],
  ["OpenAI", "This model's maximum context length is 4096 tokens. However, your messages resulted in 5000 tokens.", 4096, 5000],
  ["OpenAI", "Your input exceeds the context window of this model."],
  ["Anthropic", "prompt is too long: 213462 tokens > 200000 maximum", 200000, 213462],
  ["Gemini", "The input token count (5000) exceeds the maximum number of tokens allowed (4096).", 4096, 5000],
  ["Mistral", "Prompt contains 5000 tokens and 0 draft tokens, too large for model with 4096 maximum context length", 4096, 5000],
];

describe("W4: overflow", () => {
  test.each(OVERFLOWS)("%s: %j", async (...[, error, window, promptTokens]) => {
    const fault = { kind: "overflow", window, promptTokens };
    expect((await failure(400, error)).fault).toEqual(fault);
    expect((await failure(500, error)).fault).toEqual(fault);
    expect((await replyTo(answer(event({ error })))).fault).toEqual(fault);
  });

  test("as a 413, and as a finish reason", async () => {
    expect((await replyTo(answer("<html>Too large</html>", 413))).fault).toEqual({ kind: "overflow" });
    expect((await replyTo(answer(chunk({}, "model_context_window_exceeded")))).fault).toEqual({ kind: "overflow" });
  });

  test("a rate limit is no overflow", async () => {
    expect((await failure(429, "The input token count per minute exceeds the maximum")).fault?.kind).toBe("busy");
  });
});

test.each([
  [429, { "retry-after": "20" }, { kind: "busy", retryAfterMs: 20_000 }],
  [429, { "retry-after": "1", "retry-after-ms": "250" }, { kind: "busy", retryAfterMs: 250 }],
  [
    503,
    { "retry-after": "Wed, 01 Jan 2020 00:00:30 GMT", date: "Wed, 01 Jan 2020 00:00:00 GMT" },
    { kind: "busy", retryAfterMs: 30_000 },
  ],
  [429, { "retry-after": "soon" }, { kind: "busy" }],
  [503, {}, { kind: "transient" }],
  [408, {}, { kind: "transient" }],
  [400, {}, { kind: "refused" }],
  [400, { "x-should-retry": "true" }, { kind: "transient" }],
  [500, { "x-should-retry": "false" }, { kind: "refused" }],
])("S2: %i with %j", async (status, headers, fault) => {
  expect((await failure(status, "No.", headers)).fault).toEqual(fault);
});

test.each([
  [event({ error: { code: 500, message: "boom" } }), "transient"],
  [event({ error: "boom" }), "transient"],
  [event({ choices: [{ finish_reason: "error", error: { code: 429, message: "boom" } }] }), "busy"],
  [event({ object: "error", code: 400, message: "boom" }), "refused"],
  [`event: error\n${event({ message: "boom" })}`, "transient"],
  [`error: {"code":401,"message":"boom"}\n\n`, "refused"],
])("S3: an error inside a 200: %s", async (error, kind) => {
  const reply = await replyTo(answer(chunk({ content: "so far" }) + error + chunk({}, "stop") + DONE));
  expect(reply).toMatchObject({ fault: { kind }, message: expect.stringContaining("boom") });
  expect(reply.parts).toEqual([{ type: "text", text: "so far" }]);
});

test.each([
  [401, "Invalid API Key", "apiKey"],
  [402, "Payment required", "Top up"],
  [429, { code: "insufficient_quota" }, "Top up"],
  [429, { code: "1113", message: "余额不足或无可用资源包" }, "Top up"],
  [500, "Jinja Exception: conversation roles must alternate user/assistant", "requiresAlternatingRoles"],
  [500, "System message must be at the beginning.", "chat template"],
  [500, "tools param requires --jinja flag", "Start llama-server"],
  [400, `"m" does not support thinking`, `"reasoning": false`],
  [500, "Jinja Exception: Unexpected reasoning effort high.", "thinkingLevelMap"],
  [400, "Function tools with reasoning_effort are not supported for gpt-5.4", "openai-responses"],
  [404, "model 'm' not found", "model's id"],
  [404, "File Not Found", "baseUrl"],
])("S4: %i %j is refused, with advice", async (status, error, advice) => {
  const { fault, message } = await failure(status, error);
  expect(fault).toEqual({ kind: "refused" });
  expect(message).toContain(advice);
});

test("DashScope's limit per minute is waited out, though it reads like an empty balance", async () => {
  const message =
    "You exceeded your current quota. See: https://help.aliyun.com/zh/model-studio/error-code#token-limit";
  expect((await failure(429, { code: "insufficient_quota", message })).fault).toEqual({ kind: "busy" });
});

test.each([
  ["a page", answer("<!doctype html><title>Chat</title>")],
  ["a page with an error", answer("<html><title>Bad</title></html>", 400)],
  ["other JSON", answer({ status: "ok" })],
  ["a redirect", answer("", 308, { location: "/elsewhere" })],
])("a wrong URL that gives %s names the baseUrl", async (_, handler) => {
  const { fault, message } = await replyTo(handler);
  expect(fault).toEqual({ kind: "refused" });
  expect(message).toContain("baseUrl");
  expect(message).not.toContain("<");
});

test("an error is one short line that holds no secret", async () => {
  const message = `Bad sk-lab-0000 and side-0000 \x1b[31m\n${"long ".repeat(10_000)}`;
  const { url } = await serve(answer({ error: { message } }, 401));
  const access = { apiKey: "sk-lab-0000", headers: { "x-side": "Bearer side-0000" } };
  const reply = await ask(`${url}?key=query-0000`, { access });
  expect(reply.message).toContain("Bad [hidden] and [hidden] [31m long");
  expect(reply.message).not.toMatch(/-0000|\p{Cc}/u);
  expect(reply.message!.length).toBeLessThan(800);
});

test("a key that can't go into a header is refused without being quoted", async () => {
  const { fault, message } = await replyTo(answer(""), { access: { apiKey: "密钥" } });
  expect(fault).toEqual({ kind: "refused" });
  expect(message).toContain("apiKey");
  expect(message).not.toContain("密钥");
});

test.each([
  ["ENOTFOUND", false, "refused", "spelling"],
  ["ENOTFOUND", true, "transient", "network"],
  ["EAI_AGAIN", false, "transient", "network"],
  ["DEPTH_ZERO_SELF_SIGNED_CERT", false, "refused", "NODE_EXTRA_CA_CERTS"],
])("%s, reached before: %s", (code, reachedBefore, kind, advice) => {
  const peer = { url: new URL("https://model.test/v1"), access: { headers: {} }, reachedBefore };
  const error = connectionError(Object.assign(new Error("failed"), { code }), peer);
  expect(error.fault).toEqual({ kind });
  expect(error.message).toMatch(new RegExp(`model.test.*${advice}`));
});

describe("recorded from llama-server", () => {
  function replay(name: string) {
    const [head, body] = readFileSync(`test/fixtures/streams/${name}.http`, "utf8").split("\r\n\r\n");
    return replyTo(answer(body!, Number(head!.split(" ")[1])));
  }

  test("a reply, with cached tokens", async () => {
    const { text, parts } = await replay("llama-text");
    expect(text).toBe("The capital of Japan is Tokyo.");
    expect(parts.slice(-2)).toEqual([
      { type: "usage", input: 8, output: 8, cacheRead: 16, cacheWrite: 0 },
      { type: "finish", reason: "stop" },
    ]);
  });

  test("W4: an overflow", async () => {
    expect((await replay("llama-overflow")).fault).toEqual({ kind: "overflow", window: 4096, promptTokens: 5031 });
  });

  test("S2: still loading", async () => {
    expect((await replay("llama-loading")).fault).toEqual({ kind: "busy" });
  });
});

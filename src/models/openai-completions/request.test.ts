import { expect, test } from "vitest";
import { ask, type Asked, modelAt, serve, user } from "../../../test/support/wire.ts";
import type { Model } from "../../protocol/models.ts";
import { quirksOf } from "./quirks.ts";

const text = (words: string) => ({ type: "text", text: words });
const call = (id: string, more = {}) => ({ type: "toolCall", id, name: "read", arguments: { path: "石" }, ...more });
const thought = (thinkingSignature: string) => ({ type: "thinking", thinking: "hm", thinkingSignature });
const assistant = (...content: object[]): any => ({
  role: "assistant",
  content,
  api: "openai-completions",
  provider: "lab",
  model: "m",
});
const result = (toolCallId: string, ...content: object[]): any => ({ role: "toolResult", toolCallId, content });
const IMAGE = { type: "image", mimeType: "image/png", data: "AAAA" };
const IMAGE_URL = { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } };

/** The defaults of a named host are looked up, and then used against a local server. */
async function bodyOf({ baseUrl, ...fields }: Partial<Model>, asked: Asked = {}) {
  const { url, seen } = await serve();
  const compat = { ...quirksOf(modelAt(baseUrl ?? url, fields)) };
  expect((await ask(modelAt(url, { ...fields, compat }), asked)).text).toBe("hello");
  return seen[0]!.body;
}

test("a whole request", async () => {
  const { url, seen } = await serve();
  const tool = { name: "read", description: "Reads.", parameters: { type: "object" } };
  await ask(modelAt(`${url}/?v=1`, { samplingParams: { temperature: 0.2, max_tokens: 9000, stream: false } }), {
    tools: [tool],
    messages: [user([text("a"), text("b")]), assistant(thought("reasoning"), call("c1")), result("c1")],
    access: { apiKey: "key", headers: { "x-team": "blue" } },
  });
  expect(seen).toMatchObject([
    { url: "/v1/chat/completions?v=1", headers: { authorization: "Bearer key", "x-team": "blue" } },
  ]);
  const sentCall = { id: "c1", type: "function", function: { name: "read", arguments: '{"path":"石"}' } };
  expect(seen[0]!.body).toEqual({
    model: "m",
    tools: [{ type: "function", function: tool }],
    messages: [
      { role: "system", content: "Be brief." },
      { role: "user", content: "a\n\nb" },
      { role: "assistant", content: null, reasoning: "hm", tool_calls: [sentCall] },
      { role: "tool", tool_call_id: "c1", content: "(no output)" },
    ],
    temperature: 0.2,
    max_tokens: 4000,
    stream: true,
    stream_options: { include_usage: true },
  });
});

test("no key, no tools and no system text leave nothing behind", async () => {
  const { url, seen } = await serve();
  await ask(url, { system: "" });
  expect(seen[0]!.headers).not.toHaveProperty("authorization");
  expect(seen[0]!.text).toContain(`{"model":"m","messages":[{"role":"user","content":"hi"}],`);
});

test("a change of system text or tools is sent", async () => {
  const { url, seen } = await serve();
  const [model, tools] = [modelAt(url), [{ name: "a", description: "", parameters: {} }]];
  for (const asked of [{}, { system: "New." }, { system: "New.", tools }]) await ask(model, asked);
  const heads = seen.map(({ body }) => `${body.messages[0].content} ${body.tools?.length}`);
  expect(heads).toEqual(["Be brief. undefined", "New. undefined", "New. 1"]);
});

const WITH_IMAGES = [
  user([text("see"), IMAGE]),
  assistant(call("a"), call("b")),
  result("a", IMAGE),
  result("b", text("b")),
];

test("images of results follow the last result, in a user message", async () => {
  const { messages } = await bodyOf({ input: ["text", "image"] }, { messages: WITH_IMAGES });
  expect(messages.slice(1)).toMatchObject([
    { role: "user", content: [text("see"), IMAGE_URL] },
    { role: "assistant" },
    { role: "tool", content: "[The image follows.]" },
    { role: "tool", content: "b" },
    { role: "user", content: [{ type: "text" }, IMAGE_URL] },
  ]);
});

test("a model that can't see is told of each image", async () => {
  const sent = JSON.stringify(await bodyOf({}, { messages: WITH_IMAGES }));
  expect(sent.match(/cannot see images/g)).toHaveLength(2);
  expect(sent).not.toContain("AAAA");
});

test("roles alternate for a template that demands it, and each request still extends the last", async () => {
  const { url, seen } = await serve();
  const model = modelAt(url, { id: "Devstral-Small", input: ["text", "image"] });
  const messages = [user("summary"), ...WITH_IMAGES, user("steer"), assistant(text("done")), user("more")];
  for (const length of [1, 2, 5, 6, 8]) await ask(model, { messages: messages.slice(0, length) });

  const prefixes = seen.map((request) => request.text.slice(0, request.text.lastIndexOf(`],"stream_options"`)));
  for (const [index, prefix] of prefixes.entries()) expect(prefix).toContain(prefixes[index - 1] ?? "");
  const sent: any[] = seen.at(-1)!.body.messages.slice(1);
  const counted = sent.filter((message) => message.role !== "tool" && !message.tool_calls);
  expect(counted.map((message) => message.role[0]).join("")).toBe("uauauauau");
  const ids = sent.flatMap((message) => message.tool_calls ?? []).map(({ id }) => id);
  expect(sent.flatMap((message) => message.tool_call_id ?? [])).toEqual(ids);
  expect([...new Set(ids)].join()).toMatch(/^\w{9},\w{9}$/);
});

const FOREIGN = { ...assistant(thought("reasoning"), call("a", { thoughtSignature: "theirs" })), model: "other" };
const signed = (thought_signature: string) => ({ tool_calls: [{ extra_content: { google: { thought_signature } } }] });

// prettier-ignore
test.each([
  [{}, assistant(thought("reasoning_content"), text("a")), { reasoning_content: "hm" }],
  [{}, assistant(thought("reasoning"), text("a"), thought('[{"type":"x"}]')), { reasoning_details: [{ type: "x" }] }],
  [{}, assistant(call("a", { thoughtSignature: "sig" })), signed("sig")],
  [{ compat: { requiresThinkingAsText: true } }, assistant(thought("reasoning"), text("a")), { content: "<thinking>hm</thinking>\n\na" }],
  [{ compat: { requiresNonNullAssistantContent: true } }, assistant(call("a")), { content: "" }],
  [{ baseUrl: "http://api.deepseek.com" }, FOREIGN, { reasoning_content: "" }],
  [{ baseUrl: "http://generativelanguage.googleapis.com" }, FOREIGN, signed("skip_thought_signature_validator")],
  [{ baseUrl: "http://api.openai.com" }, assistant(call("x".repeat(41))), { tool_calls: [{ id: expect.stringMatching(/^.{9}$/) }] }],
])("replay %#: %j", async (fields, message, expected) => {
  const sent = (await bodyOf(fields, { messages: [user("hi"), message] })).messages[2];
  expect(sent).toMatchObject(expected);
  expect(sent).not.toHaveProperty("reasoning");
});

const kwargs = (enable_thinking: boolean) => ({ chat_template_kwargs: { enable_thinking, preserve_thinking: true } });
const chatTemplateKwargs = { on: { $var: "thinking.enabled" }, budget: { $var: "thinking.budget" }, fixed: 1 };

// prettier-ignore
test.each<[Partial<Model>, object, object]>([
  [{}, { reasoning_effort: "high" }, {}],
  [{ reasoning: false, compat: { thinkingFormat: "qwen" } }, {}, {}],
  [{ thinkingLevelMap: { high: "hard", off: "none" } }, { reasoning_effort: "hard" }, { reasoning_effort: "none" }],
  [{ baseUrl: "http://model.test:8080" }, { ...kwargs(true), reasoning_effort: "high" }, kwargs(false)],
  [{ baseUrl: "http://model.test:8080", compat: { thinkingFormat: "qwen-chat-template" } }, kwargs(true), kwargs(false)],
  [{ baseUrl: "http://model.test:11434" }, { reasoning_effort: "high" }, { reasoning_effort: "none" }],
  [{ baseUrl: "http://model.test:1234" }, { reasoning_effort: "high" }, { reasoning_effort: "none" }],
  [{ baseUrl: "http://api.deepseek.com" }, { thinking: { type: "enabled" }, reasoning_effort: "high" }, { thinking: { type: "disabled" } }],
  [{ baseUrl: "http://api.z.ai" }, { thinking: { type: "enabled", clear_thinking: false } }, { thinking: { type: "disabled" } }],
  [{ baseUrl: "http://dashscope-intl.aliyuncs.com" }, { enable_thinking: true }, { enable_thinking: false }],
  [{ compat: { thinkingFormat: "openrouter" } }, { reasoning: { effort: "high" } }, { reasoning: { effort: "none" } }],
  [{ compat: { thinkingFormat: "chat-template", chatTemplateKwargs } }, { chat_template_kwargs: { on: true, budget: 3000, fixed: 1 } }, { chat_template_kwargs: { on: false, fixed: 1 } }],
  [{ compat: { supportsReasoningEffort: false, thinkingTokenBudgetField: "thinking_budget", samplingParamsByThinkingLevel: { off: { top_k: 1 } } } }, { thinking_budget: 3000 }, { top_k: 1 }],
])("thinking on and off: %j", async (fields, high, off) => {
  const usual = { model: "m", messages: expect.any(Array), max_tokens: 4000, stream: true, stream_options: { include_usage: true } };
  expect(await bodyOf({ reasoning: true, ...fields }, { thinkingLevel: "high" })).toEqual({ ...usual, ...high });
  expect(await bodyOf({ reasoning: true, ...fields })).toEqual({ ...usual, ...off });
});

// prettier-ignore
test.each<[string, string, Asked["thinkingLevel"], string | undefined]>([
  ["model.test:11434", "qwen3:8b", "minimal", "low"],
  ["model.test:11434", "qwen3.8:27b", "high", "high"],
  ["model.test:8080", "Qwen3.8-27B-Q4_K_M.gguf", "high", "xhigh"],
  ["model.test:8080", "Qwen3-8B", "high", "high"],
  ["api.z.ai", "glm-5.3", "medium", "high"],
  ["api.z.ai", "glm-4.7", "medium", undefined],
  ["api.moonshot.cn", "kimi-k3", "off", "low"],
  ["api.moonshot.cn", "kimi-k2.6", "high", undefined],
])("%s gets an effort that %s takes for %s", async (host, id, thinkingLevel, effort) => {
  const body = await bodyOf({ baseUrl: `http://${host}`, id, reasoning: true }, { thinkingLevel });
  expect(body.reasoning_effort).toBe(effort);
});

test("Mistral gets no stream_options, which it refuses", async () => {
  expect(await bodyOf({ baseUrl: "http://api.mistral.ai/v1" })).not.toHaveProperty("stream_options");
});

test("OpenAI and OpenRouter get their own fields", async () => {
  const openai = await bodyOf({ baseUrl: "http://api.openai.com/v1", reasoning: true });
  expect(openai).toMatchObject({ max_completion_tokens: 4000, store: false, prompt_cache_key: "session-1" });
  expect([openai.max_tokens, openai.messages[0].role]).toEqual([undefined, "developer"]);
  expect(await bodyOf({ baseUrl: "http://openrouter.ai/api/v1" })).toMatchObject({
    session_id: "session-1",
    plugins: [{ id: "context-compression", enabled: false }],
  });
});

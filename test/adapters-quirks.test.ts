// What is particular to one wire. adapters.test.ts has what they all share.
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import type { Model } from "../src/protocol/models.ts";
import { anthropic, gemini, ollama, responses } from "./support/vendors/index.ts";
import { named, type Vendor } from "./support/vendors/vendor.ts";
import { answer, type Asked, event, modelAt, replyFrom, serve, user } from "./support/wire.ts";

const text = (words: string, more = {}) => ({ type: "text", text: words, ...more });
const thought = (thinking: string, thinkingSignature?: string, more = {}) => ({
  type: "thinking",
  thinking,
  thinkingSignature,
  ...more,
});
const call = (id: string) => ({ type: "toolCall", id, name: "read", arguments: {} });
const result = (toolCallId: string, ...content: object[]) => ({
  role: "toolResult",
  toolCallId,
  toolName: "read",
  content,
});
const own = ({ api, model }: Vendor, ...content: object[]) => ({
  role: "assistant",
  api,
  provider: "lab",
  model,
  content,
  timestamp: 5,
});

async function exchange(
  vendor: Vendor,
  fields: Partial<Model>,
  asked: Asked | { messages: any[] } = {},
  stream = "",
  status = 200,
) {
  const { host, seen } = await serve(answer(stream, status));
  const baseUrl = `http://${host}${fields.baseUrl ?? ""}`;
  const model = modelAt(baseUrl, { api: vendor.api, id: vendor.model, reasoning: true, ...fields, baseUrl });
  return { ...(await replyFrom(model, asked)), ...seen[0]! };
}

test.each([
  [ollama, "/v1/", "/api/chat"],
  [ollama, "/proxy/api", "/proxy/api/chat"],
  [anthropic, "/v1", "/v1/messages"],
  [anthropic, "/anthropic/", "/anthropic/v1/messages"],
  [responses, "/v1/responses", "/v1/responses"],
  [gemini, "", "/v1beta/models/gemini-3.5-flash:streamGenerateContent?alt=sse"],
  [gemini, "/v1beta/openai/", "/v1beta/models/gemini-3.5-flash:streamGenerateContent?alt=sse"],
])("$0.api at $1 posts to $2", async (vendor, baseUrl, url) => {
  expect((await exchange(vendor, { baseUrl })).url).toBe(url);
});

const DROP = { prefix_mismatch_behavior: "drop_block" };
const ADAPTIVE = { type: "adaptive", display: "summarized" };

test.each([
  [ollama, "qwen3", "minimal", { think: true }],
  [ollama, "gpt-oss:20b", "off", { think: "low" }],
  [anthropic, "claude-haiku-4-5-20251001", "low", { thinking: { type: "enabled", budget_tokens: 2048 } }],
  [anthropic, "claude-sonnet-4-20250514", "high", { thinking: { type: "enabled", budget_tokens: 3000 } }],
  [anthropic, "claude-opus-4-7", "minimal", { thinking: ADAPTIVE, output_config: { effort: "low" } }],
  [anthropic, "claude-opus-5-20260901", "high", { thinking: ADAPTIVE }],
  [anthropic, "claude-haiku-5-5", "off", { thinking: { type: "disabled" }, output_config: undefined }],
  [anthropic, "claude-fable-5", "off", { thinking: ADAPTIVE, output_config: { effort: "low" } }],
  [anthropic, "anthropic/claude-opus-6", "high", { thinking: { ...ADAPTIVE, block_binding: DROP } }],
  [responses, "gpt-5.6-sol", "off", { reasoning: { effort: "none" } }],
  [responses, "gpt-5-mini", "off", { reasoning: { effort: "minimal" } }],
  [responses, "gpt-5-pro", "off", { reasoning: { effort: "high" } }],
  [responses, "gpt-6-astra", "minimal", { reasoning: { effort: "low", summary: "auto" } }],
  [gemini, "gemini-2.5-flash", "off", { thinkingConfig: { includeThoughts: false, thinkingBudget: 0 } }],
  [gemini, "gemini-2.5-pro", "off", { thinkingConfig: { includeThoughts: false, thinkingBudget: 128 } }],
  [gemini, "gemini-2.5-pro", "low", { thinkingConfig: { includeThoughts: true, thinkingBudget: 2048 } }],
  [gemini, "gemini-pro-latest", "off", { thinkingConfig: { includeThoughts: false, thinkingLevel: "LOW" } }],
] as const)("$1 at level $2", async (vendor, id, thinkingLevel, fields) => {
  const { body } = await exchange(vendor, { id }, { thinkingLevel });
  for (const [name, value] of Object.entries(fields)) expect((body.generationConfig ?? body)[name]).toEqual(value);
});

describe("Ollama", () => {
  test("the cached part of the prompt is counted apart", async () => {
    const last = { done: true, prompt_eval_count: 11, prompt_eval_cached_count: 8, eval_count: 2 };
    const { message } = await exchange(ollama, {}, {}, `${JSON.stringify(last)}\n`);
    expect(message.usage).toMatchObject({ input: 3, cacheRead: 8, output: 2 });
  });

  test("W5: the window is the model's, and nothing that reloads it follows the request", async () => {
    const samplingParams = { num_ctx: 1, temperature: 0.2, keep_alive: "1h" };
    const { body } = await exchange(ollama, { contextWindow: 12_345, samplingParams }, { maxTokens: 77 });
    expect(body).toMatchObject({ truncate: false, shift: false, keep_alive: "1h" });
    expect(body.options).toEqual({ num_ctx: 12_345, num_predict: 77, temperature: 0.2 });
  });

  test.each([
    [32_768, 8192],
    [4096, 4096],
  ])(
    "an overflow at a window of %i names %i, for a model trained to 8192, and reloads nothing",
    async (contextWindow, window) => {
      const model_info = { "general.architecture": "llama", "llama.context_length": 8192 };
      const { url, seen } = await serve((response, incoming) =>
        (incoming.url === "/api/show" ? answer({ model_info }) : answer({ error: ollama.overflow(0, 0) }, 400))(
          response,
          incoming,
        ),
      );
      const { fault } = await replyFrom(modelAt(url, { api: "ollama", contextWindow }));
      expect(fault).toMatchObject({ kind: "overflow", window });
      await replyFrom(modelAt(url, { api: "ollama", contextWindow: window }));
      expect(seen.flatMap(({ body }) => body.options?.num_ctx ?? [])).toEqual([contextWindow, contextWindow]);
    },
  );
});

describe("Anthropic", () => {
  const step = (id: string) => [own(anthropic, thought("hm", "sig"), call(id)), result(id, text("ok"))];
  const thinkingIn = (body: any) =>
    body.messages.flatMap((turn: any) => turn.content).filter((block: any) => block.signature !== undefined);

  test("the system text and the ends of the last two requests are marked for the cache", async () => {
    const messages = [user("hi"), ...step("a"), ...step("b"), user("and")];
    const { body } = await exchange(anthropic, {}, { messages });
    const marked = body.messages.flatMap((turn: any, at: number) => (turn.content.at(-1).cache_control ? [at] : []));
    expect([body.system[0].cache_control, marked]).toEqual([{ type: "ephemeral" }, [2, 5]]);
    expect((await exchange(anthropic, { compat: { supportsCacheControl: false } }, { messages })).text).not.toContain(
      "cache_control",
    );
  });

  test("redacted and adjacent thinking blocks go back one by one, as they came", async () => {
    const blocks = [
      { type: "thinking", thinking: "a", signature: "s1" },
      { type: "redacted_thinking", data: "secret" },
      { type: "thinking", thinking: "", signature: "s2" },
      text("So."),
    ];
    const events = blocks.flatMap((content_block, index) => [
      { type: "content_block_start", index, content_block },
      { type: "content_block_stop", index },
    ]);
    const end = { type: "message_delta", delta: { stop_reason: "model_context_window_exceeded" } };
    const { message } = await exchange(anthropic, {}, {}, [...events, end].map(named).join(""));
    expect(message.stopReason).toBe("length");
    const { body } = await exchange(anthropic, {}, { messages: [user("hi"), message, user("more")] });
    expect(body.messages[1].content).toEqual(blocks);
  });

  test.each([
    ["claude-opus-5-5", "medium", 0, 1],
    ["claude-opus-5-5", "medium", 9, 0],
    ["claude-haiku-5-5", "off", 0, 0],
    ["claude-haiku-4-5", "medium", 9, 1],
  ] as const)(
    "%s at level %s, with a first message from time %i, is sent %i blocks from time 5",
    async (id, thinkingLevel, timestamp, count) => {
      const [reply, ...rest] = step("a");
      const messages = [{ ...user("hi"), timestamp }, { ...reply, model: id }, ...rest];
      expect(thinkingIn((await exchange(anthropic, { id }, { messages, thinkingLevel })).body)).toHaveLength(count);
    },
  );

  test.each([
    ["claude-haiku-4-5", 0],
    ["qwen3", 1],
  ])("%s is sent %i unsigned blocks", async (id, count) => {
    const messages = [user("hi"), { ...own(anthropic, thought("hm"), text("So.")), model: id }, user("more")];
    expect(thinkingIn((await exchange(anthropic, { id }, { messages })).body)).toHaveLength(count);
  });

  test("a cap too small for the least budget turns thinking off", async () => {
    const { body } = await exchange(anthropic, { id: "claude-haiku-4-5" }, { thinkingLevel: "high", maxTokens: 1000 });
    expect(body.thinking).toEqual({ type: "disabled" });
  });

  test("the user's betas are kept", async () => {
    const { headers } = await exchange(anthropic, {}, { access: { headers: { "anthropic-beta": "mine" } } });
    expect(headers["anthropic-beta"]).toBe("mine,thinking-binding-controls-2026-08-01");
  });

  test.each([
    ["Invalid `signature` in `thinking` block. Set `block_binding` to drop it.", true],
    ["thinking.adaptive.block_binding: Extra inputs are not permitted", false],
  ])("%s names the setting", async (said, value) => {
    const { message } = await exchange(anthropic, {}, {}, JSON.stringify(anthropic.errorBody(400, said)), 400);
    expect(message.errorMessage).toContain(`{"bindsThinking": ${value}}`);
  });

  test("an overflow of prompt plus cap gives both figures", async () => {
    const message = "input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000";
    const { fault } = await exchange(anthropic, {}, {}, JSON.stringify(anthropic.errorBody(400, message)), 400);
    expect(fault).toEqual({ kind: "overflow", window: 200_000, promptTokens: 188_240 });
  });
});

describe("Responses", () => {
  const item = { type: "reasoning", id: "rs_1", summary: [] };
  const inputOf = async (reasoning: object) => {
    const signed = text("So.", { textSignature: '{"v":1,"id":"msg_1","phase":"commentary"}' });
    const block = thought("hm", JSON.stringify(reasoning));
    const messages = [user("hi"), own(responses, block, signed, call("call_1|fc_1"), block), result("call_1|fc_1")];
    return (await exchange(responses, {}, { messages })).body.input.slice(1);
  };

  test("items that pi logged go back with their ids and phase, but not reasoning that nothing follows", async () => {
    expect(await inputOf({ ...item, encrypted_content: "x" })).toMatchObject([
      { ...item, encrypted_content: "x" },
      { id: "msg_1", phase: "commentary" },
      { id: "fc_1", call_id: "call_1" },
      { type: "function_call_output", call_id: "call_1" },
    ]);
  });

  test("reasoning that came with no encrypted content stays out, and so do the ids that depend on it", async () => {
    expect((await inputOf(item)).map(({ type, id }: any) => id ?? type)).toEqual([
      "message",
      "function_call",
      "function_call_output",
    ]);
  });

  test("reasoning that came in the clear goes back in the clear", async () => {
    const stream = [
      { type: "response.reasoning_text.delta", item_id: "rs_1", delta: "hm" },
      { type: "response.output_text.delta", item_id: "msg_1", delta: "So." },
      { type: "response.output_item.done", item: { ...item, content: [{ text: "hm" }], encrypted_content: "" } },
      { type: "response.completed", response: {} },
    ];
    const { message } = await exchange(responses, {}, {}, stream.map(named).join(""));
    const { body } = await exchange(responses, {}, { messages: [user("hi"), message, user("more")] });
    expect(body.input.slice(1, 3)).toMatchObject([
      { content: [{ type: "reasoning_text", text: "hm" }] },
      { content: "So." },
    ]);
  });

  test("items that come with no deltas are read, and two messages stay apart", async () => {
    const items = [
      { type: "message", id: "msg_1", content: [{ type: "output_text", text: "One." }] },
      { type: "message", id: "msg_2", content: [{ type: "output_text", text: "Two." }] },
      { type: "function_call", id: "fc_1", call_id: "c", name: "read", arguments: '{"a":1}' },
    ];
    const events = items.flatMap((whole) =>
      ["added", "done"].map((end) => ({ type: `response.output_item.${end}`, item: whole })),
    );
    const { message } = await exchange(
      responses,
      {},
      {},
      [...events, { type: "response.completed", response: {} }].map(named).join(""),
    );
    expect(message.content).toMatchObject([text("One.\n\nTwo."), { id: "c|fc_1", arguments: { a: 1 } }]);
  });
});

describe("Gemini", () => {
  test("a signature in mid-sentence doesn't split the text", async () => {
    const parts = [{ text: "One ", thoughtSignature: "c2ln" }, { text: "sentence." }];
    const { message } = await exchange(
      gemini,
      {},
      {},
      event({ candidates: [{ content: { parts }, finishReason: "STOP" }] }),
    );
    expect(message.content).toEqual([text("One sentence.", { textSignature: "c2ln" })]);
  });

  test("Gemini 2 gets results in the order of the calls, images after them, and no stand-in signature", async () => {
    const image = { type: "image", mimeType: "image/png", data: "AAAA" };
    const messages = [user("hi"), own(gemini, call("a"), call("b")), result("b", image), result("a", text("first"))];
    const { body, text: sent } = await exchange(
      gemini,
      { id: "gemini-2.5-flash", input: ["text", "image"] },
      { messages },
    );
    expect(body.contents[2].parts.map((part: any) => part.functionResponse.response.output)).toEqual([
      "first",
      "[The image follows.]",
    ]);
    expect(body.contents[3].parts[1]).toEqual({ inlineData: { mimeType: "image/png", data: "AAAA" } });
    expect(sent).not.toContain("thoughtSignature");
  });
});

test.each([
  [anthropic, { type: "message_delta", delta: { stop_reason: "refusal" } }, "refused"],
  [anthropic, anthropic.busy[1], "busy"],
  [responses, { type: "error", code: "rate_limit_exceeded", message: "Slow down" }, "busy"],
  [responses, { type: "response.failed", response: { error: { code: "invalid_prompt", message: "No" } } }, "refused"],
  [responses, { type: "response.failed", response: { error: { code: "context_length_exceeded" } } }, "overflow"],
  [
    responses,
    { type: "response.incomplete", response: { incomplete_details: { reason: "content_filter" } } },
    "refused",
  ],
  [gemini, { promptFeedback: { blockReason: "PROHIBITED_CONTENT" } }, "refused"],
  [gemini, { candidates: [{ finishReason: "SAFETY" }] }, "refused"],
  [gemini, { candidates: [{ finishReason: "MISSING_THOUGHT_SIGNATURE" }] }, "refused"],
  [gemini, { candidates: [{ finishReason: "MALFORMED_FUNCTION_CALL" }] }, "transient"],
])("inside a 200 of $0.api, ending %# is $2", async (vendor, last, kind) => {
  expect((await exchange(vendor, {}, {}, event(last))).fault?.kind).toBe(kind);
});

describe("recorded from real servers", () => {
  function replay(vendor: Vendor, name: string) {
    const [head, body] = readFileSync(`test/fixtures/streams/${name}.http`, "utf8").split("\r\n\r\n");
    return exchange(vendor, {}, {}, body, Number(head!.split(" ")[1]));
  }

  test.each([
    [ollama, "ollama-call"],
    [anthropic, "llama-messages-call"],
    [responses, "llama-responses-call"],
  ])("$1", async (vendor, name) => {
    const { message } = await replay(vendor, name);
    expect(message).toMatchObject({
      stopReason: "toolUse",
      content: [{ type: "toolCall", name: "write", arguments: { path: "hello.txt", content: "hi" } }],
    });
    expect(message.usage.totalTokens).toBeGreaterThan(100);
  });

  test("ollama-overflow", async () => {
    expect((await replay(ollama, "ollama-overflow")).fault).toMatchObject({ kind: "overflow", window: 8192 });
  });
});

test("the SDK's types need neither the adapters' nor the vendors'", () => {
  const files = readdirSync("dist/types", { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"));
  const unwanted = /(from |import\()"(openai|ollama|@anthropic-ai\/|@google\/|[./]+\/models\/)/;
  expect(files.length).toBeGreaterThan(0);
  expect(files.filter((name) => unwanted.test(readFileSync(`dist/types/${name}`, "utf8")))).toEqual([]);
});

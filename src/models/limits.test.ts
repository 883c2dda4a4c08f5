import { expect, test } from "vitest";
import { chunk } from "../../test/support/model.ts";
import { answer, ask, DONE, modelAt, serve } from "../../test/support/wire.ts";

const refusal = (message: string) => answer({ error: { message } }, 400);

/** Asks twice of a server that refuses only its first request, and returns the three bodies. */
async function afterRefusal(message: string) {
  const hello = answer(chunk({ content: "hello" }, "stop") + DONE);
  let requests = 0;
  const { url, seen } = await serve((...exchange) => (requests++ === 0 ? refusal(message) : hello)(...exchange));
  const model = modelAt(url, { reasoning: true, compat: { thinkingFormat: "openrouter" } });
  expect([(await ask(model)).text, (await ask(model)).text]).toEqual(["hello", "hello"]);
  return seen.map(({ body }) => body);
}

test.each([
  "Reasoning is mandatory for this endpoint and cannot be disabled.",
  "This model always engages in thinking and cannot be disabled; please use low, high, or max",
  "该模型始终支持思考，不可关闭",
  "The value of the enable_thinking parameter is restricted to True.",
  "invalid thinking: only type=enabled is allowed for this model",
])("a model that can't stop thinking thinks little from then on: %s", async (message) => {
  expect((await afterRefusal(message)).map(({ reasoning }) => reasoning.effort)).toEqual(["none", "low", "low"]);
});

test.each([
  "<400> InternalError.Algo.InvalidParameter: Range of max_tokens should be [1, 2048]",
  "Invalid max_tokens value, the valid range of max_tokens is [1, 2048]",
])("an output cap that the service names is kept to: %s", async (message) => {
  expect((await afterRefusal(message)).map(({ max_tokens }) => max_tokens)).toEqual([4000, 2048, 2048]);
});

test.each(["Reasoning is mandatory", "Range of max_tokens should be [1, 2048]"])(
  "a refusal that comes again is passed on: %s",
  async (message) => {
    const { url, seen } = await serve(refusal(message));
    expect((await ask(modelAt(url, { reasoning: true }))).message).toContain(message);
    expect(seen).toHaveLength(2);
  },
);

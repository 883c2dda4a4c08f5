import { createServer } from "node:http";
import { expect, test } from "vitest";
import { listen } from "../../../test/support/wire.ts";
import { listModels } from "./listing.ts";

test.each([
  ["Anthropic", { capabilities: { image_input: { supported: true } } }, { seesImages: true }],
  ["Mistral", { max_context_length: 32_768 }, { window: 32_768 }],
])("what %s says of a model is read", async (_, said, read) => {
  const page = JSON.stringify({ data: [{ id: "m", ...said }] });
  const host = await listen(createServer((_request, response) => response.end(page)));
  const asking = { access: { headers: {} }, signal: new AbortController().signal };
  expect(await listModels({ baseUrl: `http://${host}/v1`, api: "openai-completions" }, asking)).toMatchObject([read]);
});

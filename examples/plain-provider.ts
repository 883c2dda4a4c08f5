// A provider with a wire format of its own: POST the conversation as plain text, and stream plain text back.
import { type Adapter, type Extension, ModelError, textOf } from "cairn-agent";

const stream: Adapter = async function* ({ model, system, messages, signal }, { headers }) {
  const body = [system, ...messages.map(({ role, content }) => `${role}: ${textOf(content)}`)].join("\n\n");
  const response = await fetch(model.baseUrl, { method: "POST", headers, body, signal });
  // Cairn waits and tries again after a transient fault.
  if (!response.ok || !response.body)
    throw new ModelError(`HTTP ${response.status}`, { kind: response.status >= 500 ? "transient" : "refused" });
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) yield [{ type: "text", text }];
  yield [{ type: "finish", reason: "stop" }];
};

export default {
  name: "plain-provider",
  setup() {},
  providers: {
    // As in models.json. Without `stream`, `api` names one of Cairn's own wire formats.
    plain: {
      baseUrl: process.env.PLAIN_URL ?? "http://127.0.0.1:8000",
      models: [{ id: "text", contextWindow: 8192 }],
      stream,
    },
  },
} satisfies Extension;

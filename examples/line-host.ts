// A whole host in place of the terminal UI: a line in, an answer out.
import { createInterface } from "node:readline";
import { type Extension, textOf } from "cairn-agent";

/** What a model writes must not steer the terminal. */
const print = (text: string) => console.log(text.replace(/[^\P{Cc}\n\t]/gu, ""));

export default {
  name: "line-host",
  setup() {},
  async host(connection, { stop }) {
    const lines = createInterface({ input: process.stdin, output: process.stdout, prompt: "you> ", signal: stop });
    connection.subscribe((event) => {
      if (event.type === "message_end" && event.message.role === "assistant") print(textOf(event.message.content));
      // This host has no dialogs, so it dismisses each, and what needs approval is denied.
      if (event.type === "extension_ui_request")
        void connection.send({ type: "extension_ui_response", id: event.id, cancelled: true });
      if (event.type === "agent_settled") lines.prompt();
    });
    lines.prompt();
    for await (const message of lines) {
      if (message === "/quit") break;
      if (message.trim()) await connection.send({ type: "prompt", message, streamingBehavior: "followUp" });
    }
  },
} satisfies Extension;

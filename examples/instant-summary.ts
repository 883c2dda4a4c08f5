// Compaction that costs no request: the summary is a list of the calls so far, and the model's latest words.
import { type Extension, textOf } from "cairn-agent";

export default {
  name: "instant-summary",
  setup(cairn) {
    // Cairn restores the user's own words by itself, and cuts a summary that is too long.
    cairn.hook("summarize", ({ messages }) => {
      const replies = messages.filter((message) => message.role === "assistant");
      const calls = replies
        .flatMap(({ content }) => content.filter((block) => block.type === "toolCall"))
        .map(({ name, arguments: args }) => `- ${name} ${JSON.stringify(args).slice(0, 80)}`);
      const latest = replies.map(({ content }) => textOf(content)).findLast(Boolean);
      return ["Calls so far:", ...calls, latest ?? ""].join("\n");
    });
  },
} satisfies Extension;

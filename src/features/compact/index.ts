import type { Extension } from "../../api/extension.ts";
import { textResult } from "../../api/tool.ts";

/** Of the size at which the kernel compacts by itself, at the cost of a request and wherever the work then is. */
const WELL_FILLED = 0.6;

const SUGGESTION = {
  kind: "suggestion",
  text: "A task is closed and your context is filling up. Call compact now, before the next task.",
};

/** Lets the model compact at a boundary of its work, with a summary that costs no request of its own. */
export const compaction: Extension = {
  name: "compact",
  setup(cairn) {
    const { session } = cairn;
    let hasClosedTask = false;
    let isSuggested = false;
    cairn.addTool<{ summary: string }>({
      name: "compact",
      description: "Only in a long conversation: replace it with your summary, to free context.",
      parameters: {
        type: "object",
        properties: { summary: { type: "string", description: "Work done, facts found, next step" } },
        required: ["summary"],
      },
      effects: () => [],
      async execute({ summary }) {
        if (summary.trim() === "") throw new Error("Give a summary: what is done, what you found, and the next step.");
        await session.compact({ summary });
        return textResult("Compacted. Now go on with the user's request.");
      },
    });
    cairn.hook("result", ({ call, result }) => {
      if (call.name === "task" && (result.details as { closed?: boolean } | undefined)?.closed) hasClosedTask = true;
    });
    cairn.hook("brief", ({ fresh }) => {
      const usage =
        hasClosedTask && !fresh && !isSuggested && session.offers("compact") ? session.contextUsage() : undefined;
      const isDue = usage !== undefined && usage.tokens >= usage.trigger * WELL_FILLED;
      [hasClosedTask, isSuggested] = [false, !fresh && (isSuggested || isDue)];
      return isDue ? [SUGGESTION] : undefined;
    });
  },
};

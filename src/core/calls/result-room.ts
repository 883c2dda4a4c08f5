import { disarmTags, tagged } from "../../api/notes.ts";
import type { ToolResult } from "../../api/tool.ts";
import { type Content, textOf } from "../../protocol/messages.ts";
import { CAP, SHARE } from "../context/budget.ts";
import { cutMiddle, cutPage } from "../context/cut.ts";
import type { Kernel } from "../kernel.ts";

/** Enough to say what was cut and where it is. */
const LEAST_RESULT_TOKENS = 100;

/** Shares one step's room among its results. What a short one leaves goes to the longer ones. */
export class ResultRoom {
  private tokensLeft: number;
  private resultsLeft: number;
  private readonly afterCut: number;
  private readonly kernel: Kernel;

  constructor(kernel: Kernel, results: number) {
    const { freeRoom } = kernel;
    // A compaction makes room for the latest step. Without one, only what is left can be used.
    const available = kernel.autoCompaction ? Infinity : kernel.budget.trigger - kernel.size;
    this.kernel = kernel;
    this.tokensLeft = Math.min(freeRoom * SHARE.results, available);
    this.resultsLeft = results;
    this.afterCut = freeRoom * SHARE.cutResult;
  }

  /** The content to send for each of these results, in their order. */
  fit(results: readonly ToolResult[]): Content[][] {
    const { measure } = this.kernel.meter.estimator;
    const sized = results.map((result, index) => ({
      result,
      index,
      tokens: measure(textOf(result.content) + (result.notes?.map(tagged).join("") ?? "")),
    }));
    const fitted: Content[][] = [];
    for (const { result, index, tokens } of sized.sort((a, b) => a.tokens - b.tokens)) {
      const share = Math.min(this.tokensLeft / this.resultsLeft--, CAP.result);
      const allowed = Math.max(tokens <= share ? share : Math.min(share, this.afterCut), LEAST_RESULT_TOKENS);
      this.tokensLeft -= Math.min(tokens, allowed);
      fitted[index] = this.cut(result, allowed);
    }
    return fitted;
  }

  private cut({ content, source, notes = [] }: ToolResult, allowed: number): Content[] {
    const images = content.filter((block) => block.type === "image");
    const [first = "", ...rest] = content.flatMap((block) => (block.type === "text" ? disarmTags(block.text) : []));
    const remarks = [...rest, ...notes.map(tagged)].join("\n");
    const remarkTokens = this.kernel.meter.estimator.measure(remarks);
    const areShort = remarkTokens <= Math.max(allowed / 2, LEAST_RESULT_TOKENS);
    const room = this.kernel.room(areShort ? Math.max(allowed - remarkTokens, LEAST_RESULT_TOKENS) : allowed);
    const main = areShort ? first : `${first}\n${remarks}`;
    const text =
      source?.kind === "lines"
        ? cutPage(main, room, source)
        : cutMiddle(main, room, this.kernel.env.outputs, source?.path);
    const texts = [text, areShort ? remarks : ""].filter(Boolean);
    if (texts.length + images.length === 0) texts.push("(no output)");
    return [...texts.map((part): Content => ({ type: "text", text: part })), ...images];
  }
}

// Notices a reply that will never end. Only exact repetition counts, so tables, lists and similar lines pass.
import type { ModelRequest } from "../../api/model.ts";

/** `literal` is a call or a fenced block, where identical lines may be what was asked for. */
export type Channel = "text" | "thinking" | "literal";

export type Runaway = { kind: "repeating"; period: number } | { kind: "thinking" | "talking" };

// All in characters.
const BLOCK = 1000;
const LONGEST_PERIOD = 2000;
const MOST_REPEATED: Record<Channel, number> = { thinking: 3000, text: 4000, literal: 32_000 };
const PER_TOKEN = 4;
const MOST_THINKING = 64_000;
/** A server that insists on a call keeps the model from ending its reply, so one that won't call talks on to the limit. */
const MOST_TALK_FOR_A_CALL = 1500;

export class RunawayWatch {
  found: Runaway | undefined;
  private earlier = "";
  private recent = "";
  private repeated = 0;
  private thinkingLeft: number;
  private talkLeft: number;

  constructor({ model, thinkingLevel, needsCall }: ModelRequest) {
    this.talkLeft = needsCall ? MOST_TALK_FOR_A_CALL : Infinity;
    const asksForDepth = !["off", "minimal", "low", "medium"].includes(thinkingLevel);
    this.thinkingLeft = Math.min((model.contextWindow / 2) * PER_TOKEN, asksForDepth ? Infinity : MOST_THINKING);
  }

  add(text: string, channel: Channel): void {
    if (channel === "thinking" && (this.thinkingLeft -= text.length) < 0) this.found ??= { kind: "thinking" };
    if (channel === "text" && (this.talkLeft -= text.length) < 0) this.found ??= { kind: "talking" };
    for (this.recent += text; this.recent.length >= BLOCK; this.recent = this.recent.slice(BLOCK)) {
      const block = this.recent.slice(0, BLOCK);
      const all = this.earlier + block;
      const start = this.earlier.length;
      this.repeated = all.indexOf(block) < start ? this.repeated + BLOCK : 0;
      if (this.repeated >= MOST_REPEATED[channel])
        this.found ??= { kind: "repeating", period: start - all.lastIndexOf(block, start - 1) };
      this.earlier = all.slice(-LONGEST_PERIOD);
    }
  }
}

import type { ChatResponse, ToolCall } from "ollama";
import type { ReplyPart } from "../../api/model.ts";
import type { TokenCounts } from "../../protocol/messages.ts";
import { wholeCall } from "../calls.ts";
import { countsWithin, JsonDecoder } from "../decoder.ts";

/** Newer servers say how much of the prompt was cached. Their client library has no such field. */
type Line = Partial<ChatResponse> & { prompt_eval_cached_count?: number };

export class ChatDecoder extends JsonDecoder<Line> {
  readonly framing = "lines";
  #calls = 0;
  #counts?: TokenCounts;

  protected read({ message, done, done_reason, ...counts }: Line, parts: ReplyPart[]): boolean {
    if (message?.thinking) parts.push({ type: "thinking", text: message.thinking });
    if (message?.content) parts.push({ type: "text", text: message.content });
    const calls: (Partial<ToolCall> & { id?: string })[] = message?.tool_calls ?? [];
    for (const { id, function: called } of calls) {
      parts.push(...wholeCall(this.#calls++, { id, name: called?.name, args: called?.arguments }));
    }
    if (!done) return false;
    this.reason = done_reason || "stop";
    this.#counts = countsWithin(counts.prompt_eval_count ?? 0, counts.eval_count ?? 0, counts.prompt_eval_cached_count);
    return true;
  }

  protected close(): TokenCounts | undefined {
    return this.#counts;
  }
}

import type { ModelFault, ReplyPart } from "../api/model.ts";
import type { TokenCounts } from "../protocol/messages.ts";
import type { ReplyDecoder } from "./events.ts";
import { CHECK_ADDRESS, embeddedError, type Peer, replyError } from "./faults.ts";

/** Finish reasons, in lower case, that are failures. Any other is a cut or a plain stop: the calls decide what follows. */
const FAILED: [RegExp, ModelFault][] = [
  [/^model_context_window_exceeded$/, { kind: "overflow" }],
  [
    /^(content_filter|sensitive|refusal|language|blocklist|spii|missing_thought_signature|(image_)?(safety|recitation|prohibited_content))$/,
    { kind: "refused" },
  ],
  [/^(error|abort|other|network_error|insufficient_system_resource|schema_enforcement_failed)$/, { kind: "transient" }],
  [/^(malformed_\w+|unexpected_tool_call|too_many_tool_calls)$/, { kind: "transient" }],
];

/** What is common to replies that come as a series of JSON objects. */
export abstract class JsonDecoder<Event extends object> implements ReplyDecoder {
  protected readonly peer: Peer;
  /** The server's word for why the reply ended. Without one, the reply is not whole. */
  protected reason: string | undefined;

  constructor(peer: Peer) {
    this.peer = peer;
  }

  /** Returns true at the reply's last event. */
  protected abstract read(event: Event, parts: ReplyPart[]): boolean;
  /** Adds what was held back until the end, and returns the counts if the server gave any. */
  protected abstract close(parts: ReplyPart[]): TokenCounts | undefined;

  event(data: string, name: string | undefined, parts: ReplyPart[]): boolean {
    if (data.startsWith("[DONE]")) return true;
    if (name === "ping" || !data) return false;
    const event = this.parse(data);
    if (name === "error") throw embeddedError(event ?? data, this.peer);
    if (!event) throw replyError("sent an event that is not JSON", { kind: "transient" }, this.peer, data);
    return this.read(event, parts);
  }

  whole(json: string, _parts: ReplyPart[]): void {
    this.parse(json);
    throw replyError(`did not stream a reply. ${CHECK_ADDRESS}`, { kind: "refused" }, this.peer, json);
  }

  end(parts: ReplyPart[], broken?: string): void {
    const reason = this.reason?.toLowerCase();
    if (!reason) {
      const problem = broken ? "broke off its reply" : "ended its reply with no finish reason.";
      throw replyError(problem, { kind: "transient" }, this.peer, broken);
    }
    const counts = this.close(parts);
    if (counts) parts.push({ type: "usage", ...counts });
    const fault = FAILED.find(([pattern]) => pattern.test(reason))?.[1];
    if (fault) throw replyError(`ended its reply with "${reason}".`, fault, this.peer);
    parts.push({ type: "finish", reason: /length|max_(output_)?tokens/.test(reason) ? "length" : "stop" });
  }

  /** Throws the error that the object holds, if it holds one. */
  protected parse(json: string): Event | undefined {
    const event = parseJson(json) as (Event & { error?: unknown }) | undefined;
    if (event?.error) throw embeddedError(event.error, this.peer);
    return event;
  }
}

export function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** For servers whose count of the prompt includes its cached part. */
export function countsWithin(prompt: number, output: number, cacheRead = 0, cacheWrite = 0): TokenCounts {
  return { input: Math.max(0, prompt - cacheRead - cacheWrite), output, cacheRead, cacheWrite };
}

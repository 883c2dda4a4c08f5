// Stands between an arm and llama-server. It gives every arm the same sampling and budget, and counts by the server's figures.
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { createParser } from "eventsource-parser";
import type { Budget } from "./jobs.ts";

const SAMPLING = { temperature: 0.3, seed: 1 };
/** So that one runaway reply can't take the whole budget. */
export const LONGEST_REPLY = 600;
/** Without a request for this long, an arm hangs on a command. */
const LONGEST_PAUSE_MS = 180_000;

export interface Counts {
  requests: number;
  /** Prompt tokens that the server computed, and those that it had cached. */
  read: number;
  cached: number;
  written: number;
}

interface Chunk {
  choices?: { delta?: { content?: string; tool_calls?: { function?: { name?: string; arguments?: string } }[] } }[];
  timings?: { prompt_n: number; cache_n: number; predicted_n: number };
}

export interface Exchange {
  messages: unknown[];
  text: string;
  calls: string;
}

export interface Meter {
  counts: Counts;
  exchanges: Exchange[];
  /** Aborted, with the reason, when the arm has to be stopped. An `Error` means that the run doesn't count. */
  signal: AbortSignal;
  /** The same, and aborted too when the arm asks for more than so many further requests. */
  allow(requests: number): AbortSignal;
  close(): void;
}

export async function startMeter(socket: string, server: string, budget: Budget): Promise<Meter> {
  const counts: Counts = { requests: 0, read: 0, cached: 0, written: 0 };
  const exchanges: Exchange[] = [];
  const stop = new AbortController();
  let round = { last: Infinity, end: new AbortController() };
  let inFlight = 0;
  const pause = setTimeout(() => inFlight === 0 && stop.abort("hung"), LONGEST_PAUSE_MS);

  function watch(reply: IncomingMessage, messages: unknown[]): void {
    const exchange: Exchange = { messages, text: "", calls: "" };
    exchanges.push(exchange);
    const last = { prompt_n: 0, cache_n: 0, predicted_n: 0 };
    const parser = createParser({
      onEvent({ data }) {
        const { choices, timings = last } = data === "[DONE]" ? ({} as Chunk) : (JSON.parse(data) as Chunk);
        const { content, tool_calls = [] } = choices?.[0]?.delta ?? {};
        exchange.text += content ?? "";
        for (const call of tool_calls) exchange.calls += (call.function?.name ?? "") + (call.function?.arguments ?? "");
        counts.read += timings.prompt_n - last.prompt_n;
        counts.cached += timings.cache_n - last.cache_n;
        counts.written += timings.predicted_n - last.predicted_n;
        Object.assign(last, timings);
      },
    });
    reply.setEncoding("utf8").on("data", (text: string) => parser.feed(text));
  }

  async function forward(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const sent = String(await buffer(incoming));
    const chat = incoming.url!.endsWith("/chat/completions")
      ? (JSON.parse(sent) as Record<string, unknown>)
      : undefined;
    if (chat && (counts.requests >= budget.requests || counts.written >= budget.written)) return stop.abort("budget");
    if (chat && counts.requests >= round.last) return round.end.abort();
    if (chat) {
      counts.requests++;
      const max_tokens = Math.min(LONGEST_REPLY, Number(chat.max_completion_tokens ?? chat.max_tokens ?? Infinity));
      // With timings on every chunk, a reply that the arm cuts short is counted too.
      Object.assign(chat, SAMPLING, { max_tokens, max_completion_tokens: undefined, timings_per_token: true });
    }
    inFlight++;
    const headers = { "content-type": "application/json" };
    const onward = request(new URL(incoming.url!, server), { method: incoming.method, headers, agent: false });
    outgoing.on("close", () => {
      inFlight--;
      pause.refresh();
      onward.destroy();
    });
    onward.on("error", (error) => outgoing.closed || stop.abort(error));
    onward.on("response", (reply) => {
      // Not the arm's doing, as a refusal of its request may be.
      if (reply.statusCode === 503) stop.abort(new Error("The server is not ready."));
      if (chat) watch(reply, chat.messages as unknown[]);
      reply.on("error", (error) => outgoing.closed || stop.abort(error));
      reply.pipe(outgoing.writeHead(reply.statusCode!, { "content-type": reply.headers["content-type"] ?? "" }));
    });
    onward.end(chat ? JSON.stringify(chat) : sent);
  }

  const proxy = createServer((...pair) => void forward(...pair).catch((error: unknown) => stop.abort(error)));
  await once(proxy.listen(socket), "listening");
  return {
    counts,
    exchanges,
    signal: stop.signal,
    allow(requests) {
      round = { last: counts.requests + requests, end: new AbortController() };
      return AbortSignal.any([stop.signal, round.end.signal]);
    },
    close() {
      clearTimeout(pause);
      proxy.close().closeAllConnections();
    },
  };
}

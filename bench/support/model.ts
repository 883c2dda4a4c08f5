// A model server that answers at once. It parses no request, so that a long one costs it next to nothing.
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

/** Enough of each end of a request for its instructions, or for its tools and latest messages. */
const END_BYTES = 32 * 1024;
export const LAST_WORDS = "Nothing remains.";

export interface Request {
  arrivedAt: number;
  /** Whether one of its ends has this text. */
  has(text: string): boolean;
  /** For a reply in pieces. */
  response: ServerResponse;
  /** Ends the reply, and returns the time. */
  reply(events: string): number;
}

export interface Step {
  events: string;
  /** The next request must have this, or the step didn't do its work. */
  yields?: string;
}

export interface Watch {
  /** What the first request must have. */
  told?: string;
  /** The time that it takes is no part of a step's. */
  beforeStep?(this: void, played: number): Promise<void>;
}

export const event = (delta: object, finish_reason?: string): string =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`;

export const say = (deltas: string[]): string =>
  deltas.map((content) => event({ content })).join("") + event({}, "stop");

let callCount = 0;
export function call(name: string, ...all: object[]): string {
  const tool_calls = all.map((args, index) => ({
    index,
    id: `call_${++callCount}`,
    function: { name, arguments: JSON.stringify(args) },
  }));
  return event({ tool_calls }, "tool_calls");
}

export const isFromSubagent = (request: Request): boolean => request.has("You are a subagent");
const asksForSummary = (request: Request): boolean =>
  request.has("<cairn:compact>") || request.has("context summarization assistant");

export class Model {
  answer: (request: Request) => unknown = () => {};
  readonly #server = createServer((incoming, response) => {
    const pieces: Buffer[] = [];
    incoming.on("data", (piece: Buffer) => pieces.push(piece));
    incoming.on("end", () => {
      const arrivedAt = performance.now();
      const body = Buffer.concat(pieces);
      const ends = [body.subarray(-END_BYTES), body.subarray(0, END_BYTES)];
      const usage = { prompt_tokens: body.length >> 2, completion_tokens: 1 };
      const reply = (events: string): number => {
        response.end(`${events}data: ${JSON.stringify({ choices: [], usage })}\n\ndata: [DONE]\n\n`);
        return performance.now();
      };
      response.writeHead(200, { "content-type": "text/event-stream" });
      this.answer({ arrivedAt, has: (text) => ends.some((end) => end.includes(text)), response, reply });
    });
  });

  /** Resolves with the address. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/v1`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  /** Plays the steps and then says `LAST_WORDS`. Summaries and subagents are answered in between. */
  play(steps: Step[], { told, beforeStep }: Watch = {}): Playback {
    const playback = new Playback(steps);
    let repliedAt = 0;
    this.answer = async (request) => {
      if (isFromSubagent(request)) return request.reply(say(["The part is in order."]));
      if (asksForSummary(request)) return (playback.summaries++, request.reply(say(["All went as planned."])));
      const played = playback.requests++;
      const previous = steps[played - 1];
      if (previous) playback.stepTimes.push(request.arrivedAt - repliedAt);
      const expected = played === 0 ? told : previous?.yields;
      if (expected && !request.has(expected)) playback.missing ??= expected;
      if (beforeStep) await beforeStep(played);
      repliedAt = request.reply(steps[played]?.events ?? say([LAST_WORDS]));
    };
    return playback;
  }
}

export class Playback {
  requests = 0;
  summaries = 0;
  missing: string | undefined;
  /** From the end of a reply to the whole of the next request. */
  readonly stepTimes: number[] = [];
  readonly #steps: Step[];

  constructor(steps: Step[]) {
    this.#steps = steps;
  }

  verify(): void {
    if (this.missing) throw new Error(`The model was never sent "${this.missing}".`);
    if (this.requests < Math.max(1, this.#steps.length))
      throw new Error(`The run stopped after ${this.requests} of ${this.#steps.length} steps.`);
  }
}

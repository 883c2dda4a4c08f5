import { request as http } from "node:http";
import { request as https } from "node:https";
import { Readable } from "node:stream";
import type { FetchLike } from "@modelcontextprotocol/client";
import type { Wiring } from "./plan.ts";

const WITHOUT_BODY = [204, 205, 304];

/** Node's `fetch` knows no proxy, so a request that needs one goes through `node:http`. */
export function fetchFor(wiring: Wiring, limit?: () => AbortSignal): FetchLike {
  return async (address, init) => {
    const url = new URL(address);
    const signal = init?.signal ?? limit?.() ?? new AbortController().signal;
    const agent = await wiring.proxyFor(url, signal);
    if (!agent) return fetch(url, { ...init, signal });

    const given = new Request(url, { ...init, signal: null });
    const body = Buffer.from(await given.arrayBuffer());
    // The proxy agent writes the head a second time, and would otherwise announce chunks.
    if (body.length > 0) given.headers.set("content-length", String(body.length));
    const options = { method: given.method, headers: Object.fromEntries(given.headers), agent, signal };
    return new Promise((resolve, reject) => {
      const sent = (url.protocol === "https:" ? https : http)(url, options, (answer) => {
        const status = Math.min(answer.statusCode!, 599);
        const headers = Object.entries(answer.headers).map(([name, value]): [string, string] => [name, String(value)]);
        const stream = WITHOUT_BODY.includes(status) ? void answer.resume() : Readable.toWeb(answer);
        resolve(new Response(stream as ReadableStream | undefined, { status, headers }));
      });
      sent.on("error", reject).end(body);
    });
  };
}

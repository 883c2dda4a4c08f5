// What every adapter does with a request. A `Format` supplies only what is particular to its wire.
import type { Access, Adapter, ModelMessage, ModelRequest } from "../api/model.ts";
import type { Model } from "../protocol/models.ts";
import { type ReplyDecoder, streamEvents } from "./events.ts";
import type { Peer } from "./faults.ts";
import { learningLimits } from "./limits.ts";
import { encodeOnce } from "./transcript.ts";

/** Everything that the encoding of a message may depend on, besides its neighbours. */
export interface Dialect<Quirks = unknown> {
  model: Model;
  quirks: Quirks;
  /** The thinking level is not `off`. */
  thinks: boolean;
}

export interface Format<Quirks> {
  quirksOf(model: Model): Quirks;
  /** The endpoint's path, from that of `baseUrl` without its last slash. */
  path(base: string, model: Model): string;
  query?: Record<string, string>;
  keyHeaders(apiKey: string): Record<string, string>;
  /** The fields that depend only on model, system text and tools. The last is the array that the turns go on. */
  head(request: ModelRequest, quirks: Quirks): object;
  /** What one message becomes. */
  turns(messages: readonly ModelMessage[], index: number, dialect: Dialect<Quirks>, isRecent: boolean): object[];
  /** Messages from this index on are written anew for each request, so they may carry marks that move. */
  recentFrom?(messages: readonly ModelMessage[]): number;
  /** The remaining fields; at least one. */
  options(request: ModelRequest, quirks: Quirks): object;
  decoder(peer: Peer, quirks: Quirks): ReplyDecoder;
}

interface Endpoint<Quirks> {
  url: URL;
  quirks: Quirks;
  style: string;
  /** The start of the latest body, which seldom changes. */
  head?: Pick<ModelRequest, "system" | "tools"> & { bytes: Buffer };
}

export const bearer = (apiKey: string): Record<string, string> => ({ authorization: `Bearer ${apiKey}` });

export function adapterFor<Quirks>(format: Format<Quirks>): Adapter {
  const endpoints = new WeakMap<Model, Endpoint<Quirks>>();

  function endpointOf(model: Model): Endpoint<Quirks> {
    let endpoint = endpoints.get(model);
    if (!endpoint) {
      const url = new URL(model.baseUrl);
      url.pathname = format.path(url.pathname.replace(/\/+$/, ""), model);
      for (const [name, value] of Object.entries(format.query ?? {})) url.searchParams.set(name, value);
      const quirks = format.quirksOf(model);
      const style = JSON.stringify([model.api, model.provider, model.id, model.input, quirks]);
      endpoints.set(model, (endpoint = { url, quirks, style }));
    }
    return endpoint;
  }

  function headOf(request: ModelRequest, endpoint: Endpoint<Quirks>): Buffer {
    const { system, tools } = request;
    const { head, quirks } = endpoint;
    const sameTools = head?.tools.length === tools.length && head.tools.every((tool, index) => tool === tools[index]);
    if (sameTools && head.system === system) return head.bytes;
    const bytes = Buffer.from(JSON.stringify(format.head(request, quirks)).slice(0, -"]}".length));
    endpoint.head = { system, tools: [...tools], bytes };
    return bytes;
  }

  function bodyOf(request: ModelRequest, endpoint: Endpoint<Quirks>): Buffer[] {
    const { model, messages, thinkingLevel } = request;
    const { quirks, style } = endpoint;
    const dialect = { model, quirks, thinks: thinkingLevel !== "off" };
    const recent = format.recentFrom?.(messages) ?? messages.length;
    const encode = (index: number): string[] =>
      format.turns(messages, index, dialect, index >= recent).flatMap((turn) => [",", JSON.stringify(turn)]);
    const settled = recent < messages.length ? messages.slice(0, recent) : messages;
    const pieces = encodeOnce(settled, style + dialect.thinks, (_, index) => encode(index));
    let tail = "";
    for (let index = recent; index < messages.length; index++) tail += encode(index).join("");
    pieces.push(Buffer.from(`${tail}],${JSON.stringify(format.options(request, quirks)).slice(1)}`));
    const head = headOf(request, endpoint);
    // The first turn of an empty array has no comma before it.
    if (messages.length > 0 && head.at(-1) === "[".charCodeAt(0)) pieces[0] = pieces[0]!.subarray(1);
    return [head, ...pieces];
  }

  return learningLimits((request: ModelRequest, access: Access) => {
    const endpoint = endpointOf(request.model);
    const headers = access.apiKey ? format.keyHeaders(access.apiKey) : {};
    const outgoing = { url: endpoint.url, headers, body: bodyOf(request, endpoint), access, signal: request.signal };
    return streamEvents(outgoing, format.decoder(outgoing, endpoint.quirks));
  });
}

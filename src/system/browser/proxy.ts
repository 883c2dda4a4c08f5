// The browser's only way out. It resolves no names itself, so what doesn't pass here goes nowhere.
import { isUtf8 } from "node:buffer";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { getMimeType } from "hono/utils/mime";
import type { Doorkeeper, Reach } from "../../api/browser.ts";
import { portOf, PROJECT_FILES, siteOf } from "../../api/sites.ts";
import { messageOf } from "../../protocol/outcome.ts";
import { BROWSER_VIA } from "../../protocol/permissions.ts";
import { plainRequest, type Route, tunnel } from "./outward.ts";

/** A WebSocket may connect before the browser has told of it. */
const NEWS_MS = 1000;
const CHALLENGE = 'Basic realm="cairn"';

export type Upstream = (url: URL) => URL | undefined;

const endpointOf = (url: URL): string => `${url.hostname}:${portOf(url.href)}`;
const isProjectFile = (url: URL): boolean => siteOf(url.href) === siteOf(PROJECT_FILES);
const causeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? messageOf(error);

/** Passes only what a page has asked for and the doorkeeper has admitted, so the browser's own errands fail too. */
export class Proxy {
  /** Other programs on the machine can connect, but don't know these. */
  readonly credentials = { username: "cairn", password: randomBytes(18).toString("hex") };
  readonly #passes = new Map<string, Promise<Reach | undefined>>();
  readonly #sockets = new Set<Duplex>();
  readonly #server = createServer({ requestTimeout: 0, maxHeaderSize: 256 * 1024 });
  readonly #doorkeeper: Doorkeeper;
  readonly #upstream: Upstream;

  constructor(doorkeeper: Doorkeeper, upstream: Upstream) {
    this.#doorkeeper = doorkeeper;
    this.#upstream = upstream;
    this.#server
      .on("connection", (socket) => {
        this.#sockets.add(socket.on("error", () => {}).on("close", () => this.#sockets.delete(socket)));
      })
      .on("request", (request, response) => void this.#relay(request, response).catch(() => response.destroy()))
      .on("connect", (request, socket) => void this.#tunnel(request, socket).catch(() => socket.destroy()));
  }

  /** Resolves with its address. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1").unref(), "listening");
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  async admit(url: string, kind: "navigation" | "request"): Promise<boolean> {
    const [endpoint, pass] = [endpointOf(new URL(url)), this.#doorkeeper.admit(url, kind).catch(() => undefined)];
    const earlier = this.#passes.get(endpoint);
    // Refusing a tab leaves the pass of a request that is under way.
    this.#passes.set(
      endpoint,
      pass.then((reach) => reach ?? earlier),
    );
    return (await pass) !== undefined;
  }

  forget(): void {
    this.#passes.clear();
    for (const socket of this.#sockets) socket.destroy();
  }

  close(): void {
    this.forget();
    this.#server.close();
  }

  #isBrowser({ headers }: IncomingMessage): boolean {
    const { username, password } = this.credentials;
    return headers["proxy-authorization"] === `Basic ${btoa(`${username}:${password}`)}`;
  }

  async #routeTo(url: URL): Promise<Route | undefined> {
    const reach = await this.#passes.get(endpointOf(url));
    return reach && { url, reach, upstream: reach === "machine" ? undefined : this.#upstream(url) };
  }

  #report(url: URL, error: unknown): string {
    const text = `Could not connect to ${url.host}: ${causeOf(error)}`;
    this.#doorkeeper.log({ level: "error", text });
    return text;
  }

  async #relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!this.#isBrowser(request)) return void response.writeHead(407, { "proxy-authenticate": CHALLENGE }).end();
    const route = await this.#routeTo(new URL(request.url!));
    if (!route) return void response.destroy();
    if (isProjectFile(route.url)) return this.#serveFile(route.url, response);
    const { "proxy-authorization": _secret, "proxy-connection": _hop, ...headers } = request.headers;
    if (route.reach === "machine") headers.via = BROWSER_VIA;
    try {
      const sent = await plainRequest(route, { method: request.method, headers, maxHeaderSize: 256 * 1024 });
      response.on("close", () => sent.destroy());
      const [answer] = (await once(request.pipe(sent.on("error", () => {})), "response")) as [IncomingMessage];
      // The browser would take this for a challenge of Cairn's, and forget the credentials.
      if (answer.statusCode === 407) throw new Error("a proxy wants a password");
      response.writeHead(answer.statusCode!, answer.rawHeaders).flushHeaders();
      pipeline(answer, response, () => {});
    } catch (error) {
      if (!response.destroyed) response.writeHead(502).end(this.#report(route.url, error));
    }
  }

  async #serveFile(url: URL, response: ServerResponse): Promise<void> {
    const { status, body, name = "", location } = await this.#doorkeeper.file(decodeURIComponent(url.pathname));
    const usual = getMimeType(name.toLowerCase()) ?? "text/plain; charset=utf-8";
    // A header would overrule the file's own `<meta charset>`.
    const type = typeof body === "string" || isUtf8(body) ? usual : usual.split(";")[0]!;
    response.writeHead(status, { "content-type": type, "cache-control": "no-store", ...(location && { location }) });
    response.end(body);
  }

  async #tunnel(request: IncomingMessage, socket: Duplex): Promise<void> {
    if (!this.#isBrowser(request))
      return void socket.end(`HTTP/1.1 407 Proxy Authentication Required\r\nproxy-authenticate: ${CHALLENGE}\r\n\r\n`);
    const url = new URL(`https://${request.url}`);
    for (let waited = 0; waited < NEWS_MS && !this.#passes.has(endpointOf(url)); waited += 50)
      await sleep(50, undefined, { ref: false });
    const route = await this.#routeTo(url);
    const far = route && !isProjectFile(url) && (await tunnel(route).catch((error) => void this.#report(url, error)));
    if (!far) return void socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    socket.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    pipeline(socket, far, socket, () => far.destroy());
  }
}

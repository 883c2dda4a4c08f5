// Connections that the browser has been allowed, made directly or through the user's own proxy.
import { once } from "node:events";
import { type ClientRequest, type IncomingMessage, request, type RequestOptions } from "node:http";
import { request as secureRequest } from "node:https";
import { connect, type Socket } from "node:net";
import type { Reach } from "../../api/browser.ts";
import { portOf } from "../../api/sites.ts";
import { addressesOf, reachOf } from "./reach.ts";

export interface Route {
  url: URL;
  reach: Reach;
  upstream: URL | undefined;
}

/** Connects to the very addresses that were checked, so that a name can't be pointed elsewhere in between. */
async function directly({ url, reach }: Route): Promise<Socket> {
  const addresses = await addressesOf(url);
  if (reachOf(addresses) !== reach) throw new Error("its name now leads to another network");
  const socket = connect({
    host: "checked.invalid",
    port: portOf(url.href),
    noDelay: true,
    autoSelectFamily: true,
    lookup: (_name, _options, done) => process.nextTick(done, null, addresses),
  });
  await once(socket, "connect");
  return socket;
}

function through({ origin, protocol, username, password }: URL, options: RequestOptions): ClientRequest {
  const credentials = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  const sent = (protocol === "https:" ? secureRequest : request)(origin, { ...options, agent: false });
  return username ? sent.setHeader("proxy-authorization", `Basic ${credentials}`) : sent;
}

export async function tunnel(route: Route): Promise<Socket> {
  if (!route.upstream) return directly(route);
  const host = `${route.url.hostname}:${portOf(route.url.href)}`;
  const asked = through(route.upstream, { method: "CONNECT", path: host, headers: { host } }).end();
  const [{ statusCode }, socket, head] = (await once(asked, "connect")) as [IncomingMessage, Socket, Buffer];
  socket.unshift(head);
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`the proxy answered ${statusCode}`);
}

export async function plainRequest(route: Route, options: RequestOptions): Promise<ClientRequest> {
  const { url, upstream } = route;
  if (upstream) return through(upstream, { ...options, path: url.href });
  const socket = await directly(route);
  return request({ ...options, path: url.pathname + url.search, createConnection: () => socket });
}

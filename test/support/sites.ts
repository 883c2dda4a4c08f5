// Sites for the browser to visit. All are on loopback, and names that look public are answered by a proxy of the test's.
import { createServer, type IncomingHttpHeaders } from "node:http";
import { call, type Reply, say, type Script, type SeenRequest } from "./model.ts";
import { listen } from "./wire.ts";
import { createWorld, type WorldOptions } from "./world.ts";

export interface Visit {
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}
type Page = string | { status: number; headers?: Record<string, string>; body?: string };

export const browse = (tool: string, args = {}): Reply => call("mcp", { tool: `browser.${tool}`, args });
/** Acts on the element that the last result showed with this label. */
export const on =
  (tool: string, label: string, args = {}): Script =>
  ({ last }) =>
    browse(tool, { ref: refOf(last, label), ...args });
export const redirect = (location: string, headers = {}): Page => ({ status: 302, headers: { location, ...headers } });
const refOf = (page: string, label: string) =>
  new RegExp(`"${label}" \\[ref=(\\w+)`).exec(page)?.[1] ?? `No ${label} in: ${page}`;

/** Keys are paths, or whole addresses when it serves as the proxy. It never passes a request on. */
export async function serveSite(pages: Record<string, Page | ((visit: Visit) => Page)> = {}) {
  const visits: Visit[] = [];
  let connections = 0;
  const server = createServer(async (request, response) => {
    const visit = { url: request.url!, headers: request.headers, body: (await request.toArray()).join("") };
    if (!visit.url.endsWith("/favicon.ico")) visits.push(visit);
    const found = pages[visit.url.split("?")[0]!] ?? { status: 404, body: "Not found" };
    const page = typeof found === "function" ? found(visit) : found;
    const { status, headers, body } = typeof page === "string" ? { status: 200, headers: {}, body: page } : page;
    response.writeHead(status, { "content-type": "text/html; charset=utf-8", ...headers }).end(body);
  });
  server.on("connection", () => connections++);
  server.on("connect", ({ url, headers }, socket) => {
    visits.push({ url: `CONNECT ${url}`, headers, body: "" });
    socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
    server.emit("connection", socket);
  });
  const host = await listen(server);
  const urls = () => visits.map(({ url }) => url);
  return {
    url: `http://${host}`,
    port: Number(host.split(":")[1]),
    server,
    visits,
    urls,
    connections: () => connections,
  };
}

/** A world with a reviewer, which allows the requests that `allows` matches. */
export async function browsingWorld(
  script: (Reply | Script)[],
  { allows = /$^/, ...options }: WorldOptions & { allows?: RegExp } = {},
) {
  const reviewer = ({ last }: SeenRequest) =>
    say(JSON.stringify({ verdict: allows.test(last) ? "allow" : "deny", reason: "As the test has it." }));
  const isReview = ({ body }: SeenRequest) => body.model === "other";
  let next = 0;
  const world = await createWorld(
    async (request, response) => {
      if (isReview(request)) return reviewer(request);
      const reply = script[next++] ?? say("Finished.");
      return typeof reply === "function" ? reply(request, response) : reply;
    },
    { ...options, settings: { reviewModel: "lab/other", ...options.settings } },
  );
  return {
    ...world,
    /** What the reviewer was asked. */
    reviews: () => world.requests.filter(isReview).map(({ last }) => JSON.parse(last)),
    /** What the model was told after each of its replies. */
    results: () => world.requests.flatMap((request) => (isReview(request) ? [] : request.last)).slice(1),
  };
}

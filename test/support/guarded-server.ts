// An MCP server behind OAuth, whose refresh tokens are good for one use.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export async function guardedServer() {
  const state = { issued: 0, isExpired: false, registered: 0, page: "" };
  const server = createServer(async (request, response) => {
    const [{ pathname, searchParams: query }, body] = [new URL(request.url!, origin), await text(request)];
    const reply = (value: object, status = 200) =>
      void response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
    const access = () => `access-token-number-${state.issued}`;
    const refresh = () => `refresh-token-number-${state.issued}`;

    if (pathname === "/.well-known/oauth-authorization-server")
      return reply({
        issuer: origin,
        authorization_endpoint: state.page || `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ["code"],
      });
    if (pathname === "/register") return reply({ ...JSON.parse(body), client_id: `client-${++state.registered}` }, 201);
    if (pathname === "/authorize")
      return void response
        .writeHead(302, { location: `${query.get("redirect_uri")}?code=c&state=${query.get("state")}` })
        .end();
    if (pathname === "/token") {
      const form = new URLSearchParams(body);
      if (form.get("code") !== "c" && form.get("refresh_token") !== refresh())
        return reply({ error: "invalid_grant" }, 400);
      Object.assign(state, { issued: state.issued + 1, isExpired: false });
      return reply({ token_type: "Bearer", access_token: access(), refresh_token: refresh() });
    }
    if (pathname !== "/mcp" || request.method !== "POST") return reply({}, pathname === "/mcp" ? 405 : 404);
    if (state.isExpired || request.headers.authorization !== `Bearer ${access()}`) return reply({}, 401);

    const { id, method, params } = JSON.parse(body);
    if (id === undefined) return void response.writeHead(202).end();
    const results: Record<string, object> = {
      initialize: {
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: "g", version: "1" },
      },
      "tools/list": { tools: [{ name: "whoami", inputSchema: { type: "object" } }] },
      "tools/call": { content: [{ type: "text", text: `You sent ${access()}` }] },
    };
    reply({ jsonrpc: "2.0", id, result: results[method] });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const origin: string = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url: `${origin}/mcp`, state };
}

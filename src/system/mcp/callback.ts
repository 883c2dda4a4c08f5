// Where the browser comes back to after a sign-in.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { AddressPlan } from "./plan.ts";

const LOOPBACK = new Map([
  ["localhost", "127.0.0.1"],
  ["127.0.0.1", "127.0.0.1"],
  ["[::1]", "::1"],
]);

interface Redirect {
  url: string;
  /** The query that the browser came back with, or that the user pasted. */
  answer(ask: (over: AbortSignal) => Promise<string | undefined>, signal: AbortSignal): Promise<URLSearchParams>;
  close(): void;
}

export async function listenForRedirect(
  { callbackUrl, callbackPort }: AddressPlan["oauth"],
  state: string,
): Promise<Redirect> {
  const url = URL.parse(callbackUrl ?? "http://127.0.0.1/callback");
  const host = url?.protocol === "http:" ? LOOPBACK.get(url.hostname) : undefined;
  if (!url || !host) throw new Error("oauth.callbackUrl must be an http address on localhost, 127.0.0.1 or [::1]");
  function queryOf(address: string): URLSearchParams | undefined {
    const query = URL.parse(address.trim(), "http://localhost")?.searchParams;
    return query?.get("state") === state ? query : undefined;
  }

  const server = createServer((request, response) => {
    const query = queryOf(request.url!);
    response.writeHead(query ? 200 : 400, { "content-type": "text/plain; charset=utf-8", connection: "close" });
    response.end(
      query
        ? "You can go back to Cairn now.\n现在可以回到 Cairn 了。\n"
        : "This is not the sign-in that Cairn is waiting for.\n",
    );
    if (query) response.once("close", () => server.emit("answer", query));
  });
  await once(server.listen(Number(url.port) || (callbackPort ?? 0), host), "listening");
  const isAsWritten = callbackUrl !== undefined && url.port !== "";
  url.port = String((server.address() as AddressInfo).port);
  const over = new AbortController();

  return {
    url: isAsWritten ? callbackUrl : url.href,
    answer(ask, signal) {
      const came = once(server, "answer", { signal }).then(
        ([query]) => query as URLSearchParams,
        () => Promise.reject(new Error("nobody finished it in time")),
      );
      const pasted = ask(over.signal).then((address) => {
        if (address === undefined) return came;
        return queryOf(address) ?? Promise.reject(new Error("that address is not the end of this sign-in"));
      });
      return Promise.race([came, pasted]);
    },
    close() {
      over.abort();
      server.close().closeAllConnections();
    },
  };
}

import type { IncomingHttpHeaders } from "node:http";
import { BROWSER_VIA } from "../../protocol/permissions.ts";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

export const SECURITY_HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "x-dns-prefetch-control": "off",
};

const parse = (address: string): URL | undefined => (URL.canParse(address) ? new URL(address) : undefined);

/**
 * Why a request is refused whatever its token. The Host check stops DNS rebinding. An Origin must match down to
 * the port, since a dev server on this machine is another site; a tunnel may have rewritten the Host.
 */
export function foreignness({ host, origin, via }: IncomingHttpHeaders, allowedHosts: string[]): string | undefined {
  if (via?.includes(BROWSER_VIA)) return "Cairn's own page is closed to its browser.";
  const target = parse(`http://${host ?? ""}`);
  if (!target || ![...LOOPBACK, ...allowedHosts].includes(target.hostname))
    return "Cairn doesn't answer to this host name. For a tunnel, start it with --allow-host and the tunnel's name.";
  if (origin === undefined) return undefined;
  const source = parse(origin);
  const isTunnel = source?.protocol === "https:" && allowedHosts.includes(source.host);
  return source?.host === target.host || isTunnel ? undefined : "Cairn takes no requests from other sites.";
}

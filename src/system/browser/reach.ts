import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { BlockList, isIP } from "node:net";
import { networkInterfaces } from "node:os";
import type { Reach } from "../../api/browser.ts";
import { siteOf } from "../../api/sites.ts";

/** IPv4 comes first, since that is where the sandbox offers its ports. */
const LOOPBACK: LookupAddress[] = [
  { address: "127.0.0.1", family: 4 },
  { address: "::1", family: 6 },
];

const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 4 ? "ipv4" : "ipv6");

function rangesOf(ranges: string): BlockList {
  const list = new BlockList();
  for (const [network = "", bits] of ranges.split(" ").map((range) => range.split("/")))
    list.addSubnet(network, Number(bits), familyOf(network));
  return list;
}

const MACHINE = rangesOf("127.0.0.0/8 0.0.0.0/8 ::/127");
const PRIVATE = rangesOf("10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 169.254.0.0/16 100.64.0.0/10 fc00::/7 fe80::/10");
for (const { address } of Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []))
  MACHINE.addAddress(address, familyOf(address));

/** The nearest of the addresses counts. */
export function reachOf(addresses: LookupAddress[]): Reach {
  const within = (list: BlockList): boolean => addresses.some(({ address }) => list.check(address, familyOf(address)));
  return within(MACHINE) ? "machine" : within(PRIVATE) ? "private" : "public";
}

/** For a host that needs no looking up. */
export function knownAddresses(url: URL): LookupAddress[] | undefined {
  if (/(^|\.)localhost(:|$)/.test(siteOf(url.href))) return LOOPBACK;
  const address = url.hostname.replace(/[[\]]/g, "");
  return isIP(address) ? [{ address, family: isIP(address) }] : undefined;
}

export const addressesOf = async (url: URL): Promise<LookupAddress[]> =>
  knownAddresses(url) ?? lookup(url.hostname, { all: true });

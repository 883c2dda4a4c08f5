// How addresses are told apart, by the guard and the browser alike.

/** Where the browser finds the project's files. Nothing listens there: Cairn answers for it. */
export const PROJECT_FILES = "http://project.localhost";

const LOCALHOST = /^(127\.0\.0\.1|0\.0\.0\.0|\[::1?\])$/;

/** A host without `www.`, and its port unless that is the usual one. All the usual spellings of localhost are one. */
export function siteOf(address: string): string {
  const { hostname, port } = new URL(address);
  const host = hostname.replace(/^www\.(?=.+\..)|\.$/g, "").replace(LOCALHOST, "localhost");
  return ["", "80", "443"].includes(port) ? host : `${host}:${port}`;
}

export const isLocalhost = (address: string): boolean => /^localhost(:|$)/.test(siteOf(address));

export function portOf(address: string): number {
  const { port, protocol } = new URL(address);
  return Number(port || (protocol === "https:" || protocol === "wss:" ? 443 : 80));
}

/** An address, or a part of one, as a person would write it. */
export function readable(text: string): string {
  try {
    return decodeURI(text);
  } catch {
    return text;
  }
}

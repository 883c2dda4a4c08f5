import { expect, test } from "vitest";
import { findBrowser } from "./find.ts";
import { knownAddresses, reachOf } from "./reach.ts";

test.each([
  ["machine", "localhost. a.localhost 127.9.9.9 0.0.0.0 2130706433 [::1] [::] [::ffff:127.0.0.1]"],
  ["private", "10.251.252.253 192.168.251.252 169.254.251.252 [fd12:3456::1] [::ffff:10.251.252.253]"],
  ["public", "203.0.113.7 [2001:db8::1]"],
])("%s: %s", (reach, hosts) => {
  for (const host of hosts.split(" ")) expect(reachOf(knownAddresses(new URL(`http://${host}`))!), host).toBe(reach);
});

test.each([
  ["win32", "C:\\x86\\Microsoft\\Edge\\Application\\msedge.exe"],
  ["darwin", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"],
] as const)("the browser is found on %s", (platform, path) => {
  const host = { platform, env: { "ProgramFiles(x86)": "C:\\x86" }, exists: (place: string) => place === path };
  expect(findBrowser(host, undefined)).toBe(path);
});

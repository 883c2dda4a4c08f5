import { mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type * as Playwright from "playwright-core";
import type { BrowserDriver, BrowserWindow, Doorkeeper } from "../../api/browser.ts";
import { messageOf } from "../../protocol/outcome.ts";
import { claim } from "../lock.ts";
import { thisHost } from "../shell/program.ts";
import { BROWSER_ADVICE, findBrowser } from "./find.ts";
import { Proxy, type Upstream } from "./proxy.ts";
import { addressesOf, knownAddresses, reachOf } from "./reach.ts";
import { VIEWPORT } from "./screen.ts";
import { Traffic } from "./traffic.ts";
import { Window } from "./window.ts";

/** The library finds its own files by their paths, so the build copies it beside the bundles. */
const LIBRARY = join(import.meta.dirname, "..", "playwright", "index.js");
/** Each closes a way round the proxy. */
const ONLY_BY_PROXY = [
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--disable-quic",
];

export interface DriverOptions {
  /** Cairn's own folder. */
  home: string;
  browserPath: string | undefined;
  upstream: Upstream;
}

/** An empty `folder` is a temporary one. */
function start(executablePath: string, folder: string, server: string): Promise<Playwright.BrowserContext> {
  const { chromium } = createRequire(LIBRARY)(LIBRARY) as typeof Playwright;
  return chromium.launchPersistentContext(folder, {
    executablePath,
    // Chromium refuses to start its sandbox as root.
    chromiumSandbox: process.getuid?.() !== 0,
    args: [...ONLY_BY_PROXY, "--disable-gpu", "--disk-cache-size=50000000"],
    proxy: { server, bypass: "<-loopback>" },
    viewport: VIEWPORT,
    acceptDownloads: false,
    // Cairn ends in its own way. However it does, the browser sees its pipe close, and follows.
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
    timeout: 60_000,
  });
}

/** Two browsers on one profile would damage it, so the second gets an empty one. */
function openProfile(home: string, name: string | undefined): { folder: string; holder?: string; release?(): void } {
  if (!name) return { folder: "" };
  const folder = join(home, "browser", name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const claimed = claim(folder);
  return "heldBy" in claimed ? { folder: "", holder: claimed.heldBy } : { folder, ...claimed };
}

async function launch(
  options: DriverOptions,
  name: string | undefined,
  doorkeeper: Doorkeeper,
): Promise<BrowserWindow> {
  const profile = openProfile(options.home, name);
  const proxy = new Proxy(doorkeeper, options.upstream);
  const cleanUp = (): void => (proxy.close(), profile.release?.());
  let context: Playwright.BrowserContext | undefined;
  try {
    context = await start(findBrowser(thisHost, options.browserPath), profile.folder, await proxy.listen());
    const browser = context.browser()!.on("disconnected", cleanUp);
    const traffic = new Traffic(await browser.newBrowserCDPSession(), proxy);
    await traffic.start(context);
    return new Window({ context, proxy, traffic, doorkeeper, profileHolder: profile.holder });
  } catch (error) {
    await context?.close();
    cleanUp();
    const [first, ...log] = messageOf(error).split("\n");
    const cause = log.find((line) => /sandboxing failed|FATAL|ERROR|error while/.test(line)) ?? first;
    throw new Error(`The browser didn't start. ${cause} For the user: ${BROWSER_ADVICE}`);
  }
}

export function createDriver(options: DriverOptions): BrowserDriver {
  return {
    launch: (profile, doorkeeper) => launch(options, profile, doorkeeper),
    async reachOf(address) {
      const url = new URL(address);
      // A proxy looks names up for itself, and this machine may not be able to.
      const addresses = options.upstream(url) ? knownAddresses(url) : await addressesOf(url).catch(() => undefined);
      return reachOf(addresses ?? []);
    },
  };
}

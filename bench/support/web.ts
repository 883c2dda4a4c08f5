// The page's server, and headless Chromium.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type Browser, chromium, type Page } from "playwright-core";
import { chromiumPath, QUIET } from "../../test/web/chromium.ts";
import { megabytesOf, PATIENCE_MS, type World } from "./world.ts";

export interface Web {
  link: string;
  token: string;
  api(path: string, body: object): Promise<{ id: string }>;
  /** Resolves with the peak memory of the largest child, in MB. */
  stop(): Promise<number>;
}

let browser: Promise<Browser> | undefined;

export async function closeBrowser(): Promise<void> {
  await (await browser)?.close();
}

/** In a new profile, so that nothing is cached. */
export async function blankPage(): Promise<Page> {
  browser ??= chromium.launch({ executablePath: chromiumPath(), args: QUIET });
  const page = await (await browser).newPage({ viewport: { width: 1360, height: 860 }, locale: "en-US" });
  page.setDefaultTimeout(PATIENCE_MS);
  return page;
}

export async function startWeb(world: World): Promise<Web> {
  const { child, ended } = world.start(["web", "--no-open", "--port", "0"]);
  const link = String(await Promise.race([once(child.stdout, "data"), ended])).split("\n")[0]!;
  const { origin, hash } = new URL(link);
  const token = hash.replace("#token=", "");
  return {
    link,
    token,
    async api(path, body) {
      const headers = { authorization: `Bearer ${token}` };
      const response = await fetch(`${origin}/api/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
      if (!response.ok) throw new Error(await response.text());
      return (await response.json()) as { id: string };
    },
    async stop() {
      const children = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8").match(/\d+/g) ?? [];
      const peak = Math.max(0, ...children.map((pid) => megabytesOf(Number(pid), "VmHWM")));
      child.kill();
      await once(child, "close");
      return peak;
    },
  };
}

export async function ask(page: Page, text: string): Promise<void> {
  await page.locator("#prompt").fill(text);
  await page.locator("#prompt").press("Enter");
}

/** Resolves when the page shows that the run is over. */
export async function whenSettled(page: Page, words: string): Promise<void> {
  await page.evaluate(`new Promise((done, fail) => {
    setTimeout(() => fail(new Error(document.body.innerText.slice(-500))), ${PATIENCE_MS});
    const isSaid = () => [...document.querySelectorAll(".prose")].at(-1)?.textContent.includes(${JSON.stringify(words)});
    const look = () => (document.querySelector(".status .pebble") && isSaid() ? done() : setTimeout(look, 10));
    look();
  })`);
}

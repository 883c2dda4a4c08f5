// The real server and its children, and a real browser.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { until } from "../support/scratch.ts";
import type { World } from "../support/world.ts";
import { chromiumPath, QUIET } from "./chromium.ts";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

export type Web = Awaited<ReturnType<typeof startWeb>>;

export async function startWeb(world: World, args: string[] = [], port = 0) {
  const server = world.start(["web", "--no-open", "--port", String(port), ...args]);
  const link = await until(() => {
    if (server.child.exitCode !== null) throw new Error(server.output.stderr);
    return /^(\S+)\n/.exec(server.output.stdout)?.[1];
  });
  const url = new URL(link);
  const token = url.hash.replace("#token=", "");
  // Its children must be gone before their folders are.
  onTestFinished(async () => {
    server.child.kill();
    await server.ended;
  });

  async function api(path: string, body?: object, method = body ? "POST" : "GET") {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(`${url.origin}/api/${path}`, { method, headers, body: JSON.stringify(body) });
    return (await response.json()) as any;
  }
  const children = () =>
    execFileSync("ps", ["-A", "-o", "pid=,ppid="], { encoding: "utf8" })
      .split("\n")
      .map((line) => line.trim().split(/\s+/).map(Number))
      .flatMap(([pid, parent]) => (parent === server.child.pid ? pid! : []));
  return { ...server, link, token, origin: url.origin, port: Number(url.port), api, children };
}

/** A browser profile of its own. The test fails if a page throws, breaks the content policy or asks another host. */
export async function openPage(web: Web, options: BrowserContextOptions = {}) {
  browser ??= chromium.launch({ executablePath: chromiumPath(), args: QUIET });
  const viewport = { width: 1360, height: 860 };
  const context = await (await browser).newContext({ viewport, locale: "en-US", reducedMotion: "reduce", ...options });
  context.setDefaultTimeout(30_000);
  const faults: string[] = [];
  context.on("weberror", (error) => faults.push(error.error().message));
  context.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  context.on("request", (request) => {
    const { protocol, hostname } = new URL(request.url());
    if (protocol.startsWith("http") && hostname !== "127.0.0.1") faults.push(request.url());
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  const page = await context.newPage();
  await page.goto(web.link);
  return page;
}

/** A page on a new session in the world's project. */
export async function openSession(world: World, web: Web, options?: BrowserContextOptions) {
  const { id } = await web.api("sessions", { cwd: world.cwd });
  const page = await openPage(web, options);
  await page.goto(`${web.origin}/#/session/${id}`);
  return page;
}

export const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });

export async function ask(page: Page, text: string, key = "Enter") {
  await page.locator("#prompt").fill(text);
  await page.locator("#prompt").press(key);
  await expect.poll(() => page.locator("#prompt").inputValue(), { timeout: 30_000 }).toBe("");
}

export const shows = (locator: Locator, text: string | RegExp) =>
  expect
    .poll(async () => (await locator.allTextContents()).join("\n").trim(), { timeout: 30_000 })
    [typeof text === "string" ? "toBe" : "toMatch"](text);

export const statusIs = (page: Page, text: string | RegExp) => shows(page.locator("#status"), text);

export async function expectAccessible(page: Page) {
  await page.evaluate(AXE);
  const { violations } = await page.evaluate(() => (globalThis as any).axe.run({ resultTypes: ["violations"] }));
  const serious = violations.filter(({ impact }: any) => impact === "serious" || impact === "critical");
  expect(
    serious.flatMap(({ id, nodes }: any) => nodes.map((node: any) => `${id}: ${node.html} ${node.failureSummary}`)),
  ).toEqual([]);
}

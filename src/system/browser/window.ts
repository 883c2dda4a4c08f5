import { setTimeout as sleep } from "node:timers/promises";
import { Script } from "node:vm";
import type { BrowserContext, Page, Response } from "playwright-core";
import type { BrowserWindow, ConsoleLine, Doorkeeper, PageElement } from "../../api/browser.ts";
import { messageOf } from "../../protocol/outcome.ts";
import type { Gesture, Picture } from "../../protocol/panels.ts";
import { findElement } from "./elements.ts";
import { linesOf, linksIn, type OutlineNode } from "./outline.ts";
import type { Proxy } from "./proxy.ts";
import { perform, Screencast, screenshot } from "./screen.ts";
import type { Traffic } from "./traffic.ts";

const BLANK = "about:blank";
const FUNCTION = /^\s*(async\s*)?(function\b|\(\s*\)\s*=>)/;
const MOST_TABS = 8;
const STUCK_MS = 5000;
const LOGIN_SECONDS = 30 * 24 * 3600;
const LEVELS: Record<string, ConsoleLine["level"]> = { error: "error", assert: "error", warning: "warning" };
/** A request may wait for an approval, so the caller keeps the time. */
const ON_ARRIVAL = { waitUntil: "commit", timeout: 0 } as const;

const ignore = (): void => {};

export interface Parts {
  context: BrowserContext;
  proxy: Proxy;
  traffic: Traffic;
  doorkeeper: Doorkeeper;
  profileHolder: string | undefined;
}

function parses(code: string): boolean {
  try {
    return Boolean(new Script(code));
  } catch {
    return false;
  }
}

/** `code` may use `await` and `return`. `location` is the one thing that a page can't redefine. */
function programOf(origin: string, code: string): string {
  const asExpression = `(async () => (${code.replace(/;\s*$/, "")}\n))()`;
  const body = [asExpression, code].find(parses) ?? `(async () => {${code}\n})()`;
  return `if (location.origin !== ${JSON.stringify(origin)}) throw "The page has moved to another site.";\n{${body}\n}`;
}

/** The page's own navigation, or the error page of an earlier one, may get in the way. */
async function goTo(page: Page, url: string, triesLeft = 2): Promise<Response | null> {
  try {
    return await page.goto(url, ON_ARRIVAL);
  } catch (error) {
    if (triesLeft === 0 || !messageOf(error).includes("interrupted by another navigation")) throw error;
    await sleep(500);
    return goTo(page, url, triesLeft - 1);
  }
}

export class Window implements BrowserWindow {
  isOpen = true;
  readonly profileHolder: string | undefined;
  readonly #parts: Parts;
  readonly #screencast = new Screencast();
  /** The oldest first. It is never empty. */
  #tabs: Page[] = [];

  constructor(parts: Parts) {
    const { context, doorkeeper } = parts;
    this.#parts = parts;
    this.profileHolder = parts.profileHolder;
    for (const page of context.pages()) this.#adopt(page);
    context.on("page", (page) => this.#adopt(page)).on("close", () => (this.isOpen = false));
    context.on("weberror", (thrown) => {
      const { name, message, stack } = thrown.error();
      const place = /^\s+at .*/m.exec(stack ?? "")?.[0].trim() ?? "";
      doorkeeper.log({ level: "error", text: `Uncaught ${name || "error"}: ${message} ${place}`.trim() });
    });
    context.on("console", (message) => {
      const [{ url, lineNumber }, level] = [message.location(), LEVELS[message.type()] ?? "log"];
      const place = url && level !== "log" ? ` at ${url}${lineNumber ? `:${lineNumber + 1}` : ""}` : "";
      if (!url.endsWith("/favicon.ico")) doorkeeper.log({ level, text: message.text() + place });
    });
    context.on("dialog", (dialog) => {
      const accepts = !["confirm", "prompt"].includes(dialog.type()) || doorkeeper.confirms();
      const outcome = accepts ? "accepted" : "dismissed; click with confirm: true to accept it";
      doorkeeper.log({ level: "event", text: `Dialog (${outcome}): ${dialog.message()}` });
      (accepts ? dialog.accept() : dialog.dismiss()).catch(ignore);
    });
  }

  get #page(): Page {
    return this.#tabs.at(-1)!;
  }

  get url(): string {
    return this.#page.url();
  }

  #adopt(page: Page): void {
    const { proxy, doorkeeper } = this.#parts;
    if (this.#tabs.length >= MOST_TABS) return void page.close().catch(ignore);
    this.#tabs.push(page);
    page.on("websocket", (socket) => void proxy.admit(socket.url().replace(/^ws/, "http"), "request"));
    page.on("download", () => doorkeeper.log({ level: "event", text: "That is a download, and none is saved." }));
    page.on("crash", () => void this.close());
    page.on("close", () => {
      if (this.#tabs.length > 1) this.#tabs = this.#tabs.filter((tab) => tab !== page);
      else void this.close();
    });
  }

  async #closePopups(): Promise<void> {
    await Promise.all(this.#tabs.slice(1).map((tab) => tab.close()));
  }

  async go(url: string): Promise<number | undefined> {
    await this.#closePopups();
    // The same address with a fragment would only scroll, and show none of what was edited.
    const response = await (url === this.url ? this.#page.reload(ON_ARRIVAL) : goTo(this.#page, url));
    return response?.status();
  }

  async back(): Promise<void> {
    const page = this.#page;
    const session = await this.#parts.context.newCDPSession(page);
    const { entries, currentIndex } = await session.send("Page.getNavigationHistory");
    // Blank pages stand between sites.
    const entry = entries.slice(0, currentIndex).findLast(({ url }) => url !== BLANK);
    if (entry) await session.send("Page.navigateToHistoryEntry", { entryId: entry.id });
    await session.detach().catch(ignore);
    if (!entry && this.#tabs.length > 1) await page.close();
  }

  answers(): Promise<boolean> {
    const answered = this.#page.evaluate("0").catch(ignore);
    return Promise.race([answered.then(() => true), sleep(STUCK_MS, false, { ref: false })]);
  }

  async leave(): Promise<void> {
    await this.#closePopups();
    await goTo(this.#page, BLANK);
    this.#parts.proxy.forget();
  }

  loading(since: number): "page" | "parts" | undefined {
    return this.#parts.traffic.loading(since);
  }

  async outline(): ReturnType<BrowserWindow["outline"]> {
    const page = this.#page;
    const within = (timeout: number): Promise<unknown> => page.ariaSnapshotJSON({ mode: "ai", timeout });
    // The library waits out its time for a frame that never loads, and then leaves it out. Only a slow page makes it fail.
    const loaded = page.frames().filter((frame) => frame.url());
    const hasEmptyFrame = loaded.length < page.frames().length;
    // Its first look into a frame is the slow one, and must not use that time up.
    if (hasEmptyFrame)
      await Promise.race([
        Promise.allSettled(loaded.map((frame) => frame.locator(":root").count())),
        sleep(8000, undefined, { ref: false }),
      ]);
    const nodes = (await within(hasEmptyFrame ? 2000 : 8000)
      .catch(() => within(12_000))
      .catch(() => within(0))) as OutlineNode[];
    return { title: await page.title(), lines: nodes.flatMap(linesOf), links: nodes.flatMap(linksIn) };
  }

  find(target?: string): Promise<PageElement | undefined> {
    return findElement(this.#page, target);
  }

  async evaluate(origin: string, code: string): Promise<unknown> {
    const result = await this.#page.evaluateHandle(programOf(origin, code));
    return result.evaluate((value, isFunction) => {
      const given: unknown = isFunction && typeof value === "function" ? value() : value;
      return (given as { outerHTML?: string } | undefined)?.outerHTML ?? given;
    }, FUNCTION.test(code));
  }

  screenshot(): Promise<Picture> {
    return screenshot(this.#page);
  }

  watch(): ReturnType<Screencast["watch"]> {
    return this.#screencast.watch(this.#page);
  }

  perform(gesture: Gesture): Promise<void> {
    return perform(this.#page, gesture);
  }

  async passwords(then: "keep" | "clear"): Promise<string[]> {
    const inFrames = this.#tabs
      .flatMap((tab) => tab.frames())
      .filter((frame) => frame.url())
      .map((frame) =>
        frame.locator("input[type=password]").evaluateAll((found: unknown[], clears) => {
          const fields = found as { value: string }[];
          const values = fields.map(({ value }) => value);
          if (clears) for (const field of fields) field.value = "";
          return values;
        }, then === "clear"),
      );
    return (await Promise.all(inFrames.map((values) => values.catch(() => [])))).flat();
  }

  async keepLogins(): Promise<void> {
    const { context } = this.#parts;
    const expires = Date.now() / 1000 + LOGIN_SECONDS;
    const passing = (await context.cookies()).filter((cookie) => cookie.expires < 0);
    await context.addCookies(passing.map((cookie) => ({ ...cookie, expires })));
  }

  async close(): Promise<void> {
    this.isOpen = false;
    await this.#parts.context.browser()!.close().catch(ignore);
  }
}

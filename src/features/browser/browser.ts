// One session's browser: its windows, and the frame around each of the model's actions.
import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserDriver, BrowserWindow } from "../../api/browser.ts";
import type { Cairn } from "../../api/extension.ts";
import { textResult, type Tool, type ToolContext, type ToolResult } from "../../api/tool.ts";
import { messageOf } from "../../protocol/outcome.ts";
import { Door, placeOf, type Realm, type Surroundings } from "./door.ts";
import { serveFile } from "./project-files.ts";
import { Questions } from "./questions.ts";
import { type Excerpt, Refusal, Reporter } from "./report.ts";
import { Sharing } from "./sharing.ts";
import { toolsOf } from "./tools.ts";
import { Viewer } from "./viewer.ts";

const TICK_MS = 50;
const QUIET_MS = 200;
/** After these, the model is shown what there is. */
const LOADING_MS = { page: 15_000, parts: 5000 };
/** After this, the page is taken to hang. Time spent on approvals never counts. */
const PATIENCE_MS = 30_000;

/** A small model seldom asks for the list. */
const NEXT_STEPS = "To act on a page, call mcp with browser.click {ref}, browser.type {ref, text} or browser.read {}.";

export interface Tab {
  window: BrowserWindow;
  door: Door;
}

export class Browser {
  readonly tools: Tool[];
  readonly viewer: Viewer;
  readonly reporter: Reporter;
  readonly questions: Questions;
  readonly sharing: Sharing;
  /** The addresses that sites have shown of their own pages. Opening one tells the site no more than a click would. */
  readonly offered = new Set<string>();
  /** The windows in which a script of the model's may still be running. */
  readonly scripted = new WeakSet<BrowserWindow>();
  /** Whether the running action accepts a page's `confirm()`. */
  confirms = false;
  private readonly cairn: Cairn;
  private readonly around: Surroundings;
  private readonly realms = new Map<Realm, { door: Door; window?: Promise<BrowserWindow> }>();
  private current: Tab | undefined;
  private actedAt = 0;
  private hasShownPage = false;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(cairn: Cairn, driver: BrowserDriver) {
    this.cairn = cairn;
    this.reporter = new Reporter(cairn.env.keys);
    this.questions = new Questions(cairn.session);
    this.sharing = new Sharing(cairn);
    this.viewer = new Viewer(cairn, this);
    this.tools = toolsOf(cairn.env, this);
    this.around = {
      env: cairn.env,
      driver,
      questions: this.questions,
      isUserInControl: () => this.viewer.isUserInControl,
      refused: (subject, reason) => this.reporter.refused(subject, reason),
    };
  }

  get tab(): Tab | undefined {
    return this.current?.window.isOpen ? this.current : undefined;
  }

  /** Nothing for a blank page, or the browser's own error page. */
  get origin(): string | undefined {
    const url = this.tab?.window.url ?? "";
    return /^(blob:)?https?:/.test(url) ? new URL(url).origin : undefined;
  }

  /** The address has been authorized. Resolves with the HTTP status. */
  async open(url: string, signal: AbortSignal): Promise<number | undefined> {
    const { realm } = await placeOf(url, this.around);
    // A page that hangs would hold up the next one too.
    if (this.tab && !(await this.tab.window.answers())) await this.tab?.window.close();
    signal.throwIfAborted();
    const previous = this.tab;
    const { window, door } = (this.current = await this.tabIn(realm));
    // Nothing goes on running out of sight.
    if (previous && previous.window !== window) await this.patiently(previous.window.leave(), signal, previous.window);
    if (door.mustLeaveFor(url) || this.scripted.has(window)) await this.patiently(window.leave(), signal);
    this.scripted.delete(window);
    door.opens(url);
    return this.patiently(window.go(url), signal);
  }

  /** Runs the model's actions, one at a time. */
  async act(tool: string, context: ToolContext, work: () => Promise<ToolResult>): Promise<ToolResult> {
    await this.sharing.awaitTurn(context);
    const result = this.turn.then(() => this.actNow(tool, context, work));
    this.turn = result.catch(() => {});
    return result;
  }

  /** What goes wrong is told along with the page's news. */
  private async actNow(tool: string, context: ToolContext, work: () => Promise<ToolResult>): Promise<ToolResult> {
    const { callId, signal } = context;
    signal.throwIfAborted();
    await this.viewer.untilHandedBack(context);
    if (tool === "open") this.questions.dropWaiting();
    else this.sharing.assertOwnPage(context);
    const end = this.questions.during({ callId, tool: `browser.${tool}`, signal });
    this.actedAt = Date.now();
    try {
      return await work();
    } catch (error) {
      if (signal.aborted) return textResult("Stopped.", { isError: true });
      if (error instanceof Refusal) this.reporter.remark(error.message);
      return { ...this.reporter.text(error instanceof Refusal ? "" : gistOf(error)), isError: true };
    } finally {
      end();
      this.confirms = false;
      void this.viewer.publish();
    }
  }

  /** Waits until the page is at rest and the model's to see, and then looks at it. */
  async look<Seen>(context: ToolContext, see: (window: BrowserWindow) => Promise<Seen>): Promise<Seen> {
    for (let tries = 0; tries < 5; tries++) {
      await this.settle(context.signal);
      await this.viewer.untilHandedBack(context);
      const { tab, origin } = this;
      if (!tab || !origin) throw new Refusal("No page is open now. Use browser.open.");
      // A service worker or the user can bring a tab to a site without its being judged.
      const isAuthorized = context.effects?.some((effect) => effect.kind === "browse" && effect.origin === origin);
      if (!(await (isAuthorized ? tab.door.admit(origin, "navigation") : tab.door.shows(origin))))
        throw new Refusal("The page is on a site that may not be shown.");
      const seen = await this.patiently(see(tab.window), context.signal);
      if (this.origin === origin && !this.viewer.isUserInControl) return seen;
    }
    throw new Refusal("The page keeps moving from site to site.");
  }

  async page(context: ToolContext, excerpt: Excerpt = {}): Promise<ToolResult> {
    const { url, title, lines, links } = await this.look(context, async (window) => ({
      ...(await window.outline()),
      url: window.url,
    }));
    for (const link of [url, ...links].filter((each) => URL.canParse(each, url))) {
      const { origin, href } = new URL(link, url);
      if (origin === new URL(url).origin) this.offered.add(href);
    }
    if (!this.hasShownPage) this.reporter.remark(NEXT_STEPS);
    this.hasShownPage = true;
    return this.reporter.page(url, title, lines, excerpt);
  }

  /** A page that hangs is closed, since nothing else could be done in its window. */
  async patiently<Value>(work: Promise<Value>, signal: AbortSignal, window = this.tab?.window): Promise<Value> {
    const ended = work.then((value) => ({ value }));
    for (let waited = 0; waited < PATIENCE_MS; waited += this.questions.isAsking ? 0 : TICK_MS) {
      const outcome = await Promise.race([ended, sleep(TICK_MS)]);
      if (outcome) return outcome.value;
      signal.throwIfAborted();
    }
    await window?.close();
    throw new Refusal(`The page gave no answer in ${PATIENCE_MS / 1000} seconds, and was closed.`);
  }

  async close(): Promise<void> {
    this.questions.close();
    this.viewer.close();
    await Promise.all([...this.realms.values()].map(async ({ window }) => (await window?.catch(() => {}))?.close()));
  }

  async settle(signal: AbortSignal): Promise<void> {
    for (let [waited, quiet] = [0, 0]; quiet < QUIET_MS;) {
      await sleep(TICK_MS, undefined, { signal });
      const loading = this.tab?.window.loading(this.actedAt);
      quiet = loading || this.questions.isAsking ? 0 : quiet + TICK_MS;
      if (!this.questions.isAsking && (waited += TICK_MS) > LOADING_MS[loading ?? "parts"] && loading)
        return this.reporter.remark("The page is still loading.");
    }
  }

  private async tabIn(realm: Realm): Promise<Tab> {
    const slot = this.realms.get(realm) ?? { door: new Door(realm, this.around) };
    const { door, window: earlier } = slot;
    this.realms.set(realm, slot);
    // The user and the model may both open a page while the browser is starting.
    slot.window = (async () => {
      const window = await earlier?.catch(() => {});
      return window?.isOpen ? window : this.launch(door);
    })();
    return { door, window: await slot.window };
  }

  private async launch(door: Door): Promise<BrowserWindow> {
    const { env, ui } = this.cairn;
    const isOwn = door.realm === "project";
    const launched = this.around.driver.launch(isOwn ? undefined : door.realm, {
      admit: (url, kind) => door.admit(url, kind),
      file: (path) => serveFile(path, env, (file) => this.questions.check({ kind: "read", path: file })),
      confirms: () => isOwn || this.confirms || this.viewer.isUserInControl,
      log: (line) => (this.viewer.isUserInControl ? undefined : this.reporter.log(line)),
    });
    const window = await launched.catch((error: unknown) => Promise.reject(new Refusal(messageOf(error))));
    if (window.profileHolder) {
      const text = `Another session (${window.profileHolder}) is using the browser's profile, so this one has no logins and keeps none.`;
      ui.notice("warning", text);
      this.reporter.remark(text);
    }
    return window;
  }
}

/** The first line of the library's message, and the line of its log that says what was in the way. */
function gistOf(error: unknown): string {
  const [first = "", ...log] = messageOf(error)
    .replace(/\p{Cc}\[\d+m/gu, "")
    .split("\n");
  const obstacle = log.findLast((line) => /intercepts|is not |did not find/.test(line));
  return [first.replace(/^\w+\.\w+: /, ""), obstacle?.trim()].filter(Boolean).join("\n");
}

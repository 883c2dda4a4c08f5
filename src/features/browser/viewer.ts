// The user's side: the live picture, and taking over.
import { setTimeout as sleep } from "node:timers/promises";
import type { Cairn } from "../../api/extension.ts";
import { textResult, type ToolContext } from "../../api/tool.ts";
import { UsageError } from "../../protocol/outcome.ts";
import type { Gesture, LiveFrame, PanelAction, Picture } from "../../protocol/panels.ts";
import { Type } from "../../protocol/type.ts";
import { addressOf } from "./address.ts";
import type { Browser } from "./browser.ts";
import { untilAborted } from "./sharing.ts";

const share = Type.Number({ minimum: 0, maximum: 1 });
const GESTURE = Type.Union([
  Type.Object({ kind: Type.Enum(["down", "move", "up"]), x: share, y: share }),
  Type.Object({ kind: Type.Literal("scroll"), x: share, y: share, by: Type.Number() }),
  Type.Object({ kind: Type.Literal("key"), key: Type.String() }),
  Type.Object({ kind: Type.Literal("text"), text: Type.String() }),
]);

const MOST_TRIES = 4;
const PAINT_MS = 300;

const TAKE_OVER: PanelAction = { label: "Take over", command: { type: "browser_take_over" } };
const HAND_BACK: PanelAction = { label: "Hand back", command: { type: "browser_hand_back" } };
const GO_TO: PanelAction = {
  label: "Go to…",
  command: TAKE_OVER.command,
  fields: [{ name: "url", label: "Address", input: "line", required: true }],
};

export class Viewer {
  private readonly cairn: Cairn;
  private readonly browser: Browser;
  /** While the user is in control. */
  private turn: { over: AbortController; endQuestions(): void } | undefined;
  private gestures: Promise<unknown> = Promise.resolve();
  private still: Picture | undefined;

  constructor(cairn: Cairn, browser: Browser) {
    this.cairn = cairn;
    this.browser = browser;
    cairn.addClientCommand<{ url?: string }>({
      type: TAKE_OVER.command.type,
      fields: Type.Object({ url: Type.Optional(Type.String()) }),
      run: ({ url }) => this.takeOver(url),
    });
    cairn.addClientCommand({ type: HAND_BACK.command.type, fields: Type.Object({}), run: () => this.handBack() });
    cairn.addClientCommand<{ seen?: number }>({
      type: "browser_watch",
      fields: Type.Object({ seen: Type.Optional(Type.Integer()) }),
      run: ({ seen }) => this.frameAfter(seen),
    });
    cairn.addClientCommand<{ gestures: Gesture[] }>({
      type: "browser_input",
      fields: Type.Object({ gestures: Type.Array(GESTURE, { maxItems: 1000 }) }),
      run: ({ gestures }) => this.inTurn(() => this.perform(gestures)),
    });
  }

  get isUserInControl(): boolean {
    return this.turn !== undefined;
  }

  /** Only the page, or another client of RPC, can show a picture and send what is done on it. */
  private get hasScreen(): boolean {
    return this.cairn.ui.interactive && (this.cairn.mode === "rpc" || this.cairn.mode === "sdk");
  }

  async untilHandedBack(context: ToolContext): Promise<void> {
    while (this.turn) {
      context.update(textResult("Waiting for you to hand the browser back."));
      await untilAborted(this.turn.over.signal, context.signal);
    }
  }

  async takeOver(address?: string): Promise<void> {
    const { browser, cairn } = this;
    if (!this.hasScreen)
      throw new UsageError("Taking over the browser needs the page: run cairn web. Logins are kept.");
    if (!address && !browser.tab) throw new UsageError("No page is open. Give an address: /browser example.com");
    const { tab } = browser;
    // A script that the model ran could hear the keys, so its page is loaded afresh.
    const isOverheard = tab && browser.origin && tab.door.realm !== "project" && browser.scripted.has(tab.window);
    const url = address ? addressOf(address, cairn.env, undefined).href : isOverheard && tab.window.url;
    if (!this.turn) {
      const over = new AbortController();
      const endQuestions = browser.questions.during({ callId: "browser", tool: "browser", signal: over.signal });
      this.turn = { over, endQuestions };
      this.show();
    }
    const { signal } = this.turn.over;
    if (address) browser.sharing.openedByUser();
    try {
      // Keys wait until the script is gone.
      if (url && isOverheard) await this.inTurn(() => browser.open(url, signal).then(() => browser.settle(signal)));
      else if (url) await browser.open(url, signal);
    } finally {
      await this.publish();
      // A page that has not been painted yet gives no picture.
      for (let tries = 1; tries < MOST_TRIES && !this.still && browser.tab; tries++) {
        await sleep(PAINT_MS);
        await this.publish();
      }
      // With no picture, there would be no button to hand it back with.
      if (!this.still || !browser.tab) this.close();
    }
    if (!this.still) throw new UsageError("The browser gave no picture of the page. Try again.");
  }

  /** One picture after each action is all that goes into the event stream. */
  async publish(): Promise<void> {
    if (!this.hasScreen) return;
    this.still = (await this.browser.tab?.window.screenshot().catch(() => undefined)) ?? this.still;
    this.show();
  }

  close(): void {
    this.turn?.endQuestions();
    this.turn?.over.abort();
    this.turn = undefined;
  }

  private show(): void {
    const { still, turn } = this;
    const isModels = this.browser.tab?.door.realm === "project";
    const panel = still && {
      kind: "image" as const,
      title: turn ? "Browser: you are in control" : "Browser",
      ...still,
      caption: this.caption(),
      live: { watch: { type: "browser_watch" }, input: turn && { type: "browser_input" }, isModels },
      actions: turn ? [HAND_BACK, GO_TO] : [TAKE_OVER],
    };
    this.cairn.ui.publish("browser", this.browser.tab || turn ? panel : undefined);
  }

  private caption(): string {
    return this.browser.reporter.hide(this.browser.tab?.window.url ?? "");
  }

  private async frameAfter(seen: number | undefined): Promise<LiveFrame> {
    const picture = await this.browser.tab?.window.watch();
    return { caption: this.caption(), picture: picture?.serial === seen ? undefined : picture };
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.gestures.then(work);
    this.gestures = done.catch(() => {});
    return done;
  }

  private async perform(gestures: Gesture[]): Promise<void> {
    const { browser, turn } = this;
    if (!turn) throw new UsageError("Take over the browser first.");
    for (const gesture of gestures) {
      const window = browser.tab?.window;
      if (!window) throw new UsageError("The page was closed.");
      const maySubmit = gesture.kind === "down" || (gesture.kind === "key" && /Enter|Tab/.test(gesture.key));
      if (maySubmit) browser.reporter.keepSecret(await browser.patiently(window.passwords("keep"), turn.over.signal));
      // The library's error would repeat what was typed.
      await browser.patiently(
        window.perform(gesture).catch(() => {}),
        turn.over.signal,
      );
    }
  }

  private handBack(): Promise<void> {
    return this.inTurn(async () => {
      const { browser, turn } = this;
      const window = browser.tab?.window;
      try {
        if (!turn || !window) return;
        browser.reporter.keepSecret(await browser.patiently(window.passwords("clear"), turn.over.signal));
        browser.reporter.remark("The user has used the browser, so the page may have changed.");
        await window.keepLogins();
      } finally {
        this.close();
        await this.publish();
      }
    });
  }
}

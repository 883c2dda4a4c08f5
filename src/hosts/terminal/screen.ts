// Owns the terminal: the transcript above, and under it the editor or whatever question has taken its place.
import { ScrollView } from "@earendil-works/pi-tui/dist/components/scroll-view.js";
import { VStack } from "@earendil-works/pi-tui/dist/components/v-stack.js";
import { setCapabilities } from "@earendil-works/pi-tui/dist/terminal-image.js";
import { TuiAltScreen } from "@earendil-works/pi-tui/dist/tui-alt-screen.js";
import { TuiMainScreen } from "@earendil-works/pi-tui/dist/tui-main-screen.js";
import type { Component, TUI } from "@earendil-works/pi-tui/dist/tui.js";
import { Device } from "./device.ts";
import { TextEditor } from "./editor.ts";
import { hints, isKey } from "./keys.ts";
import { colourDepth, inverse, muted, painter } from "./paint.ts";
import { fitted, orFault } from "./text.ts";
import { Transcript } from "./transcript.ts";
import { t } from "./words.ts";

export interface Modal {
  /** `height` is the room that it has. */
  draw(width: number, height: number): string[];
  handleInput(data: string): void;
}

export interface Content {
  transcript(width: number): string[];
  /** `middle` is the editor, or the question in its place. */
  dock(width: number, middle: (height: number) => string[], isAsking: boolean): string[];
  /** A key that no question has taken. */
  onKey(data: string): void;
  copy(text: string): Promise<boolean>;
}

/** Past this, the rows that have scrolled far away are let go, so that a frame's cost doesn't grow with the session. */
const MOST_LINES = 2000;
const REGULAR_TAIL = 500;
const MOST_COMPLETIONS = 8;
/** The editor, its rules and the count. */
const AROUND_COMPLETIONS = 4;

export class Screen {
  /** When the user backed out of a view, if no key has reached the editor since. */
  leftAt = 0;
  readonly tui: TUI;
  readonly editor: TextEditor;
  readonly transcript: Transcript;
  private readonly content: Content;
  private readonly scroll?: ScrollView;
  private modals: Modal[] = [];
  private state: "away" | "shown" | "closing" | "closed" = "away";

  constructor(mode: "fullscreen" | "regular", content: Content) {
    this.content = content;
    // A link is shown with its address, so that its words can't hide where it leads.
    setCapabilities({ images: null, hyperlinks: false, trueColor: colourDepth() > 8 });
    const device = new Device((data, forward) => this.onInput(data, forward));
    const above: Component = { render: (width) => this.drawTranscript(width), invalidate() {} };
    const isAsking = (): boolean => this.isAsking;
    const isCompleting = (): boolean => this.editor.isShowingAutocomplete();
    const below: Component = {
      render: (width) => this.drawDock(width),
      handleInput: (data) => (this.isAsking ? this.modals.at(-1)!.handleInput(data) : content.onKey(data)),
      get capturesViewportInput() {
        return isAsking() || isCompleting();
      },
      invalidate() {},
    };
    if (mode === "regular") {
      this.tui = new TuiMainScreen(device, true);
      for (const part of [above, below]) this.tui.addChild(part);
    } else {
      const tui = (this.tui = new TuiAltScreen(device, true, undefined, {
        wheelScrollLines: "auto",
        copySelection: (text) => content.copy(text),
        scrollToEndIndicator: () => inverse(` ↓ ${hints(["tui.altScreen.bottom", t("Go to the latest")])} `),
      }));
      this.scroll = new ScrollView(above, { follow: "end", primary: true });
      const top = { component: this.scroll, basis: 0, grow: 1, minSize: 0 };
      tui.setLayoutRoot(new VStack([top, { component: below, shrink: 1 }]));
    }
    this.transcript = new Transcript(this.scroll ? 2 * device.rows : REGULAR_TAIL);
    this.editor = Object.assign(this.newEditor(), { focused: true });
    this.tui.setFocus(below);
    if (process.platform !== "win32") this.tui.setSuspendSignalHandler(() => void this.suspend());
  }

  get isAsking(): boolean {
    return this.modals.length > 0;
  }

  newEditor(): TextEditor {
    const accent = painter("accent");
    const selectList = {
      selectedPrefix: accent,
      selectedText: accent,
      description: muted,
      scrollInfo: muted,
      noMatch: muted,
    };
    return new TextEditor(this.tui, { borderColor: painter("border"), selectList }, { paddingX: 1 });
  }

  open(): void {
    if (this.state !== "away") return;
    this.state = "shown";
    this.tui.start();
    this.tui.renderNow();
  }

  /** Leaves the end of the transcript in the terminal's own scrollback. */
  async close(): Promise<void> {
    const wasShown = this.state === "shown";
    this.state = "closing";
    if (wasShown) {
      // A late answer to a query, or a key's release, would land in the shell.
      await this.tui.terminal.drainInput(200, 20);
      if (this.tui instanceof TuiAltScreen) this.tui.setLayoutRoot(this.scroll);
      else this.tui.renderNow();
      this.tui.stop();
    }
    this.state = "closed";
  }

  /** Gives the terminal to another program for a while. */
  async lend<Value>(use: () => Promise<Value>): Promise<Value> {
    this.state = "away";
    this.tui.stop({ preserveScreen: Boolean(this.scroll) });
    try {
      return await use();
    } finally {
      this.open();
      this.tui.requestRender(true);
    }
  }

  suspend(): Promise<void> {
    return this.lend(() => {
      process.kill(0, "SIGTSTP");
      // Where no shell has job control the signal is ignored, and no SIGCONT would come.
      return new Promise((resolve) => setTimeout(resolve, 50));
    });
  }

  refresh(): void {
    this.tui.requestRender();
  }

  scrollToEnd(): void {
    this.scroll?.scrollToEnd();
  }

  /** Shows a question until it calls `done`, or the signal withdraws it. The latest one has the keys. */
  ask<Value>(make: (done: (value?: Value) => void) => Modal, signal?: AbortSignal): Promise<Value | undefined> {
    if (signal?.aborted) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const done = (value?: Value): void => {
        if (value === undefined && !signal?.aborted) this.leftAt = Date.now();
        this.modals = this.modals.filter((other) => other !== modal);
        this.refresh();
        resolve(value);
      };
      const modal = make(done);
      this.modals.push(modal);
      signal?.addEventListener("abort", () => done());
      this.refresh();
    });
  }

  private onInput(data: string, forward: (data: string) => void): void {
    const wantsAll = !this.isAsking && (isKey(data, "tui.altScreen.top") || isKey(data, "tui.altScreen.search"));
    if (wantsAll) this.drawEarlier(() => (this.transcript.start = 0));
    forward(data);
    const { scroll } = this;
    if (scroll && !scroll.isFollowingEnd && scroll.scrollTop < scroll.viewportHeight)
      this.drawEarlier(() => this.transcript.drawEarlier());
  }

  /** What is on the screen stays where it is. */
  private drawEarlier(extend: () => void): void {
    const { scroll, content, tui } = this;
    if (!scroll || !this.transcript.start) return;
    const [top, before] = [scroll.scrollTop, content.transcript(tui.terminal.columns).length];
    extend();
    const { length } = content.transcript(tui.terminal.columns);
    scroll.updateLayout(length, scroll.viewportHeight, () => this.refresh());
    scroll.scrollTo(top + length - before);
    this.refresh();
  }

  private drawTranscript(width: number): string[] {
    const lines = this.content.transcript(width);
    const isAtRest = this.scroll?.isFollowingEnd && !this.tui.hasOverlay();
    if (isAtRest && lines.length > MOST_LINES) this.transcript.start = undefined;
    return lines;
  }

  private drawDock(width: number): string[] {
    if (this.state === "closing") return [];
    const middle = (height: number): string[] => {
      this.editor.setAutocompleteMaxVisible(Math.min(MOST_COMPLETIONS, height - AROUND_COMPLETIONS));
      return orFault(() => this.modals.at(-1)?.draw(width, height) ?? this.editor.render(width));
    };
    return fitted(this.content.dock(width, middle, this.isAsking), width);
  }
}

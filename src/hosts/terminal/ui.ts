// The state of the terminal that is its own, and how that and the session's view become lines.
import type { Connection } from "../../protocol/connection.ts";
import type { Notice } from "../../protocol/entries.ts";
import type { NumberedEvent } from "../../protocol/events.ts";
import type { ImageBlock } from "../../protocol/messages.ts";
import { messageOf } from "../../protocol/outcome.ts";
import type { Settings } from "../../protocol/settings.ts";
import type { Subagent } from "../../protocol/subagents.ts";
import type { View } from "../../protocol/view.ts";
import { terminalText } from "../../view/terminal-text.ts";
import { isAtWork } from "../../view/subagents.ts";
import { drawFooter, drawPhase, drawQueue, drawWidgets, drawWork, subagentLine } from "./dock.ts";
import type { Look } from "./items.ts";
import { bindKeys, hints } from "./keys.ts";
import { bold, muted, paint, painter, type Role, setPalette } from "./paint.ts";
import { ProseMaker } from "./prose.ts";
import { Screen } from "./screen.ts";
import type { Preferences, Surroundings } from "./surroundings.ts";
import { apart, orFault, wrap } from "./text.ts";
import { t } from "./words.ts";

const FLASH_MS = 2500;
const MOST_ALERTS = 50;
/** These come in floods, and a local model needs the processor more than the screen needs each of them. */
const STREAMED = new Set(["message_update", "tool_execution_update", "bash_execution_update", "subagent_event"]);
const STREAM_FRAME_MS = 50;
/** Below this, a question has the whole screen, and tasks are only counted. */
const LOW_SCREEN_ROWS = 20;

export class Ui {
  readonly connection: Connection;
  readonly surroundings: Surroundings;
  readonly screen: Screen;
  readonly view: View;
  readonly prose = new ProseMaker(() => this.restyle());
  readonly ended: Promise<void>;
  quit!: () => void;
  onKey: (data: string) => void = () => {};
  settings: Settings;
  /** The subagent whose transcript is shown in place of the session's. */
  watched?: Subagent;
  /** Pasted pictures, by the mark that stands for each in the editor. */
  readonly pictures = new Map<string, ImageBlock>();
  private folds: Pick<Look, "isUnfolded" | "showsThinking">;
  private look?: Look;
  private drawn?: string[];
  private paced?: NodeJS.Timeout;
  private flashed?: { text: string; timer: NodeJS.Timeout };

  constructor(connection: Connection, surroundings: Surroundings, { settings, keys }: Preferences) {
    this.connection = connection;
    this.surroundings = surroundings;
    this.settings = settings;
    this.view = connection.snapshot();
    this.ended = new Promise((resolve) => (this.quit = resolve));
    this.folds = { isUnfolded: false, showsThinking: settings.hideThinkingBlock === false };
    bindKeys(keys);
    // Node 20 hears nothing of the mouse from the Windows console, so there only the terminal's own scrollback has a wheel.
    this.screen = new Screen(settings.tuiMode ?? (process.platform === "win32" ? "regular" : "fullscreen"), {
      transcript: (width) => this.drawTranscript(width),
      dock: (width, middle, isAsking) => this.drawDock(width, middle, isAsking),
      onKey: (data) => this.onKey(data),
      copy: (text) => this.copy(text).then(() => true),
    });
  }

  get shown(): View {
    return this.watched?.view ?? this.view;
  }

  /** The transcript has changed. */
  redraw(): void {
    this.drawn = undefined;
    this.screen.refresh();
  }

  /** Each of its rows has to be drawn again. */
  restyle(): void {
    this.look = undefined;
    this.redraw();
  }

  toggle(fold: keyof Ui["folds"]): void {
    this.folds[fold] = !this.folds[fold];
    this.restyle();
  }

  /** Stays in the transcript, but not in the log. */
  tell(level: Notice["level"], text: string): void {
    const { shown } = this;
    shown.alerts = [...shown.alerts.slice(-MOST_ALERTS), { level, text, seq: -1, position: shown.items.length }];
    this.redraw();
  }

  /** Shows for a moment. */
  flash(text: string): void {
    clearTimeout(this.flashed?.timer);
    const timer = setTimeout(() => {
      this.flashed = undefined;
      this.screen.refresh();
    }, FLASH_MS);
    this.flashed = { text, timer };
    this.screen.refresh();
  }

  /** What the user asks for may be refused, and that never ends the session. */
  attempt(work: () => unknown): void {
    void (async () => await work())().catch((error: unknown) => this.tell("error", messageOf(error)));
  }

  /** Ahead of whatever is being typed. */
  giveBack(...texts: (string | undefined)[]): void {
    const { editor } = this.screen;
    if (texts.some(Boolean)) this.setDraft([...texts, editor.getExpandedText()].filter(Boolean).join("\n\n"));
  }

  setDraft(text: string): void {
    this.screen.editor.setText(terminalText(text));
    this.screen.refresh();
  }

  async copy(text: string): Promise<void> {
    const isCopied = await (await this.surroundings.machine()).copy(text);
    if (!isCopied) this.screen.tui.terminal.write(`\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`);
  }

  async useTheme(name = this.view.look?.theme ?? this.settings.theme ?? "system"): Promise<void> {
    setPalette(name === "system" ? {} : await (await import("./themes.ts")).paletteOf(this, name));
    this.restyle();
  }

  async readPreferences(): Promise<void> {
    const { settings, keys, problems } = await this.surroundings.preferences();
    this.settings = settings;
    bindKeys(keys);
    for (const problem of problems) this.tell("warning", problem);
    await this.useTheme();
  }

  watch(subagent: Subagent | undefined): void {
    this.watched = subagent;
    this.screen.scrollToEnd();
    this.redraw();
  }

  /** The view includes the event already. */
  follow(event: NumberedEvent): void {
    const latest = this.view.subagents.find(({ id }) => id === this.watched?.id);
    if (latest?.view) this.watched = latest;
    if (event.type === "session_changed") this.watch(undefined);
    if (!STREAMED.has(event.type)) return this.redraw();
    if (this.paced) return;
    this.paced = setTimeout(() => {
      this.paced = undefined;
      this.redraw();
    }, STREAM_FRAME_MS);
  }

  private drawTranscript(width: number): string[] {
    const { transcript } = this.screen;
    const thinkingLabel = this.view.look?.hiddenThinkingLabel ?? undefined;
    if (this.look?.width !== width || this.look.thinkingLabel !== thinkingLabel) {
      this.look = { ...this.folds, width, thinkingLabel, prose: () => this.prose.make() };
      this.drawn = undefined;
    }
    if (!transcript.isStartDrawn) this.drawn = undefined;
    return (this.drawn ??= transcript.draw(this.shown, this.look, this.watched ? [] : this.drawHeader(width)));
  }

  private drawHeader(width: number): string[] {
    const keys = hints(["app.interrupt", t("stop")], ["app.tools.expand", t("unfold")], ["app.exit", t("quit")]);
    const name = `${paint("accent", "▲")} ${bold("Cairn")} ${muted(this.surroundings.version)}`;
    return ["", ` ${name}`, ...wrap(muted(`${t("/ commands · @ files · ! shell")} · ${keys}`), width)];
  }

  private drawWatched(subagent: Subagent, width: number, now: number): string[] {
    const back = hints(["app.interrupt", t("back")]);
    const work = hints(["tui.input.submit", t("steer")], ["app.agents.stop", t("stop")]);
    return [
      apart(
        ` ${subagentLine(subagent, now)}`,
        paint("accent", isAtWork(subagent) ? `${work} · ${back}` : back),
        width - 1,
      ),
      ...(this.view.phase.kind === "waiting" ? drawPhase(this.view, now, "") : []),
      ...drawQueue(this.shown, width, "", t(isAtWork(subagent) ? "Next step" : "Not delivered")),
    ];
  }

  private drawDock(width: number, middle: (height: number) => string[], isAsking: boolean): string[] {
    const { view, watched, shown, screen } = this;
    const level = shown.thinkingLevel;
    const thinking = `thinking${level[0]!.toUpperCase()}${level.slice(1)}` as Role;
    screen.editor.borderColor = painter(screen.editor.getLines()[0]!.startsWith("!") ? "bashMode" : thinking);
    const now = Date.now();
    const { rows } = screen.tui.terminal;
    const isLow = rows < LOW_SCREEN_ROWS;
    if (isLow && isAsking) return middle(rows);
    const flash = this.flashed ? apart("", paint("accent", this.flashed.text), width - 1) : "";
    const below = [
      ...(isAsking ? [] : orFault(() => drawWidgets(view, "belowEditor"))),
      ...orFault(() => drawFooter(view, shown, width, this.surroundings.userHome)),
    ];
    const rest = [...middle(rows - below.length - 1), ...below];
    const above = isAsking
      ? []
      : orFault(() => (watched ? this.drawWatched(watched, width, now) : drawWork(view, width, now, isLow)));
    // The work in hand gives way, from its top, before the editor or the transcript's last line does.
    return [flash, ...above.slice(Math.max(0, above.length + rest.length + 2 - rows)), ...rest];
  }
}

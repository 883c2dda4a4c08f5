import type { DialogAnswer } from "../../protocol/dialogs.ts";
import type { NumberedEvent } from "../../protocol/events.ts";
import { reduce } from "../../view/reduce.ts";
import { isAtWork } from "../../view/subagents.ts";
import { isBusy, SPINNER } from "./dock.ts";
import type { Input } from "./input.ts";
import { line } from "./text.ts";
import type { Ui } from "./ui.ts";

/** A question waits for this long a pause in typing, so that it takes no key that was meant for the editor. */
const PAUSE_MS = 700;
const FASTEST_TICK_MS = 30;

/** Keeps what stands outside the view in step with it: the open question, the clock and the window's title. */
export class Attendant {
  private readonly ui: Ui;
  private readonly input: Input;
  private asked?: { id: string; withdrawn: AbortController };
  private clock?: NodeJS.Timeout;
  private title?: string;

  constructor(ui: Ui, input: Input) {
    this.ui = ui;
    this.input = input;
  }

  hear(event: NumberedEvent): void {
    const { ui } = this;
    reduce(ui.view, event);
    ui.follow(event);
    if (event.type === "agent_start") void ui.prose.load();
    // That is also how a reload ends.
    if (event.type === "session_changed") ui.attempt(() => ui.readPreferences());
    if (event.type === "extension_ui_closed" && event.id === this.asked?.id) this.asked.withdrawn.abort();
    if (event.type === "extension_ui_request") {
      if (event.method === "set_editor_text") ui.attempt(() => ui.setDraft(event.text));
      if (event.method === "setLook" && "theme" in event.look) ui.attempt(() => ui.useTheme());
      if (event.method === "quit") ui.quit();
    }
    this.attend();
  }

  attend(): void {
    const { view, screen } = this.ui;
    const isTyping = screen.editor.getText() !== "" && Date.now() - this.input.lastKeyAt < PAUSE_MS;
    if (view.dialogs[0] && !this.asked && !screen.isAsking && !isTyping) this.ui.attempt(() => this.ask());

    const isWaiting = view.phase.kind === "waiting";
    const isWorking = isBusy(view) || view.subagents.some(isAtWork);
    const name = view.session.name ?? view.session.cwd.split(/[\\/]/).at(-1)!;
    const title = line(view.title ?? `${isWaiting ? "! " : isWorking ? "○ " : ""}Cairn · ${name}`);
    if (title !== this.title) screen.tui.terminal.setTitle((this.title = title));

    if (!isWorking || this.clock) return;
    const tick = (): void => {
      this.clock = undefined;
      screen.refresh();
      this.attend();
    };
    this.clock = setTimeout(
      tick,
      Math.max(FASTEST_TICK_MS, view.look?.workingIndicator?.intervalMs ?? SPINNER.intervalMs),
    );
  }

  stop(): void {
    clearTimeout(this.clock);
  }

  private async ask(): Promise<void> {
    const { view, screen, connection } = this.ui;
    const dialog = view.dialogs[0]!;
    const { id, withdrawn } = (this.asked = { id: dialog.id, withdrawn: new AbortController() });
    // The user may have walked away.
    if (dialog.toolCallId) screen.tui.terminal.write("\x07");
    let answer: DialogAnswer = {};
    try {
      answer = await (await import("./dialogs.ts")).askDialog(this.ui, dialog, withdrawn.signal);
    } finally {
      if (!withdrawn.signal.aborted) await connection.send({ type: "extension_ui_response", id, ...answer });
      this.asked = undefined;
      this.attend();
    }
  }
}

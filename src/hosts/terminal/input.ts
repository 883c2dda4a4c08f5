// What the keys do while the editor has them, and what becomes of a line that is sent.
import type { Lane } from "../../protocol/entries.ts";
import { terminalText } from "../../view/terminal-text.ts";
import { type ShellCommand, shellCommandIn } from "../../view/typed.ts";
import { isAtWork } from "../../view/subagents.ts";
import { isBusy } from "./dock.ts";
import { type Action, ACTIONS, isKey, keyOf } from "./keys.ts";
import type { Ui } from "./ui.ts";
import { t } from "./words.ts";

const TWICE_MS = { quit: 1500, tree: 500, back: 2000 };

const commands = (): Promise<typeof import("./commands.ts")> => import("./commands.ts");
const completion = (): Promise<typeof import("./completion.ts")> => import("./completion.ts");

export class Input {
  lastKeyAt = 0;
  private readonly ui: Ui;
  private previous?: Action;
  /** What was sent since the launch. Nothing once the history of earlier sessions has been put before it. */
  private sent: string[] | undefined = [];
  /** Keys wait here, in order, while the history is read. */
  private held?: string[];

  constructor(ui: Ui) {
    this.ui = ui;
    const { editor } = ui.screen;
    editor.onSend = (text) => this.submit(text, "steer");
    let loaded: Awaited<ReturnType<typeof completion>> | undefined;
    editor.setAutocompleteProvider({
      getSuggestions: async (lines, row, column, { force = false }) =>
        (loaded ??= await completion()).suggest(ui, lines[row]!.slice(0, column), row === 0, force),
      applyCompletion: (...completed) => loaded!.complete(...completed),
    });
  }

  handle(data: string): void {
    if (this.held) return void this.held.push(data);
    const { editor } = this.ui.screen;
    const isBack = isKey(data, "tui.editor.historyPrevious");
    if (this.sent && (isBack || isKey(data, "tui.editor.cursorUp"))) return this.ui.attempt(() => this.recall(data));
    const isEditors =
      isBack ||
      isKey(data, "tui.editor.historyNext") ||
      (editor.isShowingAutocomplete() && isKey(data, "app.interrupt"));
    const action = isEditors ? undefined : (Object.keys(ACTIONS) as Action[]).find((name) => isKey(data, name));
    const sinceSame = action && action === this.previous ? Date.now() - this.lastKeyAt : Infinity;
    [this.previous, this.lastKeyAt] = [action, Date.now()];
    if (action !== "app.interrupt") this.ui.screen.leftAt = 0;
    if (this.ui.watched && isKey(data, "app.agents.stop")) this.ui.attempt(() => this.stopWatched());
    else if (!action || (action === "app.exit" && editor.getText() !== "")) editor.handleInput(data);
    else this.ui.attempt(() => this.act(action, sinceSame));
  }

  private async recall(data: string): Promise<void> {
    const [sent, held] = [this.sent!, (this.held = [data])];
    this.sent = undefined;
    try {
      for (const text of [...(await this.ui.surroundings.machine()).history(), ...sent])
        this.ui.screen.editor.addToHistory(terminalText(text));
    } finally {
      this.held = undefined;
      for (const key of held) this.handle(key);
      this.ui.screen.refresh();
    }
  }

  private async act(action: Action, sinceSame: number): Promise<unknown> {
    const { ui } = this;
    const { screen } = ui;
    switch (action) {
      case "app.interrupt":
        return this.interrupt(sinceSame < TWICE_MS.tree);
      case "app.clear":
        if (sinceSame < TWICE_MS.quit) return ui.quit();
        this.remember(screen.editor.getExpandedText());
        ui.setDraft("");
        return ui.flash(t("{key} again to quit", { key: keyOf("app.clear") }));
      case "app.exit":
        return ui.quit();
      case "app.suspend":
        return process.platform === "win32" ? ui.flash(t("Windows can't suspend a program.")) : screen.suspend();
      case "app.message.followUp": {
        const text = screen.editor.getExpandedText().trim();
        ui.setDraft("");
        return this.submit(text, "followUp");
      }
      case "app.message.dequeue":
        return this.takeBack();
      case "app.tools.expand":
        return ui.toggle("isUnfolded");
      case "app.thinking.toggle":
        return ui.toggle("showsThinking");
      default:
        return (await commands()).BY_KEY[action](ui);
    }
  }

  private async interrupt(isTwice: boolean): Promise<unknown> {
    const { ui } = this;
    const { connection, screen } = ui;
    const { doubleEscapeAction = "tree" } = ui.settings;
    if (isTwice && !isBusy(ui.view) && screen.editor.getText() === "" && doubleEscapeAction !== "none")
      return (await commands()).runCommand(ui, `/${doubleEscapeAction}`);
    // An Escape that did something is not the first of two.
    const isWorking = screen.transcript.bash || isBusy(ui.view);
    if (ui.watched || isWorking) this.previous = undefined;
    const isGoingBack = Date.now() - screen.leftAt < TWICE_MS.back;
    screen.leftAt = ui.watched ? Date.now() : 0;
    if (ui.watched) return ui.watch(undefined);
    // One Escape too many on the way out of a view must not cost the run.
    if (isWorking && isGoingBack) return ui.flash(t("{key} again to stop the work", { key: keyOf("app.interrupt") }));
    if (screen.transcript.bash) return connection.send({ type: "abort_bash" });
    if (isBusy(ui.view)) await Promise.all([this.takeBack(), connection.send({ type: "abort" })]);
  }

  private async takeBack(): Promise<void> {
    const { steering, followUp } = await this.ui.connection.send({ type: "clear_queue" });
    this.ui.giveBack(...steering, ...followUp);
  }

  private async stopWatched(): Promise<void> {
    const { watched, connection } = this.ui;
    if (isAtWork(watched!)) await connection.send({ type: "stop_subagent", subagentId: watched!.id });
  }

  private remember(text: string): void {
    this.ui.screen.editor.addToHistory(text);
    this.sent?.push(text);
  }

  /** What is refused goes back to the editor. */
  private submit(text: string, lane: Lane): void {
    if (text === "") return;
    const { ui } = this;
    this.remember(text);
    ui.screen.scrollToEnd();
    ui.attempt(async () => {
      if (text.startsWith("/") && (await (await commands()).runCommand(ui, text))) return;
      try {
        const bash = shellCommandIn(text);
        await (bash ? this.runShell(bash) : this.send(text, lane));
      } catch (error) {
        ui.giveBack(text);
        throw error;
      }
    });
  }

  private async send(message: string, lane: Lane): Promise<void> {
    const { connection, watched, pictures } = this.ui;
    const images = [...pictures].flatMap(([mark, image]) => (message.includes(mark) ? image : []));
    if (watched) await connection.send({ type: "steer_subagent", subagentId: watched.id, message });
    else await connection.send({ type: "prompt", message, images, streamingBehavior: lane });
  }

  private async runShell(bash: ShellCommand): Promise<void> {
    const { ui } = this;
    const { transcript } = ui.screen;
    if (transcript.bash) throw new Error(t("A command of yours is still running."));
    transcript.bash = bash;
    ui.watch(undefined);
    await ui.connection.send({ type: "bash", ...bash }).finally(() => {
      transcript.bash = undefined;
      ui.redraw();
    });
  }
}

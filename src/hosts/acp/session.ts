import {
  type AgentContext,
  type ContentBlock,
  type LoadSessionResponse,
  type PromptResponse,
  RequestError,
  type SessionUpdate,
  type SetSessionConfigOptionResponse,
} from "@agentclientprotocol/sdk";
import type { Disposition, SlashCommandInfo } from "../../protocol/commands.ts";
import type { Connection } from "../../protocol/connection.ts";
import type { DialogAnswer } from "../../protocol/dialogs.ts";
import type { NumberedEvent } from "../../protocol/events.ts";
import type { Model } from "../../protocol/models.ts";
import { exitCodeOf, messageOf, type Outcome } from "../../protocol/outcome.ts";
import type { OpenDialog, View } from "../../protocol/view.ts";
import { outcomeOf } from "../../view/events.ts";
import { reduce } from "../../view/reduce.ts";
import { commandFor, configOptionsOf, modesOf } from "./choices.ts";
import { availableCommands, OWN_COMMANDS } from "./commands.ts";
import { literal } from "./markdown.ts";
import { Narrator } from "./narrator.ts";
import { promptOf } from "./prompt.ts";
import { ask } from "./questions.ts";

export interface OpenSession extends Connection {
  close(): Promise<void>;
}

export interface Editor {
  client: AgentContext;
  hasForms: boolean;
}

const INTERNAL_ERROR = -32603;
const CHANGES_CHOICES = new Set(["permissions_changed", "model_changed", "thinking_level_changed", "session_changed"]);

/**
 * `end_turn` means success, so only what would exit with 0 gets it. Of the other reasons, `refusal` makes an editor
 * drop the turn, and `max_turn_requests` is the nearest to "Cairn stopped trying".
 */
function responseTo(outcome: Outcome): PromptResponse {
  if (outcome.status === "failed") throw new RequestError(INTERNAL_ERROR, outcome.reason, { cairn: outcome });
  const ended = exitCodeOf(outcome) === 0 ? "end_turn" : "max_turn_requests";
  return { stopReason: outcome.status === "interrupted" ? "cancelled" : ended, _meta: { cairn: outcome } };
}

/** One of the editor's threads. */
export class Session {
  readonly id: string;
  readonly view: View;
  private readonly connection: OpenSession;
  private readonly editor: Editor;
  private readonly narrator: Narrator;
  /** Open dialogs that have been put to the editor. */
  private readonly asked = new Map<string, AbortController>();
  private awaitingOutcome: ((outcome: Outcome) => void)[] = [];
  private models: Model[] = [];
  private commands: SlashCommandInfo[] = [];
  private cancellations = 0;
  /** Until the editor knows the session, what is said of it would be dropped. */
  private isAnnounced = false;
  private written: Promise<void> | undefined;

  constructor(connection: OpenSession, editor: Editor) {
    this.connection = connection;
    this.editor = editor;
    this.view = connection.snapshot();
    this.id = this.view.session.id;
    this.narrator = new Narrator(this.view, this.tell);
    this.narrator.skipHistory();
    connection.subscribe((event) => this.hear(event));
  }

  get choices(): LoadSessionResponse & SetSessionConfigOptionResponse {
    return { modes: modesOf(this.view), configOptions: configOptionsOf(this.view, this.models) };
  }

  /** Resolves when the extensions are set up, or as soon as that waits for an answer which only an announced session can get. */
  async start(): Promise<void> {
    let unsubscribe = (): void => {};
    const isAsking = new Promise<void>((resolve) => {
      const look = (): void => (this.view.dialogs.length > 0 ? resolve() : undefined);
      unsubscribe = this.connection.subscribe(look);
      look();
    });
    await Promise.race([this.learnChoices(), isAsking]).finally(unsubscribe);
  }

  replay(): void {
    this.narrator.replay();
  }

  announce(): void {
    this.isAnnounced = true;
    this.catchUp();
    this.learnChoices().catch((error: unknown) => this.narrator.remark(literal(messageOf(error))));
  }

  async choose(id: string, value: unknown): Promise<void> {
    await this.connection.send(commandFor(id, value, this.models));
  }

  async prompt(blocks: ContentBlock[]): Promise<PromptResponse> {
    const { cancellations } = this;
    if (!this.isAnnounced) this.announce();
    try {
      const outcome = await this.carryOut(blocks, () => this.cancellations > cancellations);
      if (this.cancellations === cancellations) return outcome ? responseTo(outcome) : { stopReason: "end_turn" };
    } catch (error) {
      if (this.cancellations === cancellations) throw error;
    }
    return { stopReason: "cancelled" };
  }

  async cancel(): Promise<void> {
    const { connection } = this;
    this.cancellations++;
    const stopped = Promise.allSettled([connection.send({ type: "clear_queue" }), connection.send({ type: "abort" })]);
    // A question asked during set-up holds up every command.
    if (this.view.run.kind !== "working") for (const { id } of this.view.dialogs) this.answer(id, {});
    await stopped;
  }

  close(): Promise<void> {
    this.cancellations++;
    return this.connection.close();
  }

  private readonly tell = (update: SessionUpdate): void => {
    // An editor that has gone ends the process by closing stdin.
    this.written = this.editor.client.notify("session/update", { sessionId: this.id, update }).catch(() => {});
  };

  /** Gives the outcome of the run that the prompt started or joined, if there is one. */
  private async carryOut(blocks: ContentBlock[], isCancelled: () => boolean): Promise<Outcome | undefined> {
    const { connection } = this;
    const prompt = promptOf(blocks, this.view.session.cwd);
    const [, name = "", args = ""] = /^\/(\S+)\s*(.*)/s.exec(prompt.message.trimEnd()) ?? [];
    const own = this.commands.some((command) => command.name === name) ? undefined : OWN_COMMANDS.get(name);
    // A timer may have started a run that the editor didn't ask for.
    const answer = await connection.send(own?.command(args) ?? { ...prompt, streamingBehavior: "steer" });
    const settled = new Promise<Outcome>((resolve) => this.awaitingOutcome.push(resolve));
    if (own?.said) this.narrator.remark(literal(own.said(args)));
    const { disposition = "handled" } = (answer ?? {}) as { disposition?: Disposition };
    if (disposition === "handled") {
      // The command may have been one that reloads extensions, or one that starts a run.
      await this.learnChoices();
      if (!(await connection.send({ type: "get_state" })).isStreaming) return undefined;
    }
    if (isCancelled()) await connection.send({ type: "abort" });
    return settled;
  }

  private async learnChoices(): Promise<void> {
    const { connection } = this;
    [{ models: this.models }, { commands: this.commands }] = await Promise.all([
      connection.send({ type: "get_available_models" }),
      connection.send({ type: "get_commands" }),
    ]);
    if (!this.isAnnounced) return;
    this.narrator.replace({
      sessionUpdate: "available_commands_update",
      availableCommands: availableCommands(this.commands),
    });
    this.tellChoices();
  }

  private tellChoices(): void {
    const { modes, configOptions } = this.choices;
    if (modes) this.narrator.replace({ sessionUpdate: "current_mode_update", currentModeId: modes.currentModeId });
    this.narrator.replace({ sessionUpdate: "config_option_update", configOptions });
  }

  /** The promise holds the run back while the editor is behind. */
  private hear(event: NumberedEvent): Promise<void> | undefined {
    if (event.seq <= this.view.seq) return undefined;
    reduce(this.view, event);
    if (event.type === "session_changed") this.narrator.skipHistory();
    if (!this.isAnnounced) return undefined;
    if (event.type === "message_update") this.narrator.stream(event.assistantMessageEvent);
    else this.catchUp();
    if (CHANGES_CHOICES.has(event.type)) this.tellChoices();
    if (event.type === "agent_settled") for (const resolve of this.awaitingOutcome.splice(0)) resolve(outcomeOf(event));
    const { written } = this;
    this.written = undefined;
    return written;
  }

  private catchUp(): void {
    const { dialogs } = this.view;
    for (const [id, withdrawal] of this.asked) {
      if (dialogs.some((dialog) => dialog.id === id)) continue;
      this.asked.delete(id);
      withdrawal.abort();
    }
    this.narrator.catchUp();
    for (const dialog of dialogs) if (!this.asked.has(dialog.id)) void this.put(dialog);
  }

  /** A question that can't be put is dismissed, so nothing waits for it. */
  private async put(dialog: OpenDialog): Promise<void> {
    const withdrawal = new AbortController();
    this.asked.set(dialog.id, withdrawal);
    const { id: sessionId, view, tell, cancellations } = this;
    const cancelTurn = (): void => {
      // A turn that is cancelled already may have a next one waiting, which must not be hit.
      if (view.run.kind === "working" && this.cancellations === cancellations) void this.cancel();
    };
    const asker = { ...this.editor, sessionId, view, tell, withdrawn: withdrawal.signal, cancelTurn };
    const answer = await ask(asker, dialog).catch((error: unknown) => {
      const said = `"${dialog.title.split("\n")[0]}" went unanswered: ${messageOf(error)}`;
      if (!withdrawal.signal.aborted) this.narrator.remark(literal(said));
      return {};
    });
    this.answer(dialog.id, answer);
  }

  private answer(id: string, answer: DialogAnswer): void {
    void this.connection.send({ type: "extension_ui_response", id, ...answer });
  }
}

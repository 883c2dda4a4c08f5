import type { AnswerTo, CommandOf, Disposition } from "../protocol/commands.ts";
import type { Connection } from "../protocol/connection.ts";
import { type DialogAnswer, isDialog } from "../protocol/dialogs.ts";
import type { EventOf, NumberedEvent } from "../protocol/events.ts";
import type { Message } from "../protocol/messages.ts";
import type { Outcome } from "../protocol/outcome.ts";
import { QUERIES } from "./commands/queries.ts";
import type { Options } from "./options.ts";
import { launchOf, Workspace } from "./workspace.ts";

export interface SessionOptions extends Options {
  /** Answers dialogs. Without it there is nobody to ask, and each is dismissed. */
  onDialog?(this: void, dialog: EventOf<"extension_ui_request">): DialogAnswer | Promise<DialogAnswer>;
}

export interface AgentSession extends Pick<Connection, "send" | "snapshot"> {
  readonly messages: Message[];
  /** Resolves when the run has settled. With nothing, if an extension handled the text and no run began. */
  prompt(message: string, more?: Omit<CommandOf<"prompt">, "type" | "message" | "id">): Promise<Outcome | undefined>;
  steer(message: string): Promise<Disposition>;
  followUp(message: string): Promise<Disposition>;
  compact(customInstructions?: string): Promise<AnswerTo<"compact">>;
  /** Resolves when the run has stopped. */
  abort(): Promise<void>;
  /** An asynchronous listener gets its events one at a time, in order. The run doesn't wait for it. */
  subscribe(listener: (event: NumberedEvent) => unknown): () => void;
  /** Resolves when no run is under way and every listener has dealt with every event. Rejects if one has thrown. */
  waitForIdle(): Promise<void>;
  getLastAssistantText(): string | undefined;
  /** Stops the run and its processes, and lets go of the session's file. */
  dispose(): Promise<void>;
}

export async function createAgentSession({ onDialog, ...options }: SessionOptions = {}): Promise<{
  session: AgentSession;
}> {
  const workspace = await Workspace.open(
    launchOf({ askTrust: true, ...options }, { mode: "sdk", interactive: onDialog !== undefined }),
  );
  const backlogs = new Set<Promise<unknown>>();
  const errors: unknown[] = [];

  function track(work: Promise<unknown>): Promise<unknown> {
    const tracked: Promise<unknown> = work
      .catch((error: unknown) => errors.push(error))
      .finally(() => backlogs.delete(tracked));
    backlogs.add(tracked);
    return tracked;
  }

  async function answer(dialog: EventOf<"extension_ui_request">): Promise<void> {
    let given: DialogAnswer = {};
    try {
      given = (await onDialog?.(dialog)) ?? {};
    } catch (error) {
      errors.push(error);
    }
    workspace.dialogs.answer(dialog.id, given);
  }

  workspace.subscribe((event) => {
    if (event.type === "extension_ui_request" && isDialog(event)) void answer(event);
  });
  await workspace.ready.catch(async (error: unknown) => {
    await workspace.close();
    throw error;
  });

  const session: AgentSession = {
    send: workspace.send,
    snapshot: (reach) => workspace.snapshot(reach),
    get messages() {
      return QUERIES.get_messages(workspace).messages;
    },
    async prompt(message, more) {
      const { disposition } = await workspace.send({ type: "prompt", message, ...more });
      return disposition === "handled" ? undefined : workspace.agent.latestOutcome;
    },
    steer: async (message) => (await workspace.send({ type: "steer", message })).disposition,
    followUp: async (message) => (await workspace.send({ type: "follow_up", message })).disposition,
    compact: (customInstructions) => workspace.send({ type: "compact", customInstructions }),
    abort: () => workspace.send({ type: "abort" }),
    subscribe(listener) {
      let backlog: Promise<unknown> = Promise.resolve();
      return workspace.subscribe((event) => void (backlog = track(backlog.then(() => listener(event)))));
    },
    async waitForIdle() {
      // A listener may start another run, and a prompt that was just given has yet to be accepted.
      do {
        await Promise.all(backlogs);
        await new Promise((resolve) => setImmediate(resolve));
        await workspace.nextTurn;
        await workspace.agent.waitForIdle();
      } while (backlogs.size > 0);
      if (errors.length > 0) throw errors.splice(0)[0];
    },
    getLastAssistantText: () => QUERIES.get_last_assistant_text(workspace).text ?? undefined,
    dispose: () => workspace.close(),
  };
  return { session };
}

import type { Connection } from "../protocol/connection.ts";
import type { Dialog, DialogAnswer, Display } from "../protocol/dialogs.ts";
import type { Entry, Notice } from "../protocol/entries.ts";
import type { AgentEvent, ContextUsage, EventOf } from "../protocol/events.ts";
import type { Arguments, AssistantMessage, CallOutcome } from "../protocol/messages.ts";
import type { Model } from "../protocol/models.ts";
import type { Panel } from "../protocol/panels.ts";
import type { Permissions } from "../protocol/permissions.ts";
import type { Settings } from "../protocol/settings.ts";
import type { Coordination, SessionControls } from "./controls.ts";
import type { Environment } from "./environment.ts";
import type { Call, Completion, Hooks, Passage } from "./hooks.ts";
import type { Provider } from "./provider.ts";
import type { Resources } from "./resources.ts";
import type { Room } from "./room.ts";
import type { Subagents } from "./subagents.ts";
import type { Action, Tool, ToolResult, ToolServer } from "./tool.ts";

export type Mode = "print" | "json" | "rpc" | "sdk" | "tui" | "acp";

/** Whether the process ends with its last run, and has nobody to ask. */
export const isOneShot = (mode: Mode): boolean => mode === "print" || mode === "json";

export interface Session extends SessionControls {
  readonly id: string;
  /** Absent for a session that is kept only in memory. */
  readonly file: string | undefined;
  readonly model: Model | undefined;
  readonly isIdle: boolean;
  /** The active branch, from its root, compacted entries included. It may read the file, and keeps a long session in memory. */
  entries(): readonly Entry[];
  /**
   * The same without the steps that were compacted long ago, and always cheap. It has the model's present context and the
   * one before, and from earlier the user messages, changes of model, and records. An entry's index changes at a compaction.
   */
  outline(): readonly Entry[];
  /** What the user typed on this branch, oldest first, and nothing of any other origin. */
  userWords(): string[];
  /** `trigger` is the size at which the context is compacted. */
  contextUsage(): (ContextUsage & { trigger: number }) | undefined;
  /** Whether the model is given this tool. A note must not name one that it lacks. */
  offers(tool: string): boolean;
  /** Logs state of the extension's own. The model never sees it. */
  record(customType: string, data: unknown): void;

  /** Reads settings, extensions and resources again, once no run is under way. Every extension is then set up anew. */
  reload(): void;
  /** Settles the run after the current step, or `atOnce` by aborting it. Calls that have not started are skipped. */
  stop(completion: Completion, options?: { atOnce?: boolean }): void;
  /** Takes a call down the same path as the model's, but keeps it out of the conversation. `tool` need not be registered. */
  runTool(
    call: Call,
    options: { by: Action["by"]; signal: AbortSignal; tool?: Tool },
  ): Promise<{ outcome: CallOutcome; result: ToolResult }>;
  /** Puts to the `authorize` hooks what a running tool has come upon, such as a redirect. Resolves with the reason of a denial. */
  authorize(
    step: Pick<Action, "callId" | "tool" | "args" | "effects">,
    signal: AbortSignal,
  ): Promise<string | undefined>;
  /** Loaded when first asked for. */
  subagents(): Promise<Subagents>;
  /** The whole window of a model that `ask` could be given. */
  windowOf(model: string): Promise<Room>;
  /** One request that shares nothing with the conversation. A failure is a message with `stopReason: "error"`. */
  ask(request: {
    model: string;
    system: string;
    prompt: string;
    maxTokens: number;
    signal: AbortSignal;
  }): Promise<AssistantMessage>;
}

export interface Ui {
  /** Whether anybody is there to answer. */
  readonly interactive: boolean;
  ask(dialog: Dialog, options?: { signal?: AbortSignal; toolCallId?: string }): Promise<DialogAnswer>;
  show(display: Display): void;
  showPermissions(permissions: Permissions): void;
  /** Tells the user, and keeps it in the log. */
  notice(level: Notice["level"], text: string): void;
  /** Without `panel`, withdraws the key. */
  publish(key: string, panel?: Panel): void;
}

/** Typed by the user as `/name args`. */
export interface SlashCommand {
  name: string;
  description?: string;
  run(args: string): void | Promise<void>;
}

/** Sent by a client as `{"type": …}`. What `run` returns is the response's `data`. */
export interface ClientCommand<Fields = Arguments> {
  type: string;
  /** A JSON Schema. */
  fields: object;
  run(fields: Fields): unknown;
}

/** All that an extension can reach. The built-in features get nothing more. */
export interface Cairn extends Coordination, Resources {
  readonly mode: Mode;
  readonly settings: Settings;
  readonly env: Environment;
  readonly session: Session;
  readonly ui: Ui;
  /** Replaces any tool of the same name. */
  addTool<Args>(tool: Tool<Args>): void;
  /** Replaces any server of the same name. Returns a function that withdraws it. */
  addToolServer(server: ToolServer): () => void;
  toolServers(): ToolServer[];
  addSlashCommand(command: SlashCommand): void;
  addClientCommand<Fields>(command: ClientCommand<Fields>): void;
  hook<Name extends keyof Hooks>(name: Name, handler: Hooks[Name]): void;
  /** Observers change nothing, and the run doesn't wait for them. */
  on<Type extends AgentEvent["type"]>(type: Type, observer: (event: EventOf<Type>) => void | Promise<void>): void;
  /** Runs when the session is closed or replaced. */
  onClose(cleanUp: (passage: Passage) => void | Promise<void>): void;
}

/** The values that the command line gave to the flags of extensions. */
export type ExtensionFlags = Readonly<Record<string, string | boolean>>;

export interface TrustQuestion {
  /** The project. */
  cwd: string;
  mode: Mode;
  ui: Pick<Ui, "interactive" | "ask" | "show">;
}

/** Set up once for each session. */
export interface Extension {
  name: string;
  setup(cairn: Cairn, flags?: ExtensionFlags): void | Promise<void>;
  /** Its own flags. Asked only when the command line has one that Cairn doesn't know. */
  flags?(this: void, cwd: string): Promise<Record<string, "boolean" | "string">>;
  /** Asked before the user is, about a project that is not yet trusted. Unless remembered, it holds for one session. */
  trust?(this: void, question: TrustQuestion): Promise<{ trusted: boolean; remember?: boolean } | undefined>;
  /** By name, as in `models.json`. They are stated and not added in `setup`, since the model is chosen before that. */
  providers?: Record<string, Provider>;
  /**
   * Runs in place of the terminal UI, and resolves with the exit code. `words` are the command line's arguments, and
   * `stop` tells of a signal. Answering dialogs is up to it.
   */
  host?(this: void, connection: Connection, launch: { words: string[]; stop: AbortSignal }): Promise<number | void>;
}

import type { SlashCommandInfo } from "../protocol/commands.ts";
import type { Entry, Lane } from "../protocol/entries.ts";
import type { AgentEvent, EventOf } from "../protocol/events.ts";
import type { CustomMessage, ImageBlock } from "../protocol/messages.ts";
import type { Model, ThinkingLevel } from "../protocol/models.ts";
import type { ToolDefinition } from "./model.ts";

/** A message from an extension. It is held to a prompt's limits, and never counts as the user's words. */
export interface Post {
  text: string;
  images?: ImageBlock[];
  /** Whether a template or a skill that the text starts with is filled in. A command is never run. */
  expands?: boolean;
  /** Whether the `input` hooks see it. */
  isPrompt?: boolean;
  /** Logs it under a type of the extension's own. */
  custom?: Pick<CustomMessage, "customType" | "display" | "details">;
}

export interface CompactionWish {
  /** Written already, so that no request is needed. */
  summary?: string;
  /** What the summary is to dwell on. */
  focus?: string;
}

/** What the user can do to a session, an extension can too. */
export interface SessionControls {
  name(): string | undefined;
  rename(name: string): void;
  /** Of every branch, in the order written. */
  allEntries(): readonly Entry[];
  /** Without `label`, takes the entry's label off. */
  label(entryId: string, label?: string): void;
  /** That of the latest request, or of the one about to be sent. */
  systemPrompt(): string;
  /** Starts a run, or waits in `lane`, by default as a follow-up. An `aside` starts none, and during one it waits for the end. */
  send(message: string | Post, lane?: Lane | "aside"): void;
  /** How many messages wait in the lanes. */
  queued(): number;
  /** That of the run under way. */
  signal(): AbortSignal | undefined;
  abort(): Promise<void>;
  whenIdle(): Promise<void>;
  /**
   * Compacts now, or rejects if there is nothing to compact. During a run it resolves at once, and the compaction comes
   * before the next request. `compaction_end` has the result.
   */
  compact(wish?: CompactionWish): Promise<void>;
  models(): readonly Model[];
  setModel(model: Model): void;
  thinkingLevel(): ThinkingLevel;
  setThinkingLevel(level: ThinkingLevel): void;
  /** All that are registered, and whether the next request offers each. */
  tools(): { tool: ToolDefinition; isOn: boolean }[];
  /** Switches the registered tools on or off, within what the user's flags and settings allow. */
  chooseTools(names: readonly string[]): void;
  slashCommands(): SlashCommandInfo[];
}

/** How extensions keep step with the run and with each other. */
export interface Coordination {
  /** Like `on`, but followers run one at a time, and the run's next step and the session's close wait for them. */
  follow<Type extends AgentEvent["type"]>(type: Type, follower: (event: EventOf<Type>) => unknown): void;
  /** Tells the extensions of this session that listen to the topic. */
  announce(topic: string, data?: unknown): void;
  /** Returns a function that stops listening. */
  listen(topic: string, listener: (data: unknown) => unknown): () => void;
}

import type { Static } from "typebox";
import type { Entry, TreeNode } from "./entries.ts";
import type { CompactionResult, ContextUsage } from "./events.ts";
import type { BashExecutionMessage, Message, TokenCounts } from "./messages.ts";
import { type Model, THINKING_LEVELS, type ThinkingLevel } from "./models.ts";
import type { Resource, SourceInfo } from "./resources.ts";
import { Type } from "./type.ts";
import type { View } from "./view.ts";

const text = Type.String();
const optionalText = Type.Optional(text);
const optionalFlag = Type.Optional(Type.Boolean());
const nothing = Type.Object({});
const images = Type.Optional(Type.Array(Type.Object({ type: Type.Literal("image"), data: text, mimeType: text })));
const queueMode = Type.Object({ mode: Type.Enum(["all", "one-at-a-time"]) });
const toggle = Type.Object({ enabled: Type.Boolean() });

/** The fields of each built-in command. Extensions register further ones. */
export const COMMAND_SCHEMAS = {
  prompt: Type.Object({
    message: text,
    images,
    /** Text that the user passed along without typing it: a file, piped input. */
    attachments: Type.Optional(Type.Array(Type.Object({ name: optionalText, text }))),
    streamingBehavior: Type.Optional(Type.Enum(["steer", "followUp"])),
  }),
  steer: Type.Object({ message: text, images }),
  follow_up: Type.Object({ message: text, images }),
  /** Carries on with a run that was cut short, or with open tasks. */
  resume: nothing,
  abort: nothing,
  clear_queue: nothing,
  new_session: Type.Object({ parentSession: optionalText }),
  get_state: nothing,
  get_snapshot: nothing,
  get_messages: nothing,
  set_model: Type.Object({ provider: text, modelId: text }),
  cycle_model: nothing,
  get_available_models: nothing,
  set_thinking_level: Type.Object({ level: Type.Enum(THINKING_LEVELS) }),
  cycle_thinking_level: nothing,
  get_available_thinking_levels: nothing,
  set_steering_mode: queueMode,
  set_follow_up_mode: queueMode,
  compact: Type.Object({ customInstructions: optionalText }),
  set_auto_compaction: toggle,
  set_auto_retry: toggle,
  abort_retry: nothing,
  bash: Type.Object({ command: text, excludeFromContext: optionalFlag }),
  abort_bash: nothing,
  get_session_stats: nothing,
  export_html: Type.Object({ outputPath: optionalText }),
  switch_session: Type.Object({ sessionPath: text }),
  fork: Type.Object({ entryId: text }),
  clone: nothing,
  /** Goes back to an earlier entry in the same file. At a user message, to just before it. */
  branch: Type.Object({ entryId: text }),
  get_fork_messages: nothing,
  get_entries: Type.Object({ since: optionalText }),
  get_tree: nothing,
  get_last_assistant_text: nothing,
  set_session_name: Type.Object({ name: text }),
  get_commands: nothing,
  /** Reads settings, extensions, skills, templates and context files again. */
  reload: nothing,
  /** The files of themes, skills and templates that were found. An extension may also have added a folder. */
  get_resources: nothing,
  extension_ui_response: Type.Object({
    id: text,
    value: optionalText,
    confirmed: optionalFlag,
    cancelled: optionalFlag,
  }),
};

export type CommandType = keyof typeof COMMAND_SCHEMAS;
export type CommandOf<Name extends CommandType> = { type: Name; id?: string } & Static<(typeof COMMAND_SCHEMAS)[Name]>;
export type Command = { [Name in CommandType]: CommandOf<Name> }[CommandType];

export type QueueMode = Static<typeof queueMode>["mode"];
export type Disposition = "started" | "queued" | "handled";

export interface SessionState {
  model?: Model;
  thinkingLevel: ThinkingLevel;
  isStreaming: boolean;
  isCompacting: boolean;
  steeringMode: QueueMode;
  followUpMode: QueueMode;
  sessionFile?: string;
  sessionId: string;
  sessionName?: string;
  autoCompactionEnabled: boolean;
  messageCount: number;
  pendingMessageCount: number;
}

export interface SessionStats {
  sessionFile?: string;
  sessionId: string;
  userMessages: number;
  assistantMessages: number;
  toolCalls: number;
  toolResults: number;
  totalMessages: number;
  tokens: TokenCounts & { total: number };
  cost: number;
  contextUsage?: ContextUsage;
}

export interface SlashCommandInfo {
  name: string;
  description?: string;
  /** Such as `<file> [focus]`. */
  argumentHint?: string;
  source: "extension" | "prompt" | "skill";
  sourceInfo: SourceInfo;
}

interface Answers {
  prompt: { disposition: Disposition };
  steer: { disposition: Disposition };
  follow_up: { disposition: Disposition };
  resume: { disposition: Disposition };
  clear_queue: { steering: string[]; followUp: string[] };
  new_session: { cancelled: boolean };
  get_state: SessionState;
  get_snapshot: View;
  get_messages: { messages: Message[] };
  set_model: Model;
  cycle_model: { model: Model; thinkingLevel: ThinkingLevel; isScoped: boolean } | null;
  get_available_models: { models: Model[] };
  cycle_thinking_level: { level: ThinkingLevel } | null;
  get_available_thinking_levels: { levels: ThinkingLevel[] };
  compact: CompactionResult;
  bash: Pick<BashExecutionMessage, "output" | "exitCode" | "cancelled" | "truncated" | "fullOutputPath">;
  get_session_stats: SessionStats;
  export_html: { path: string };
  switch_session: { cancelled: boolean };
  fork: { text: string; cancelled: boolean };
  clone: { cancelled: boolean };
  branch: { text?: string };
  get_fork_messages: { messages: { entryId: string; text: string }[] };
  get_entries: { entries: Entry[]; leafId: string | null };
  get_tree: { tree: TreeNode[]; leafId: string | null };
  get_last_assistant_text: { text: string | null };
  get_commands: { commands: SlashCommandInfo[] };
  get_resources: { resources: Resource[] };
}

/** The `data` of a command's successful response. */
export type AnswerTo<Name extends CommandType> = Name extends keyof Answers ? Answers[Name] : void;

export type Response = { type: "response"; id?: string; command: string } & (
  | { success: true; data?: unknown }
  | { success: false; error: string }
);

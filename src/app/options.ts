import type { Extension, ExtensionFlags, Mode } from "../api/extension.ts";
import type { McpServerConfig } from "../protocol/mcp.ts";
import type { ThinkingLevel } from "../protocol/models.ts";
import type { ResourceKind } from "../protocol/resources.ts";
import type { Settings } from "../protocol/settings.ts";
import type { Level } from "../protocol/permissions.ts";

/** `session` is a file, or an id or its start. */
export type SessionChoice =
  | { kind: "new" }
  | { kind: "memory" }
  | { kind: "continue" }
  | { kind: "open"; session: string }
  /** Opens the project's session of this id, or creates it. */
  | { kind: "id"; id: string }
  | { kind: "fork"; session: string; id?: string };

/** What the command line's flags and the SDK's callers can choose. */
export interface Options {
  /** The project. By default, the current folder. */
  cwd?: string;
  /** By default `$CAIRN_HOME`, or `~/.cairn`. */
  home?: string;
  /** `provider/id` or a part of it, optionally with `:level` for thinking. */
  model?: string;
  /** Patterns for the models that `cycle_model` goes through. */
  models?: string[];
  apiKey?: string;
  thinkingLevel?: ThinkingLevel;
  session?: SessionChoice;
  sessionDir?: string;
  name?: string;
  /** Names or `*` patterns replace the usual selection; `+name` and `-name` change it. */
  tools?: string[];
  excludeTools?: string[];
  /** `false` leaves out read, write, edit and bash. */
  builtInTools?: boolean;
  /** Extensions, or the paths of their files, or packages. */
  extensions?: (Extension | string)[];
  extensionFlags?: ExtensionFlags;
  /** Files or folders. */
  skills?: string[];
  prompts?: string[];
  themes?: string[];
  /** `false` for a kind leaves out all of it that is not named here. */
  discover?: Partial<Record<ResourceKind, boolean>>;
  /** The names of built-in extensions to switch off. */
  without?: string[];
  /** `false` leaves out the `mcp` tool, and with it every server. */
  mcp?: boolean;
  /** As `mcpServers` in mcp.json, whose own entries come first. */
  mcpServers?: Record<string, McpServerConfig>;
  /** Text, or the path of a file. */
  systemPrompt?: string;
  appendSystemPrompt?: string[];
  /** `false` leaves out AGENTS.md and CLAUDE.md. */
  contextFiles?: boolean;
  /** Whether the project's own settings are trusted. */
  approve?: boolean;
  /** Whether to ask about trust in a dialog, which holds up every command until it is answered. */
  askTrust?: boolean;
  /** Commands that must pass before a run counts as done. */
  checks?: string[];
  /** For each run. There is none by default. */
  budget?: Settings["budget"];
  /** Four tools and no features. */
  kit?: boolean;
  /** `false` runs commands with all of the user's rights. */
  sandbox?: boolean;
  permissions?: Level;
  /** Globs of files that the model may not change. */
  protect?: string[];
}

/** Options as one launch resolved them. */
export interface Launch extends Options {
  cwd: string;
  home: string;
  mode: Mode;
  /** Whose key `apiKey` is: that of the first model's provider, whichever is in use later. */
  apiKeyProvider?: string;
  /** Whether anybody answers dialogs. */
  interactive: boolean;
}

/** `--approve` speaks only for the folder that it was given in. A refusal holds everywhere. */
export function approvalIn(cwd: string, launch: Launch): boolean | undefined {
  return launch.approve && cwd !== launch.cwd ? undefined : launch.approve;
}

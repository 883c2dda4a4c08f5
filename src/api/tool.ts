import type { ToolOutput } from "../protocol/events.ts";
import type { Arguments } from "../protocol/messages.ts";
import type { Model } from "../protocol/models.ts";
import type { ToolDefinition } from "./model.ts";
import type { Note } from "./notes.ts";

/** A step in the browser. The reviewer is shown it, so it holds nothing that a page has written but the origin. */
export interface Browsing {
  kind: "browse";
  /** `load` is a public site fetching a part of itself. `request` is a page reaching somewhere that it has no claim on. */
  does: "open" | "read" | "click" | "type" | "upload" | "script" | "load" | "request";
  origin: string;
  /** The address, text or script that the model gave. */
  sends?: string;
}

/** Paths are absolute, with symlinks resolved. */
export type Effect =
  | { kind: "read"; path: string }
  | { kind: "write"; path: string }
  /** `escalate` is `"network"`, or a folder to write to. */
  | { kind: "run"; command: string; escalate?: string }
  | Browsing;

/** Where the whole of a result's text lives, so that a cut can say how to get the rest. */
export type ResultSource =
  /** The text is lines of a file, from `firstLine` on. A cut keeps the start and names the next offset. */
  | { kind: "lines"; firstLine: number; totalLines?: number; more: boolean }
  /** The text is an excerpt of this file. A cut keeps both ends. */
  | { kind: "file"; path: string };

/** The kernel cuts the first text block to the room left. Further blocks are for short remarks, and stay whole. */
export interface ToolResult extends ToolOutput {
  isError?: boolean;
  /** Without it, text that has to be cut is first saved to a file. */
  source?: ResultSource;
  /** What Cairn itself has to add. They are sent tagged, which the content can't imitate. */
  notes?: Note[];
}

export interface ToolContext {
  callId: string;
  /** Set when a subagent calls a tool of its parent's. */
  subagentId?: string;
  model: Model;
  /** The effects that were authorized. */
  effects: readonly Effect[] | undefined;
  signal: AbortSignal;
  /** Shows progress. Each update replaces the one before it. */
  update(partial: ToolOutput): void;
}

export interface Tool<Args = Arguments> extends ToolDefinition {
  /** Off unless `--tools` or `defaultTools` names it. */
  optional?: boolean;
  /** Neighbouring calls of this tool in one reply run at the same time. */
  sideBySide?: boolean;
  /** What a call would do outside Cairn. Undeclared means unknown, never safe. Calls that only read run side by side. */
  effects?(args: Args): Effect[];
  /** The change that a call would make, as a unified diff, for whoever approves it. */
  preview?(args: Args): Promise<string | undefined>;
  /** Names another tool that the call stands for. That one is then validated, authorized and run in its place. */
  route?(args: Args, signal: AbortSignal): Promise<{ tool: Tool; args: Arguments } | undefined>;
  /** What it throws becomes a failed result, so a message should tell the model how to do better. */
  execute(args: Args, context: ToolContext): Promise<ToolResult>;
}

/** Tools that cost the prompt nothing: the model reaches each through the `mcp` tool, as `server.tool`. */
export interface ToolServer {
  name: string;
  description?: string;
  /** The server's own advice, which is shown when its tools are listed. */
  readonly instructions?: string;
  /** What is meant by a call that names the server alone, with arguments. Otherwise that lists its tools. */
  usualTool?: string;
  /** Asked only when the model looks for a tool or calls one, so a server can start then. Names leave out the server's. */
  tools(signal: AbortSignal): Promise<Tool[]>;
}

/** A call as it will run. It is deeply frozen, so what is approved is what is executed. */
export interface Action {
  callId: string;
  tool: string;
  args: Readonly<Arguments>;
  effects: readonly Effect[] | undefined;
  /** `user` only for a command that the user wrote, and `tool` for what a tool came upon as it ran. */
  by: "model" | "user" | "tool";
  /** Set when the call is that of one of the session's subagents. */
  subagentId?: string;
  preview(): Promise<string | undefined>;
}

/** Thrown by a tool that may have acted, and can't tell. */
export class OutcomeUnknown extends Error {}

export function textResult(text: string, rest: Omit<ToolResult, "content"> = {}): ToolResult {
  return { content: [{ type: "text", text }], ...rest };
}

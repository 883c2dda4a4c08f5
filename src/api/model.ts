import type { AssistantMessage, Repair, TokenCounts, ToolResultMessage, UserMessage } from "../protocol/messages.ts";
import type { Model, ThinkingLevel } from "../protocol/models.ts";
import type { Note } from "./notes.ts";

/**
 * The conversation as a model sees it: every call is followed by its result, and no reply is empty or broken.
 * A message never changes and keeps its identity between requests, so an adapter may cache its encoding.
 */
export type ModelMessage = UserMessage | AssistantMessage | ToolResultMessage;

export interface ToolDefinition {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: object;
}

export interface ModelRequest {
  model: Model;
  system: string;
  tools: readonly ToolDefinition[];
  messages: readonly ModelMessage[];
  thinkingLevel: ThinkingLevel;
  maxTokens: number;
  /** Asks for a reply that holds a call, where that can be had without changing the prompt. */
  needsCall?: boolean;
  /** Lets a hosted service route the request to the machine that holds its cache. */
  sessionId: string;
  signal: AbortSignal;
}

/** Why a reply with no call is no answer: what the model is told, and what the user is told if it keeps happening. */
export interface Unfinished {
  note: Note;
  failure: string;
}

/** If the reply's calls end so, the gate follows, as if the model wanted to stop. */
export type IsLast = "ifSucceeded" | "ifFailed";

/** `call` numbers the calls of one reply from 0. `finish` comes once; a stream that ends without it throws. */
export type ReplyPart =
  | { type: "text"; text: string }
  | { type: "thinking"; text: string; signature?: string }
  /** Signs the open block of this kind, or an empty one. Thinking ends there; text goes on, since a hook may hold some back. */
  | { type: "seal"; block: "text" | "thinking"; signature: string; redacted?: true }
  | { type: "call"; call: number; id?: string; name: string; signature?: string }
  | { type: "arguments"; call: number; json: string }
  /** Records a repair of the reply, or of one call. `json` takes the place of that call's arguments. */
  | { type: "repair"; repair: Repair; call?: number; json?: string }
  /** Takes back the last block, if it is text. */
  | { type: "retract" }
  | ({ type: "usage" } & TokenCounts)
  | { type: "finish"; reason: "stop" | "length"; unfinished?: Unfinished; isLast?: IsLast };

/** Yields the parts of a reply as they arrive, a network read at a time. It reads no further until asked. */
export type ReplyStream = AsyncIterable<ReplyPart[]>;

/** What must stay out of logs and events. */
export interface Access {
  apiKey?: string;
  headers: Record<string, string>;
  /** The `httpProxy` setting, which takes the place of the environment's. */
  proxy?: string;
}

export interface ConfiguredModel {
  model: Model;
  /** Asked for each request, since it may run a command. A key given here takes the place of the configured one. */
  access(apiKey?: string): Promise<Access>;
  /** Neither `models.json` nor the server has given the window. */
  isWindowAssumed?: boolean;
  /** An extension's own wire format. */
  stream?: Adapter;
}

/** Speaks one wire format. It throws `ModelError`, and never retries. */
export type Adapter = (request: ModelRequest, access: Access) => ReplyStream;

export interface Models {
  list(): readonly Model[];
  /** By `provider/id`, or any pattern that `--model` takes. Throws `UsageError` unless it names one model. */
  find(pattern: string): Model;
  /** Where `models.json` gives no window, sets the model's `contextWindow` to what a nearby server says. */
  learnWindow(model: Model): Promise<void>;
  /** How many conversations the model's server works on at once, if it is nearby and that is known. */
  slotsOf(model: Model): Promise<number | undefined>;
  stream(request: ModelRequest): ReplyStream;
}

export type ModelFault =
  /** The prompt doesn't fit. `window` and `promptTokens` are the server's own figures, if it gave them. */
  | { kind: "overflow"; window?: number; promptTokens?: number }
  /** The server asked for patience: it named a wait, or is loading the model. */
  | { kind: "busy"; retryAfterMs?: number }
  /** The same request may well succeed later. */
  | { kind: "transient" }
  /** Nothing helps until the user changes something, which the message names. */
  | { kind: "refused" };

export class ModelError extends Error {
  readonly fault: ModelFault;

  constructor(message: string, fault: ModelFault) {
    super(message);
    this.fault = fault;
  }
}

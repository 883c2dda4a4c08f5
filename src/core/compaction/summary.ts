import type { CompactionWish } from "../../api/controls.ts";
import type { ModelMessage } from "../../api/model.ts";
import { tagged } from "../../api/notes.ts";
import { headOf, type Room, shrunk, tailOf } from "../../api/room.ts";
import type { CompactionDetails } from "../../protocol/entries.ts";
import type { CompactionReason } from "../../protocol/events.ts";
import { type AssistantMessage, callsOf, isBroken, textOf, type Usage } from "../../protocol/messages.ts";
import { outputCap, requestOf } from "../context/request.ts";
import type { Kernel } from "../kernel.ts";
import { requestReply } from "../reply.ts";
import { Retries } from "../retry.ts";
import { digestOf } from "./transcript.ts";

export interface SummaryOrder extends CompactionWish {
  reason: CompactionReason;
  signal: AbortSignal;
}

export interface Summary {
  text: string;
  author: NonNullable<CompactionDetails["author"]>;
  usage?: Usage;
}

const WORDS_PER_TOKEN = 0.45;
/** Fewer than this before a call, as in "Let me read on", are the model going on with its work. */
const PREAMBLE_CHARACTERS = 160;
/** A digest is at hand, so a failing server isn't waited on for long. */
const TRANSIENT_RETRIES = 2;

function question(room: Room, focus: string | undefined): ModelMessage {
  const words = Math.max(30, Math.round((room.tokens * WORDS_PER_TOKEN) / 10) * 10);
  const text =
    `The messages above are about to be removed. In under ${words} words, write the notes that you need to go on: ` +
    `what is done, files changed, facts found, what failed, and the next step. Plain text; call no tool.`;
  return {
    role: "user",
    content: tagged({ kind: "compact", text: focus ? `${text}\n${focus}` : text }),
    timestamp: Date.now(),
  };
}

/** The model may answer by calling a `compact` tool, if it has one. */
function summaryIn(reply: AssistantMessage): string {
  if (isBroken(reply)) return "";
  const written = callsOf(reply).find(({ name }) => name === "compact")?.arguments.summary;
  if (typeof written === "string") return written.trim();
  const text = textOf(reply.content).trim();
  return callsOf(reply).length > 0 && text.length < PREAMBLE_CHARACTERS ? "" : text;
}

/**
 * How many messages the summary request holds. The latest step is carried over anyway, so it is left out: what remains
 * is what the server has just read. Fewer are sent only if the window has turned out smaller than they are.
 */
function lengthToSend(kernel: Kernel, latestStepAt: number, spare: number): { length: number; size: number } {
  const { conversation, meter, model } = kernel;
  const { messages } = conversation;
  // Some chat templates refuse two user messages in a row.
  const most = messages[latestStepAt - 1]?.role === "user" ? messages.length : latestStepAt;
  let size = kernel.size;
  let length = messages.length;
  const endsInsideAStep = (): boolean => messages[length]?.role === "toolResult";
  while (length > 0 && (length > most || size + spare > model.contextWindow || endsInsideAStep()))
    size -= meter.estimator.measureAll([messages[--length]!]);
  return { length, size };
}

async function askModel(
  kernel: Kernel,
  messages: ModelMessage[],
  maxTokens: number,
  signal: AbortSignal,
): Promise<AssistantMessage> {
  const retries = new Retries(kernel, TRANSIENT_RETRIES);
  for (;;) {
    const request = requestOf(kernel, messages, maxTokens, signal);
    const { message, fault } = await requestReply(kernel.models, request, { registry: kernel.registry });
    if (fault && retries.allows(fault) && (await retries.wait(fault, message.errorMessage ?? "", signal))) continue;
    retries.end(message.errorMessage);
    return message;
  }
}

/** Sums up the messages before `latestStepAt`. Whatever the model can't be asked about, a digest covers. */
export async function summarize(
  kernel: Kernel,
  order: SummaryOrder,
  latestStepAt: number,
  room: Room,
): Promise<Summary> {
  const { reason, signal } = order;
  const { messages, compaction } = kernel.conversation;
  if (order.summary) return { text: order.summary, author: "model" };
  const [byExtension] = await kernel.registry.ask("summarize", (latest) =>
    latest ? "enough" : [{ reason, messages: messages.slice(0, latestStepAt), room, signal }],
  );
  if (byExtension) return { text: byExtension, author: "extension" };

  const last = question(room, order.focus);
  const asked = kernel.meter.estimator.measureAll([last]);
  const { length, size } = lengthToSend(kernel, latestStepAt, asked + room.tokens / 2);
  const sent = messages.slice(0, length);
  const cap = outputCap(kernel, size + asked);
  const reply =
    room.tokens > 0 && sent.some(({ role }) => role === "assistant")
      ? await askModel(
          kernel,
          [...sent, last],
          kernel.thinkingLevel === "off" ? Math.min(cap, room.tokens) : cap,
          signal,
        )
      : undefined;
  const written = reply ? summaryIn(reply) : "";
  if (reply && !written && !signal.aborted)
    kernel.notice(
      "warning",
      `The model gave no summary${reply.errorMessage ? ` (${reply.errorMessage})` : ""}, so a list of its steps stands in.`,
    );

  const known = written || compaction?.summary || "";
  const digest = digestOf(messages.slice(written ? length : 0, latestStepAt));
  const head = digest ? headOf(known, shrunk(room, room.tokens / 2)) : known;
  const steps = tailOf(digest, shrunk(room, room.tokens - room.measure(`${head}\n`) - 1));
  return {
    text: [head.trimEnd(), steps].filter(Boolean).join("\n"),
    author: written ? "model" : "digest",
    usage: reply?.usage,
  };
}

import type { Post } from "../api/controls.ts";
import { disarmTags } from "../api/notes.ts";
import type { CommandOf } from "../protocol/commands.ts";
import { type Content, type CustomMessage, type Origin, textOf, type UserMessage } from "../protocol/messages.ts";
import { modelName } from "../protocol/models.ts";
import { UsageError } from "../protocol/outcome.ts";
import { LEAST_FREE_ROOM, SHARE } from "./context/budget.ts";
import { cutMiddle } from "./context/cut.ts";
import { TOKENS_PER_IMAGE } from "./context/tokens.ts";
import type { Kernel } from "./kernel.ts";

export type Input = Pick<CommandOf<"prompt">, "message" | "images" | "attachments">;

export const MAX_INPUT_MEGABYTES = 16;

export function refuseOversized({ message, attachments = [] }: Input): void {
  const length = attachments.reduce((sum, { text }) => sum + text.length, message.length);
  if (length > MAX_INPUT_MEGABYTES * 2 ** 20)
    throw new UsageError(
      `The prompt is over the limit of ${MAX_INPUT_MEGABYTES} MB. Put it in a file, and name the file.`,
    );
}

/** The request is kept whole or refused. Attachments are cut to the room that it leaves. */
export function userMessageOf(kernel: Kernel, input: Input, origin: Origin): UserMessage {
  const { model, meter, env } = kernel;
  const { message: typed, images = [], attachments = [] } = env.keys.hide({ ...input });
  const { measure } = meter.estimator;
  const isTyped = typed.trim() !== "";
  const request = isTyped ? typed : attachments.map(({ text }) => text).join("\n");
  if (request.trim() === "" && images.length === 0) throw new UsageError("The prompt is empty.");
  if (images.length > 0 && !model.input.includes("image"))
    throw new UsageError(
      `${modelName(model)} takes no images. If it does, give it "input": ["text", "image"] in models.json.`,
    );

  const available = kernel.budget.trigger - meter.prefixTokens;
  const tokens = measure(request) + meter.estimator.tokens([images.length * TOKENS_PER_IMAGE, 0, 0, 0]);
  const limit = Math.max(0, available - LEAST_FREE_ROOM);
  const remedy = measure(request) > limit ? "Put the long part in a file, and name the file." : "Send fewer images.";
  if (tokens > limit)
    throw new UsageError(
      `The prompt is about ${tokens} tokens, and the limit in this model's window of ${model.contextWindow} is ${limit}. ${remedy}`,
    );

  let left = isTyped ? (available - tokens) * SHARE.results : Infinity;
  const attached = attachments.map(({ name, text }, index): Content => {
    const fitted = cutMiddle(disarmTags(text), kernel.room(left / (attachments.length - index)), env.outputs, name);
    left -= measure(fitted);
    return {
      type: "text",
      text: name ? `<file name=${JSON.stringify(name)}>\n${fitted}\n</file>` : fitted,
      origin: "attachment",
    };
  });
  const words: Content[] = isTyped ? [{ type: "text", text: origin === "user" ? typed : disarmTags(typed) }] : [];
  return { role: "user", content: [...attached, ...words, ...images], origin, timestamp: Date.now() };
}

export function postedMessageOf(kernel: Kernel, { text, images, custom }: Post): UserMessage | CustomMessage {
  const message = userMessageOf(kernel, { message: text, images }, "extension");
  if (!custom) return message;
  if (custom.customType.startsWith("cairn:")) throw new UsageError(`The type ${custom.customType} is Cairn's own.`);
  const content = images?.length ? message.content : textOf(message.content);
  return { role: "custom", ...custom, content, timestamp: message.timestamp };
}

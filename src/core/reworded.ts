import { blocksOf, type UserMessage } from "../protocol/messages.ts";
import { cutMiddle } from "./context/cut.ts";
import type { Kernel } from "./kernel.ts";
import { type Input, userMessageOf } from "./user-message.ts";

/** The model reads the extension's text. The goal and the authority stay with what the user typed. */
export function rewordedMessageOf(kernel: Kernel, input: Input, original: string): UserMessage {
  const { env, budget, meter } = kernel;
  const message = userMessageOf(kernel, input, "extension");
  const content = blocksOf(message.content).map((block) =>
    block.type === "text" ? { ...block, origin: block.origin ?? "extension" } : block,
  );
  // The extension may have shortened a prompt that would not fit, and a goal's room is set aside for the whole run.
  const room = kernel.room(Math.max(meter.estimator.measure(input.message), (budget.trigger - meter.prefixTokens) / 2));
  return { ...message, content, origin: "user", typed: cutMiddle(env.keys.hide(original), room, env.outputs) };
}

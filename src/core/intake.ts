// From what was submitted to the message that is logged.
import type { Post } from "../api/controls.ts";
import type { Lane } from "../protocol/entries.ts";
import type { CustomMessage, Origin, UserMessage } from "../protocol/messages.ts";
import type { Kernel } from "./kernel.ts";
import { expanded } from "./resources.ts";
import { type Input, postedMessageOf, userMessageOf } from "./user-message.ts";

export interface Submission {
  lane?: Lane;
  onlyQueue?: boolean;
  origin?: Origin;
  /** Whether the `input` hooks see it. By default they see the user's. */
  isPrompt?: boolean;
  custom?: Post["custom"];
  expands?: boolean;
}

/** An input that the hooks have seen, with its template filled in. */
export interface Draft {
  input: Input;
  isReworded: boolean;
}

export function slashCommandIn({ registry }: Kernel, text: string): (() => Promise<unknown>) | undefined {
  const [invocation = "", name = ""] = /^\/(\S+)\s*/.exec(text) ?? [];
  const command = registry.slashCommands.get(name);
  return (
    command &&
    (() => registry.attempt(command.owner, `/${name}`, () => command.value.run(text.slice(invocation.length))))
  );
}

async function afterInputHooks(
  { registry }: Kernel,
  given: Input,
  about: { origin: Origin; lane: Lane | undefined },
): Promise<Input | "handled"> {
  let input = given;
  const take = (answer: { text: string; images?: Input["images"] } | undefined): Input =>
    (input = answer ? { ...input, message: answer.text, images: answer.images ?? input.images } : input);
  const answers = await registry.ask("input", (latest) =>
    latest === "handled" ? "enough" : [take(latest).message, { ...about, images: input.images }],
  );
  const last = answers.at(-1);
  return last === "handled" ? last : take(last);
}

/** `how.lane` is set only if the input will wait. */
export async function draftOf(kernel: Kernel, given: Input, how: Submission): Promise<Draft | "handled"> {
  const { lane, origin = "user", isPrompt = origin === "user", expands = origin === "user" } = how;
  const hooked = isPrompt ? await afterInputHooks(kernel, given, { origin, lane }) : given;
  if (hooked === "handled") return hooked;
  return { input: expands ? expanded(kernel.registry, hooked) : hooked, isReworded: hooked.message !== given.message };
}

export function messageFrom(
  kernel: Kernel,
  { input, isReworded }: Draft,
  how: Submission,
): UserMessage | CustomMessage {
  const { origin = "user", custom } = how;
  if (custom) return postedMessageOf(kernel, { text: input.message, images: input.images, custom });
  return userMessageOf(kernel, input, isReworded ? "extension" : origin);
}

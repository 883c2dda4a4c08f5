// From what was submitted to the message that is logged.
import type { Post } from "../api/controls.ts";
import type { Lane } from "../protocol/entries.ts";
import type { CustomMessage, Origin, UserMessage } from "../protocol/messages.ts";
import type { Kernel } from "./kernel.ts";
import { expanded, invocationIn } from "./resources.ts";
import { type Input, postedMessageOf, userMessageOf } from "./user-message.ts";

/** What the user typed is by default a prompt, and expands. */
export interface Submission extends Pick<Post, "isPrompt" | "expands" | "custom"> {
  lane?: Lane;
  onlyQueue?: boolean;
  origin?: Origin;
}

/** An input that the hooks have seen, with its template filled in. */
export interface Draft {
  text: string;
  /** Fits it to the room beside the prefix, which must be up to date by then. */
  toMessage(): UserMessage | CustomMessage;
}

export function slashCommandIn({ registry }: Kernel, text: string): (() => Promise<unknown>) | undefined {
  const [name, args] = invocationIn(text);
  const command = registry.slashCommands.get(name);
  return command && (() => registry.attempt(command.owner, `/${name}`, () => command.value.run(args)));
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
  const { lane, custom, origin = "user", isPrompt = origin === "user", expands = origin === "user" } = how;
  const hooked = isPrompt ? await afterInputHooks(kernel, given, { origin, lane }) : given;
  if (hooked === "handled") return hooked;
  const filledIn = (input: Input): Input => (expands ? expanded(kernel.registry, input) : input);
  const input = filledIn(hooked);
  const { message: text, images } = input;
  if (custom) return { text, toMessage: () => postedMessageOf(kernel, { text, images, custom }) };
  if (origin !== "user" || hooked.message === given.message)
    return { text, toMessage: () => userMessageOf(kernel, input, origin) };
  const { rewordedMessageOf } = await import("./reworded.ts");
  return { text, toMessage: () => rewordedMessageOf(kernel, input, filledIn(given).message || given.message) };
}

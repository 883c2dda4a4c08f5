import type { CustomMessage, Message, UserMessage } from "../protocol/messages.ts";
import { UsageError } from "../protocol/outcome.ts";
import { LEAST_FREE_ROOM } from "./context/budget.ts";
import type { Kernel } from "./kernel.ts";
import { postedMessageOf } from "./user-message.ts";

/** Sets the run's system prompt, and gives the messages that are to follow the prompt. */
export async function beforeRun(kernel: Kernel, message: UserMessage | CustomMessage): Promise<Message[]> {
  const { registry, prefix, model } = kernel;
  const { measure } = kernel.meter.estimator;
  await registry.followed;
  let system: string | undefined;
  const answers = await registry.ask("beforeRun", (latest) => [
    { message, system: (system = latest?.system ?? system) ?? prefix.instructions },
  ]);
  system = answers.at(-1)?.system ?? system;
  const growth = system ? measure(system) - measure(prefix.system) : 0;
  if (growth > 0 && growth > kernel.freeRoom - LEAST_FREE_ROOM)
    throw new UsageError(
      `An extension's system prompt of about ${measure(system!)} tokens leaves no room in this model's window of ${model.contextWindow}.`,
    );
  prefix.replaceSystem(kernel.env.keys.hide(system), model);
  return answers.flatMap(({ messages = [] }) => messages.map((post) => postedMessageOf(kernel, post)));
}

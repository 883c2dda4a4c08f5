import type { Action } from "../../api/tool.ts";
import type { Arguments } from "../../protocol/messages.ts";
import type { Kernel } from "../kernel.ts";
import { unlessAborted } from "../waiting.ts";

/** The first denial of the `screen` hooks, or the arguments as they left them. Nothing if they changed nothing. */
export async function screen(
  { registry }: Kernel,
  call: Pick<Action, "callId" | "tool" | "args">,
  signal: AbortSignal,
): Promise<{ args: Arguments } | { deny: string } | undefined> {
  if (registry.handlers("screen").length === 0) return undefined;
  const answers = registry.ask(
    "screen",
    (latest) => ((latest && "deny" in latest) || signal.aborted ? "enough" : [{ ...call, ...latest }, signal]),
    (deny) => ({ deny }),
  );
  // After an abort the call is not authorized.
  return (await unlessAborted(answers, signal))?.at(-1);
}

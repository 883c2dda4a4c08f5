import type { Terms } from "../../features/tasks/terms.ts";
import { UsageError } from "../../protocol/outcome.ts";
import type { Launch } from "../options.ts";

/** The options that say what the model may do, which a resumed run must have again. */
const RIGHTS = new Set(["protect", "permissions", "sandbox", "tools", "excludeTools", "builtInTools"]);

/** Those that were given. For a switch, `true` is how things are anyway. */
export function rightsOf(options: object): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(options).filter(([key, value]) => RIGHTS.has(key) && value !== undefined && value !== true),
  );
}

export function termsOf(launch: Launch): Terms {
  const { checks, budget, kit } = launch;
  if (kit && (checks?.length || budget))
    throw new UsageError("--check and the --max flags need the task features, which --kit leaves out.");
  return { checks, budget, options: rightsOf(launch) };
}

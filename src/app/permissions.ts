// `cairn permissions`: lists, adds and revokes what is always allowed in this project.
import { loadSettings } from "../config/settings.ts";
import { buildAndTestRules } from "../features/guard/build-commands.ts";
import { describe } from "../features/guard/commands.ts";
import { remember, rememberedRules, revoke } from "../features/guard/remembered.ts";
import { UsageError } from "../protocol/outcome.ts";
import { createFiles } from "../system/files.ts";
import { say } from "./print.ts";
import type { Invocation } from "./subcommands.ts";

export async function run({ words: [verb, ...given], launch }: Invocation): Promise<number> {
  const { cwd, home } = launch;
  const place = { cwd, home, files: createFiles(cwd) };
  const { settings } = await loadSettings(home, cwd, launch.approve);
  if (verb === "allow" && given.length > 0) await remember(place, given);
  else if (verb === "allow-builds") {
    const rules = await buildAndTestRules(place);
    if (rules.length === 0)
      throw new UsageError("No build or test command was found here. Use cairn permissions allow RULE.");
    await remember(place, rules);
  } else if (verb === "revoke" && given.length > 0)
    for (const rule of given) await revoke(place, rule === "all" ? undefined : rule);
  else if (verb !== undefined)
    throw new UsageError("cairn permissions takes allow RULE, allow-builds, revoke RULE or revoke all.");

  const { level = "auto", allow = [], ask = [], deny = [] } = settings.permissions ?? {};
  const remembered = await rememberedRules(place);
  await say(describe({ level, reviewer: settings.reviewModel, rules: { allow, ask, deny }, remembered }));
  return 0;
}

// Loaded at every launch. It lets routine steps through, and loads the rest for the first step that isn't one.
import type { Cairn, Extension } from "../../api/extension.ts";
import { lazy } from "../../api/lazy.ts";
import type { Action, Effect } from "../../api/tool.ts";
import { type Decision, type Level, LEVELS } from "../../protocol/permissions.ts";
import { Type } from "../../protocol/type.ts";
import { countDenials } from "./denials.ts";
import { type GuardOptions, Stance } from "./stance.ts";

/** The programs that `destruction.ts` and `git push` concern. */
const NEEDS_A_LOOK = /\b(rm|unlink|shred|truncate|find|git)\b/;

const allowed = (by: Decision["by"], reason: string): Decision => ({ verdict: "allow", by, reason });
const USERS_OWN = allowed("user", "The user wrote this command.");
const ROUTINE = {
  none: allowed("policy", "It touches only Cairn's own state."),
  read: allowed("policy", "It only reads."),
  write: allowed("level", "It writes inside the project."),
  run: allowed("sandbox", "The sandbox contains it."),
  full: allowed("level", "The level is full."),
};

function routine({ env }: Cairn, stance: Stance, { effects, args }: Action): Decision | undefined {
  if (effects?.length === 0) return ROUTINE.none;
  if (effects?.length !== 1 || stance.hasLimits) return undefined;
  const [effect] = effects as [Effect];
  if (effect.kind === "read") return env.sandbox.accessTo(effect.path) === "hidden" ? undefined : ROUTINE.read;
  if (stance.level === "ask") return undefined;
  if (effect.kind === "write")
    return env.sandbox.accessTo(effect.path) === "write" && !env.keys.areMarkedIn(args) ? ROUTINE.write : undefined;
  if (effect.kind !== "run" || effect.escalate) return undefined;
  if (stance.level === "full") return ROUTINE.full;
  return stance.isSandboxed && !NEEDS_A_LOOK.test(effect.command) ? ROUTINE.run : undefined;
}

function addCommands(cairn: Cairn, stance: Stance): void {
  const commands = lazy(() => import("./commands.ts"));
  cairn.addClientCommand<{ level: Level }>({
    type: "set_permissions",
    fields: Type.Object({ level: Type.Enum(LEVELS) }),
    run: ({ level }) => stance.setLevel(level),
  });
  cairn.addClientCommand({
    type: "get_permissions",
    fields: Type.Object({}),
    run: async () => (await commands()).detailsOf(cairn, stance),
  });
  cairn.addClientCommand<{ rule: string }>({
    type: "revoke_approval",
    fields: Type.Object({ rule: Type.String() }),
    run: async ({ rule }) => (await import("./remembered.ts")).revoke(cairn.env, rule),
  });
  cairn.addSlashCommand({
    name: "permissions",
    description: "Show what is allowed, or switch to ask, auto or full",
    run: async (args) => (await commands()).slashCommand(cairn, stance, args),
  });
}

export function guard(options: GuardOptions): Extension {
  return {
    name: "guard",
    async setup(cairn) {
      const stance = new Stance(cairn, options);
      const judge = lazy(() => import("./judge.ts"));
      const count = countDenials(cairn);

      cairn.hook("authorize", async (action, signal) => {
        if (action.effects?.some(({ kind }) => kind === "run")) stance.learnProtection();
        if (action.by === "user") return USERS_OWN;
        const decision =
          routine(cairn, stance, action) ?? (await (await judge()).decide(cairn, stance, action, signal));
        // What a page or a subagent asks for says nothing of whether the model is getting anywhere.
        if (action.by !== "tool" && !action.subagentId)
          count(decision.verdict === "deny" ? decision.reason : undefined);
        return decision;
      });
      // After the hook above, so that what the user edits while a question is open is not put back.
      if (stance.rules.deny.some((rule) => rule.startsWith("write")))
        await (await import("./protect.ts")).protectFiles(cairn, stance);
      addCommands(cairn, stance);
      if (cairn.ui.interactive) stance.learnProtection();
    },
  };
}

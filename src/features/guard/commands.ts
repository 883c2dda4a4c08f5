import type { Cairn } from "../../api/extension.ts";
import { LEVELS, type PermissionDetails } from "../../protocol/permissions.ts";
import { rememberedRules, revoke } from "./remembered.ts";
import type { Stance } from "./stance.ts";

export async function detailsOf({ env }: Cairn, stance: Stance): Promise<PermissionDetails> {
  stance.learnProtection();
  return { ...stance.permissions, rules: stance.rules, remembered: await rememberedRules(env) };
}

export function describe({ level, protection, reviewer, rules, remembered }: PermissionDetails): string {
  const lists = [
    ["Deny:", rules.deny],
    ["Ask:", rules.ask],
    ["Allow:", rules.allow],
    ["Remembered:", remembered],
  ] as const;
  const remedy = protection?.install ? ` To get one: ${protection.install}` : "";
  return [
    `Level: ${level}`,
    ...(protection ? [`Sandbox: ${[protection.sandbox, protection.reason].filter(Boolean).join(". ")}${remedy}`] : []),
    `Reviewer: ${reviewer ?? "none"}`,
    ...lists.flatMap(([heading, list]) => (list.length > 0 ? [heading, ...list.map((rule) => `  ${rule}`)] : [])),
  ].join("\n");
}

export async function slashCommand(cairn: Cairn, stance: Stance, args: string): Promise<void> {
  const given = args.trim();
  const level = LEVELS.find((known) => known === given);
  if (level) stance.setLevel(level);
  else if (given.startsWith("revoke ")) await revoke(cairn.env, given.slice("revoke".length).trim());
  else if (given) throw new Error(`/permissions takes ${LEVELS.join(", ")}, or revoke and a rule.`);
  cairn.ui.show({ method: "notify", message: describe(await detailsOf(cairn, stance)) });
}

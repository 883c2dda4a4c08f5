// With no sandbox, each command waits for approval. Allowing the build and the tests lets work go on unattended.
import { basename } from "node:path";
import { buildAndTestRules } from "../../features/guard/build-commands.ts";
import { remember, rememberedRules } from "../../features/guard/remembered.ts";
import { RULE } from "../../protocol/permissions.ts";
import type { Remark } from "../../protocol/setup.ts";
import { createFiles } from "../../system/files.ts";
import type { Place } from "./candidate.ts";
import type { Step, Way } from "./wizard.ts";
import { WORDS } from "./words.ts";

export async function checksOffer(
  { home, cwd, protection }: Place,
  then: () => Promise<Step>,
): Promise<{ remarks: Remark[]; ways: Way[] }> {
  const inForce = protection();
  if (inForce.sandbox !== "none") return { remarks: [], ways: [] };
  const remarks: Remark[] = [{ tone: "warning", text: WORDS.noSandbox }];
  if (inForce.install) remarks.push({ tone: "plain", text: WORDS.installSandbox(inForce.install) });

  const project = { home, cwd, files: createFiles(cwd) };
  // A broken package.json is no reason to fail set-up.
  const rules = await buildAndTestRules(project).catch(() => []);
  const remembered = await rememberedRules(project);
  const commands = rules.map((rule) => RULE.exec(rule)?.[2]?.replace(/ \*$/, "")).join(", ");
  if (rules.length === 0) return { remarks, ways: [] };
  if (rules.every((rule) => remembered.includes(rule)))
    return { remarks: [...remarks, { tone: "good", text: WORDS.allowed(commands) }], ways: [] };
  const take = (): Promise<Step> => remember(project, rules).then(then);
  return {
    remarks,
    ways: [{ id: "checks", label: WORDS.allowChecks(basename(cwd)), detail: WORDS.allowDetail(commands), take }],
  };
}

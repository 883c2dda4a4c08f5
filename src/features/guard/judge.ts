// Decides about a step that isn't routine: by the rules and the level, else the reviewer, else the user.
import type { Cairn } from "../../api/extension.ts";
import { lazy } from "../../api/lazy.ts";
import type { Action, Effect } from "../../api/tool.ts";
import { matchesWildcard } from "../../api/wildcard.ts";
import type { Decision } from "../../protocol/permissions.ts";
import { askUser } from "./approval.ts";
import { assessRead, assessWrite } from "./assess-paths.ts";
import {
  allowedByRule,
  type Circumstances,
  type Concern,
  concern,
  type Finding,
  forbid,
  limitsOn,
} from "./findings.ts";
import { rememberedRules } from "./remembered.ts";
import { review } from "./reviewer.ts";
import { parseRules } from "./rules.ts";
import type { Stance } from "./stance.ts";

const commands = lazy(() => import("./assess-command.ts"));
const browsing = lazy(() => import("./assess-browsing.ts"));

/** The model has seen a mark in place of each key, and would write the mark over it. */
async function overwrittenKeys({ env }: Circumstances, { args }: Action, path: string): Promise<Finding[]> {
  if (!env.keys.areMarkedIn(args) || (await env.files.stat(path))?.kind !== "file") return [];
  const text = (await env.files.read(path)).toString();
  if (env.keys.hide(text) === text) return [];
  return [
    forbid(`${path} holds a key that is hidden from you, and this would lose it. Use edit on the other lines only.`),
  ];
}

async function assessEffect(now: Circumstances, action: Action, effect: Effect | undefined): Promise<Finding[]> {
  switch (effect?.kind) {
    case "read":
      return assessRead(now, effect.path);
    case "write":
      return [...assessWrite(now, effect.path), ...(await overwrittenKeys(now, action, effect.path))];
    case "run":
      return (await commands()).assessCommand(now, effect);
    case "browse":
      return (await browsing()).assessBrowsing(now, effect, action.by);
    default:
      return [concern(`What the tool ${action.tool} does is not known.`, [`tool(${action.tool})`])];
  }
}

async function assess(now: Circumstances, action: Action): Promise<Finding[]> {
  const names = (pattern: string): boolean => matchesWildcard(pattern, action.tool);
  const findings = limitsOn(now.rules, "tool", names);
  const ruled = allowedByRule(now.rules, "tool", names);
  for (const effect of action.effects ?? [undefined]) {
    // A tool that says what it does is judged by that, so `tool(*)` opens neither the network nor the disk.
    if (!effect && ruled) findings.push(ruled);
    else findings.push(...(await assessEffect(now, action, effect)));
  }
  return findings;
}

function nobodyToAsk(concerns: Concern[], always: string[] | undefined, doubt: string | undefined): Decision {
  const rules = always
    ? ` The user can allow it by adding ${JSON.stringify(always)} to permissions.allow in settings.json.`
    : "";
  const why = [...new Set(concerns.map(({ reason }) => reason)), doubt ?? []].flat().join(" ");
  const advice = "Go on without it if you can; otherwise stop and tell the user what you need.";
  return {
    verdict: "deny",
    by: "nobody",
    reason: `This needs approval, and nobody is here to give it. ${why} ${advice}${rules}`,
  };
}

/** `withdrawn` is aborted when the question no longer stands. */
async function settle(
  cairn: Cairn,
  stance: Stance,
  action: Action,
  concerns: Concern[],
  withdrawn: AbortSignal,
  signal: AbortSignal,
): Promise<Decision | undefined> {
  const { reviewModel } = cairn.settings;
  const crosses = [...new Set(concerns.map(({ reason }) => reason))];
  let doubt: string | undefined;
  if (reviewModel && stance.level === "auto" && concerns.every(({ kind }) => kind === "review")) {
    const { verdict, reason } = await review(cairn.session, reviewModel, action, crosses, withdrawn);
    if (withdrawn.aborted) return undefined;
    if (verdict !== "unclear")
      return { verdict, by: "reviewer", reason: verdict === "deny" ? `The reviewer refused this: ${reason}` : reason };
    doubt = reason;
  }
  const always = concerns.every((found) => found.always)
    ? [...new Set(concerns.flatMap((found) => found.always!))]
    : undefined;
  if (!cairn.ui.interactive) return nobodyToAsk(concerns, always, doubt);
  return askUser(cairn, action, { crosses, review: doubt, always }, withdrawn, signal);
}

async function decideOnce(
  cairn: Cairn,
  stance: Stance,
  action: Action,
  withdrawn: AbortSignal,
  signal: AbortSignal,
): Promise<Decision | undefined> {
  const {
    level,
    since,
    rules: { allow, ask, deny },
  } = stance;
  const { env, session } = cairn;
  const logged = (decision: Decision | undefined): Decision | undefined => {
    if (decision) session.record("cairn:decision", { toolCallId: action.callId, tool: action.tool, ...decision });
    return decision;
  };
  const rules = {
    allow: parseRules([...allow, ...(await rememberedRules(env))]),
    ask: parseRules(ask),
    deny: parseRules(deny),
  };
  const isSandboxed = action.effects?.some(({ kind }) => kind === "run") === true && stance.isSandboxed;
  const findings = await assess(
    { env, level, rules, isSandboxed, since, userWords: () => session.userWords(), signal },
    action,
  );
  if (withdrawn.aborted) return undefined;

  const decided = findings.flatMap((found) =>
    "by" in found ? { verdict: found.kind, by: found.by, reason: found.reason } : [],
  );
  const denial = decided.find(({ verdict }) => verdict === "deny");
  if (denial) return logged(denial);
  if (level === "full") return { verdict: "allow", by: "level", reason: "The level is full." };
  const concerns = findings.filter((found): found is Concern => !("by" in found));
  if (concerns.length > 0) return logged(await settle(cairn, stance, action, concerns, withdrawn, signal));
  const used = new Set(decided.filter(({ by }) => by === "rule").map(({ reason }) => reason));
  if (used.size > 0) return logged({ verdict: "allow", by: "rule", reason: [...used].join(", ") });
  return (
    decided.find(({ by }) => by !== "policy") ??
    decided[0] ?? { verdict: "allow", by: "policy", reason: "It does nothing." }
  );
}

/** A change of level withdraws the question, and the step is judged again. */
export async function decide(cairn: Cairn, stance: Stance, action: Action, signal: AbortSignal): Promise<Decision> {
  while (!signal.aborted) {
    const question = new AbortController();
    const withdraw = (): void => question.abort();
    stance.pending.add(withdraw);
    signal.addEventListener("abort", withdraw);
    try {
      const decision = await decideOnce(cairn, stance, action, question.signal, signal);
      if (decision) return decision;
    } finally {
      stance.pending.delete(withdraw);
      signal.removeEventListener("abort", withdraw);
    }
  }
  return { verdict: "deny", by: "user", reason: "The run was stopped." };
}

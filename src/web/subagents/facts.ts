// What the page says of a subagent, wherever it shows one.
import { promptTokens } from "../../protocol/messages.ts";
import type { Tone } from "../../protocol/panels.ts";
import { hasReported, type Subagent } from "../../protocol/subagents.ts";
import { ACTIVITIES, describeCall, describeDuration } from "../../view/describe.ts";
import { isAtWork, isInLine, runningCall } from "../../view/subagents.ts";
import { t, tokenCount } from "../i18n/index.ts";
import { type Label, labelOf, STANDINGS, toolName } from "../i18n/labels.ts";

const REPORTED: Label = { text: "Reported", tone: "plain", icon: "dash" };
const IN_LINE: Label = { text: "Waiting for its turn", tone: "muted", icon: "clock" };

export function standingOf(subagent: Subagent, isUnsure: boolean): { text: string; tone: Tone } {
  const { end, view } = subagent;
  let label = STANDINGS.running;
  if (end) label = hasReported(end) ? REPORTED : labelOf(end.outcome);
  else if (isUnsure) label = STANDINGS.unknown;
  else if (!isAtWork(subagent)) label = STANDINGS.interrupted;
  else if (view?.phase.kind === "waiting") label = STANDINGS.waiting;
  else if (view && isInLine(view)) label = IN_LINE;
  return { text: t(label.text), tone: label.tone };
}

/** What one that is at work is doing, in a line. */
export function activityOf({ view }: Subagent): string {
  if (!view || isInLine(view)) return "";
  const call = runningCall(view);
  if (call) return toolName(call.tool) + describeCall(call.tool, call.args).slice(call.tool.length);
  const written = view.draft?.at(-1);
  if (written?.kind === "text" && written.text.trim()) return written.text.trimEnd().slice(-200).split("\n").at(-1)!;
  return view.phase.kind === "working" ? t(ACTIVITIES[view.phase.activity]) : "";
}

export function figuresOf(subagent: Subagent, now: number): string {
  const { end, view, at } = subagent;
  const usage = end?.usage ?? view?.usage;
  const tokens = usage ? promptTokens(usage) + usage.output : 0;
  const time = end?.durationMs ?? (isAtWork(subagent) ? Math.max(0, now - at) : undefined);
  return [
    end && (end.steps === 1 ? t("1 step") : t("{n} steps", { n: end.steps })),
    tokens > 0 && t("{n} tokens", { n: tokenCount(tokens) }),
    time !== undefined && describeDuration(time),
  ]
    .filter(Boolean)
    .join(" · ");
}

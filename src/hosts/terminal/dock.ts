// What stands around the editor: the work in hand above it, and the footer below.
import type { Subagent } from "../../protocol/subagents.ts";
import type { View, Widget } from "../../protocol/view.ts";
import { describeCall, describeDuration, describePhase, describeSubagent } from "../../view/describe.ts";
import { isUnfinished } from "../../view/rows.ts";
import { isAtWork } from "../../view/subagents.ts";
import { layOutGraph } from "./graph.ts";
import { hints } from "./keys.ts";
import { bold, mark, muted, paint, toned } from "./paint.ts";
import { apart, coloured, count, line } from "./text.ts";
import { known, t } from "./words.ts";

export const SPINNER = { frames: Array.from("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"), intervalMs: 120 };
const MOST = { tasks: 4, subagents: 4, queued: 4, widgetLines: 10 };
const LEVEL_NAMES = { ask: "Ask first", auto: "Auto", full: "Full access" } as const;
const DOT = " · ";

export const isBusy = ({ phase }: View): boolean => phase.kind !== "idle" && phase.kind !== "settled";

function few(lines: string[], most: number): string[] {
  return lines.length <= most + 1 ? lines : [...lines.slice(0, most), muted(`   … +${lines.length - most}`)];
}

export function spinner({ look }: View, now: number): string {
  const { frames = SPINNER.frames, intervalMs } = look?.workingIndicator ?? {};
  const frame = frames[Math.floor(now / (intervalMs || SPINNER.intervalMs)) % frames.length];
  return frame ? `${paint("accent", coloured(frame))} ` : "";
}

export function drawPhase(view: View, now: number, hint: string): string[] {
  const { phase, look } = view;
  if (phase.kind === "settled" && isUnfinished(phase.outcome)) return [muted(` ${t("/continue carries on")}`)];
  if (!isBusy(view)) return [];
  if (phase.kind === "waiting") return [` ${mark("warning")} ${toned("warning", t("Needs you"))}`];
  const isRetry = phase.kind === "retrying";
  const own = phase.kind === "working" && look?.workingMessage;
  const words = own ? coloured(own) : toned(isRetry ? "warning" : "plain", known(describePhase(phase, now)));
  return [
    ` ${spinner(view, now)}${words}  ${muted(hint)}`,
    ...(isRetry ? [muted(`   ${line(known(phase.error))}`)] : []),
  ];
}

export function subagentLine(subagent: Subagent, now: number): string {
  const { id, brief, view, at, end } = subagent;
  const { text, tone } = describeSubagent(subagent, now);
  const call = view?.items[view.openCalls[0] ?? -1];
  const doing = tone === "active" && call?.kind === "call" ? describeCall(call.tool, call.args) : known(text);
  const time = end || isAtWork(subagent) ? describeDuration(end?.durationMs ?? Math.max(0, now - at)) : "";
  return `${mark(tone)} ${bold(line(id))} ${muted(time)}  ${toned(tone, line(doing).slice(0, 50))}  ${muted(line(brief))}`;
}

/** A graph is shown for as long as some of it is unfinished or in doubt. What is only in doubt is counted, not listed. */
function drawGraphs({ panels }: View, width: number, isBrief: boolean): string[] {
  return panels.flatMap(({ panel }) => {
    if (panel.kind !== "graph") return [];
    const { nodes } = panel;
    const left = nodes.filter(({ tone }) => tone === "active" || tone === "bad");
    const doubted = nodes.filter(({ tone }) => tone === "warning");
    if (left.length + doubted.length === 0) return [];
    const doubts = [...new Set(doubted.map(({ badge }) => badge))].map((name) => {
      const { length } = doubted.filter(({ badge }) => badge === name);
      return muted(DOT) + toned("warning", line(known(`${length} ${name ?? "!"}`)));
    });
    const title = ` ${bold(line(known(panel.title)))} ${muted(`${nodes.length - left.length}/${nodes.length}`)}${doubts.join("")}`;
    const rows = isBrief ? [] : layOutGraph(left).map(({ label }) => ` ${label}`);
    return [apart(title, muted(hints(["app.panels", t("show")])), width - 1), ...few(rows, MOST.tasks)];
  });
}

function drawSubagents({ subagents }: View, width: number, now: number): string[] {
  const lines = subagents.filter(isAtWork).map((subagent, index) => {
    const hint = index === 0 ? muted(hints(["app.agents", t("watch")])) : "";
    return apart(` ${subagentLine(subagent, now)}`, hint, width - 1);
  });
  return few(lines, MOST.subagents);
}

export function drawQueue({ queue }: View, width: number, hint: string, when = t("Next step")): string[] {
  const texts = [
    ...queue.steering.map((text) => ` ${paint("accent", `↳ ${when}`)}  ${line(text)}`),
    ...queue.followUp.map((text) => ` ${muted(`↳ ${t("Afterwards")}`)}  ${line(text)}`),
  ];
  const lines = texts.map((text, index) => apart(text, index === 0 ? muted(hint) : "", width - 1));
  return few(lines, MOST.queued);
}

export function drawWidgets({ widgets }: View, place: Widget["placement"]): string[] {
  const drawn = ({ lines }: Widget): string[] =>
    few(
      lines.map((each) => ` ${coloured(each)}`),
      MOST.widgetLines,
    );
  return widgets.filter(({ placement }) => placement === place).flatMap(drawn);
}

export function drawWork(view: View, width: number, now: number, isBrief: boolean): string[] {
  return [
    ...drawGraphs(view, width, isBrief),
    ...drawSubagents(view, width, now),
    ...drawPhase(view, now, hints(["app.interrupt", t("stop")])),
    ...drawQueue(view, width, hints(["app.message.dequeue", t("take back")])),
    ...drawWidgets(view, "aboveEditor"),
  ];
}

function meters({ context, cacheHitRate, tokensPerSecond, usage }: View): string {
  const percent = Math.round(context?.percent ?? 0);
  const tone = percent >= 90 ? "bad" : percent >= 70 ? "warning" : "muted";
  const rest = [
    usage.totalTokens > 0 && `↑${count(usage.input + usage.cacheWrite)} ↓${count(usage.output)}`,
    cacheHitRate !== undefined && t("{n}% cached", { n: Math.round(cacheHitRate * 100) }),
    tokensPerSecond !== undefined && t("{n} tok/s", { n: count(tokensPerSecond) }),
    usage.cost.total > 0 && `$${usage.cost.total.toFixed(3)}`,
  ];
  const used = context && toned(tone, t("{n}% of {window}", { n: percent, window: count(context.contextWindow) }));
  return [used, ...rest.map((part) => part && muted(part))].filter(Boolean).join(muted(DOT));
}

function stance({ permissions }: View): string {
  if (!permissions) return "";
  const { level, protection } = permissions;
  const name = t(LEVEL_NAMES[level]);
  const bare = protection?.sandbox === "none" ? muted(DOT) + toned("warning", t("No sandbox")) : "";
  return toned(level === "full" ? "warning" : "muted", name) + bare;
}

/** `shown` is the session itself, or the subagent that is being watched. */
export function drawFooter(view: View, shown: View, width: number, userHome: string): string[] {
  const { cwd, name } = view.session;
  const isInHome = cwd.startsWith(userHome) && /^([\\/]|$)/.test(cwd.slice(userHome.length));
  const place = [isInHome ? `~${cwd.slice(userHome.length)}` : cwd, name].filter(Boolean).join(DOT);
  const { model, thinkingLevel } = shown;
  const thinking = model?.reasoning ? DOT + known(thinkingLevel) : "";
  const statuses = view.statuses.map(({ text }) => coloured(text)).join(muted(DOT));
  return [
    apart(` ${muted(line(place))}`, stance(view), width - 1),
    apart(` ${meters(shown)}`, muted(model ? line(model.id) + thinking : t("No model is connected yet")), width - 1),
    ...(statuses ? [` ${statuses}`] : []),
  ];
}

// Draws a tool call: one line, and under it as much of the result as is worth a glance.
import { textOf } from "../../protocol/messages.ts";
import type { ItemOf } from "../../protocol/view.ts";
import { CALL_STATES, describeCall } from "../../view/describe.ts";
import { linesOfPatch } from "../../view/patch.ts";
import { untagged } from "../../view/tags.ts";
import { drawBody } from "./body.ts";
import { diffCount, drawDiff } from "./diff.ts";
import { keyOf } from "./keys.ts";
import { bold, mark, muted, paint, toned } from "./paint.ts";
import { clip, line, safe, widthOf, wrap } from "./text.ts";
import { known, t } from "./words.ts";

export interface Fit {
  width: number;
  isUnfolded: boolean;
}

const FOLDED = { output: 5, diff: 16 };
/** When these succeed, their one line says it all. */
const QUIET = new Set(["read", "ls", "find", "grep", "task", "compact"]);
const INDENT = "   ";

const more = (n: number): string =>
  muted(`${INDENT}… ${t("{n} more lines ({key})", { n, key: keyOf("app.tools.expand") })}`);

function folded<Line>(all: Line[], { isUnfolded }: Fit, draw: (lines: Line[]) => string[]): string[] {
  if (isUnfolded || all.length <= FOLDED.diff + 1) return draw(all);
  return [...draw(all.slice(0, FOLDED.diff)), more(all.length - FOLDED.diff)];
}

/** Folded, it keeps a few lines from one end, and no blank ones. */
export function drawOutput(text: string, { width, isUnfolded }: Fit, keep: "start" | "end"): string[] {
  if (text.trim() === "") return [];
  const whole = text.trimEnd().split(/\r?\n/);
  if (isUnfolded) return whole.flatMap((each) => wrap(paint("toolOutput", safe(each)), width, INDENT));
  const all = whole.filter((each) => each.trim() !== "");
  const hidden = all.length > FOLDED.output + 1 ? all.length - FOLDED.output : 0;
  const kept = keep === "end" ? all.slice(hidden) : all.slice(0, all.length - hidden);
  // A lone line is often an error's whole sentence.
  const rows = all.length > 2 ? 1 : 3;
  const drawn = kept.flatMap((each) => {
    const painted = paint("toolOutput", safe(each.slice(0, width * rows + 1)));
    const wrapped = wrap(painted, width, INDENT);
    return wrapped.length <= rows ? wrapped : [clip(INDENT + painted, width - 1)];
  });
  if (hidden === 0) return drawn;
  return keep === "end" ? [more(hidden), ...drawn] : [...drawn, more(hidden)];
}

export function heading(sign: string, title: string, subject: string, after: string, width: number): string {
  const start = ` ${sign} ${bold(paint("toolTitle", title))} ${subject}`.trimEnd();
  return after ? `${clip(start, width - widthOf(after) - 3)}  ${after}` : clip(start, width - 1);
}

export function drawCall(call: ItemOf<"call">, fit: Fit): string[] {
  const { tool, state, output } = call;
  const { width, isUnfolded } = fit;
  const args = call.runningArgs ?? call.args;
  const { tone, text: standing } = CALL_STATES[state];
  const patch = (output?.details as { patch?: unknown } | null | undefined)?.patch;
  const changes = typeof patch === "string" && state === "succeeded" ? linesOfPatch(patch) : [];
  const subject = line(output?.drawing?.title ?? describeCall(tool, args).slice(tool.length));
  const after = state === "succeeded" ? diffCount(changes) : toned(tone, known(standing));
  const head = heading(mark(tone), tool === "bash" ? "$" : line(tool), subject, after, width);

  const body = output?.drawing?.body;
  if (body) return [head, ...folded(drawBody(body, width, INDENT), fit, (lines) => lines)];
  if (changes.length > 0) return [head, ...folded(changes, fit, (lines) => drawDiff(lines, width, INDENT))];
  if (!isUnfolded && state === "succeeded" && QUIET.has(tool)) return [head];
  const asked = tool === "bash" ? args.command : tool === "agent" && args.prompt;
  const request = typeof asked === "string" ? asked : JSON.stringify(args);
  const isRequestShown = isUnfolded && tool !== "read" && !head.includes(request);
  const pictures = (output?.content ?? []).filter(({ type }) => type === "image");
  return [
    head,
    ...(isRequestShown ? wrap(safe(request), width, INDENT) : []),
    ...(isUnfolded ? (call.repairs ?? []) : []).flatMap(({ text }) => wrap(muted(`↻ ${line(text)}`), width, INDENT)),
    ...drawOutput(
      untagged(textOf(output?.content ?? [])),
      fit,
      tool === "bash" || state === "running" ? "end" : "start",
    ),
    ...pictures.map(() => muted(`${INDENT}[${t("Picture")}]`)),
  ];
}

// Draws the rows of a transcript. A row that is not worth showing has no lines.
import type { BashExecutionMessage, Content } from "../../protocol/messages.ts";
import type { Outcome } from "../../protocol/outcome.ts";
import type { DraftBlock, Item, ItemOf } from "../../protocol/view.ts";
import { describeNote, describeOutcome, gistOf, NOTICE_TONES } from "../../view/describe.ts";
import { attachedIn, untagged } from "../../view/tags.ts";
import { drawCall, drawOutput, type Fit, heading } from "./calls.ts";
import { bold, italic, mark, muted, paint, toned } from "./paint.ts";
import type { Prose } from "./prose.ts";
import { clip, count, line, pad, safe, wrap } from "./text.ts";
import { known, t } from "./words.ts";

export interface Look extends Fit {
  showsThinking: boolean;
  /** Stands for folded thinking, in place of its first words. */
  thinkingLabel?: string;
  prose(): Prose;
}

const LIVE_THINKING_LINES = 3;
const LONGEST_FOLDED_PROMPT = 4000;

const thought = (text: string): string => italic(paint("thinkingText", text));

function drawThinking(text: string, { width, showsThinking, thinkingLabel }: Look, isLive: boolean): string[] {
  if (text.trim() === "") return [];
  if (showsThinking) return wrap(thought(safe(text.trim())), width);
  if (thinkingLabel || !isLive) return [` ${thought(clip(line(thinkingLabel ?? text), width - 2))}`];
  // Whole paragraphs wrap the same way from one token to the next.
  const start = text.lastIndexOf("\n", text.length - width * LIVE_THINKING_LINES) + 1;
  return wrap(thought(safe(text.slice(start).trim())), width).slice(-LIVE_THINKING_LINES);
}

function attachmentLabel(block: Content): string {
  if (block.type === "image") return muted(`[${t("Picture")}]`);
  const attached = attachedIn(block.text);
  const label = line(attached.kind === "text" ? attached.text.split("\n", 1)[0]! : attached.name);
  return muted(attached.kind === "skill" ? `/skill:${label}` : `[${t("Attachment")}] ${label}`);
}

function drawUser({ text, attachments, origin = "user" }: ItemOf<"user">, look: Look): string[] {
  if (origin !== "user" && origin !== "parent")
    return drawAside(t(origin === "subagent" ? "Report of a subagent" : "Note to the model"), text, look);
  const shown =
    look.isUnfolded || text.length <= LONGEST_FOLDED_PROMPT ? text : `${text.slice(0, LONGEST_FOLDED_PROMPT)} …`;
  const parts = [bold(paint("userMessageText", safe(shown))), ...attachments.map(attachmentLabel)];
  // A subagent's brief is the model's words, and has another bar than the user's.
  const bar = origin === "user" ? `${paint("accent", "▌")} ` : `${paint("customMessageLabel", "┆")} `;
  return wrap(parts.filter(Boolean).join("\n"), look.width, bar, bar).map((each) =>
    paint("userMessageBg", pad(each, look.width)),
  );
}

function drawReply({ text, thinking, stopReason, error }: ItemOf<"reply">, look: Look): string[] {
  const failure = `${t("The request failed")}: ${safe(known(error ?? ""))}`;
  const parts = [
    drawThinking(thinking, look, false),
    text.trim() ? look.prose()(text.trim(), look.width) : [],
    stopReason === "error" ? wrap(toned("bad", failure), look.width, ` ${mark("bad")} `) : [],
  ];
  return parts.filter(({ length }) => length > 0).flatMap((part, index) => (index > 0 ? ["", ...part] : part));
}

/** One line until it is unfolded. */
function drawAside(title: string, text: string, look: Look): string[] {
  const words = untagged(text).trim();
  const head = ` ${paint("customMessageLabel", `◆ ${line(title)}`)}`;
  if (look.isUnfolded) return [clip(head, look.width), ...drawOutput(words, look, "start")];
  return [clip(`${head}  ${muted(line(known(gistOf(words))))}`, look.width - 1)];
}

function drawNote(note: ItemOf<"note">, look: Look): string[] {
  const { source } = note;
  const { title, text } = describeNote(note);
  if (!source.startsWith("cairn:")) return [...drawAside(source, "", look), ...look.prose()(text, look.width)];
  return drawAside(t(title), text, look);
}

/** The user asked for this output, so more of it is shown than of the model's commands. */
export function drawBash(
  run: Pick<BashExecutionMessage, "command" | "output" | "excludeFromContext"> & Partial<BashExecutionMessage>,
  { width, isUnfolded }: Fit,
): string[] {
  const { command, output, exitCode, cancelled, excludeFromContext } = run;
  const ending = cancelled ? toned("warning", t("Interrupted")) : exitCode ? toned("bad", `exit ${exitCode}`) : "";
  const head = heading(paint("bashMode", excludeFromContext ? "!!" : "!"), line(command), "", ending, width);
  const isShort = output.length < 4000 && output.split("\n").length <= 40;
  return [head, ...drawOutput(output, { width, isUnfolded: isUnfolded || isShort }, "end")];
}

export function drawOutcome(outcome: Outcome, width: number): string[] {
  const { text, tone } = describeOutcome({ ...outcome, reason: "" });
  const report = outcome.status === "completed" ? outcome.report : undefined;
  const isSlight = tone === "plain" && !report;
  const title = isSlight ? muted(known(text)) : bold(toned(tone, known(text)));
  const reason = outcome.reason ? `  ${safe(known(outcome.reason))}` : "";
  return [
    ...wrap(title + reason, width, ` ${mark(isSlight ? "muted" : tone)} `),
    ...(report ? wrap(muted(safe(known(report))), width, "   ") : []),
  ];
}

export function drawItem(item: Item, look: Look): string[] {
  switch (item.kind) {
    case "user":
      return drawUser(item, look);
    case "reply":
      return drawReply(item, look);
    case "call":
      return drawCall(item, look);
    case "note":
      return drawNote(item, look);
    case "bash":
      return drawBash(item.run, look);
    case "compaction":
      return drawAside(t("Compacted from {tokens} tokens", { tokens: count(item.tokensBefore) }), item.summary, look);
    case "branch":
      return drawAside(t("From another branch"), item.summary, look);
    case "notice": {
      const tone = NOTICE_TONES[item.level];
      return wrap(toned(tone, safe(known(item.text))), look.width, ` ${mark(tone)} `);
    }
    case "outcome":
      return drawOutcome(item.outcome, look.width);
  }
}

export function drawDraft({ kind, text, tool = "" }: DraftBlock, look: Look): readonly string[] {
  if (kind === "thinking") return drawThinking(text, look, true);
  if (kind === "text") return text.trim() ? look.prose()(text.trim(), look.width) : [];
  const progress = muted(t("being written, {n} characters so far", { n: count(text.length) }));
  return [heading(mark("active"), line(tool), progress, "", look.width)];
}

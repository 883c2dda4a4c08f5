// The words that every screen uses. They hold text from models and tools, which each screen makes safe in its own way.
import type { Notice } from "../protocol/entries.ts";
import type { Arguments } from "../protocol/messages.ts";
import type { Outcome, Verdict } from "../protocol/outcome.ts";
import type { Tone } from "../protocol/panels.ts";
import { hasReported, type Subagent } from "../protocol/subagents.ts";
import type { Activity, CallState, ItemOf, Phase } from "../protocol/view.ts";
import { isInLine } from "./subagents.ts";
import { untagged } from "./tags.ts";

export interface Label {
  text: string;
  tone: Tone;
}

type NoteTitle = "Sent back: not done yet" | "Check given to the model" | "Note to the model";

const MAX_SUBJECT = 200;
/** The arguments that best say what a call is about, whatever the tool. */
const SUBJECTS = ["command", "action", "tool", "pattern", "path", "id", "text", "search", "prompt"];

/** One line, such as `read src/app.ts:40-59` or `bash npm test`. */
export function describeCall(tool: string, args: Arguments): string {
  // A call that is routed to another tool has that one's arguments in `args`.
  const routed = args.args && typeof args.args === "object" ? subjectOf(args.args as Arguments) : "";
  const subject = `${subjectOf(args)} ${routed}`;
  const [line = ""] = subject.trim().slice(0, MAX_SUBJECT).split(/\r?\n/, 1);
  const more = line.length < subject.trim().length ? " …" : "";
  return `${tool} ${line}${more}${tool === "read" ? lineRange(args) : ""}`.trim();
}

function subjectOf(args: Arguments): string {
  const named = SUBJECTS.map((key) => args[key]).filter((value) => typeof value === "string");
  return named.join(" ") || Object.values(args).find((value) => typeof value === "string") || "";
}

function lineRange({ offset, limit }: Arguments): string {
  const first = typeof offset === "number" ? offset : 1;
  if (typeof limit === "number") return `:${first}-${first + limit - 1}`;
  return first > 1 ? `:${first}-` : "";
}

/** The first sentence of a note or a summary that says something, without its Markdown. */
export function gistOf(text: string): string {
  const lines = text
    .trim()
    .slice(0, 5 * MAX_SUBJECT)
    .split("\n");
  const line = lines.find((each) => /^\s*[^\s#]/.test(each)) ?? lines[0]!;
  return line
    .trim()
    .slice(0, MAX_SUBJECT)
    .replace(/^[-*] |`|\*\*|:$|\. [A-Z].*/g, "");
}

export function describeNote({ source, text }: ItemOf<"note">): { title: NoteTitle; text: string } {
  const words = untagged(text);
  if (source === "cairn:gate") return { title: "Sent back: not done yet", text: words.replace("Not done: ", "") };
  return { title: text.startsWith("<cairn:checks>") ? "Check given to the model" : "Note to the model", text: words };
}

export const CALL_STATES: Record<CallState, Label> = {
  requested: { text: "requested", tone: "muted" },
  awaiting: { text: "awaiting approval", tone: "warning" },
  running: { text: "running", tone: "active" },
  succeeded: { text: "succeeded", tone: "plain" },
  failed: { text: "failed", tone: "bad" },
  interrupted: { text: "interrupted", tone: "warning" },
  denied: { text: "denied", tone: "warning" },
  skipped: { text: "skipped", tone: "muted" },
  unknown: { text: "outcome unknown", tone: "warning" },
};

export const NOTICE_TONES: Record<Notice["level"], Tone> = { info: "muted", warning: "warning", error: "bad" };

const ENDINGS: Record<Verdict | "failed" | "interrupted", Label> = {
  verified: { text: "Verified", tone: "good" },
  unchecked: { text: "Finished, unchecked", tone: "plain" },
  unmet: { text: "Not done", tone: "bad" },
  blocked: { text: "Blocked", tone: "warning" },
  failed: { text: "Failed", tone: "bad" },
  interrupted: { text: "Interrupted", tone: "warning" },
};

export function describeOutcome(outcome: Outcome): Label {
  const { text, tone } = ENDINGS[outcome.status === "completed" ? outcome.verdict : outcome.status];
  return { text: outcome.reason ? `${text}: ${outcome.reason}` : text, tone };
}

export const ACTIVITIES = {
  prefill: "Waiting for the model",
  thinking: "Thinking",
  writing: "Writing",
  tools: "Running tools",
  subagents: "Waiting for subagents",
  finishing: "Finishing",
} as const satisfies Record<Activity, string>;

export function describePhase(phase: Phase, now: number): string {
  switch (phase.kind) {
    case "idle":
      return "Idle";
    case "accepted":
      return "Accepted";
    case "working": {
      const silence = phase.activity === "prefill" && phase.since ? now - phase.since : 0;
      return ACTIVITIES[phase.activity] + (silence >= 1000 ? ` for ${describeDuration(silence)}` : "");
    }
    case "retrying": {
      const wait = Math.ceil((phase.until - now) / 1000) * 1000;
      const when = wait > 0 ? ` in ${describeDuration(wait)}` : "";
      return `Retrying${when} (${phase.attempt} of ${phase.maxAttempts})`;
    }
    case "compacting":
      return "Compacting";
    case "waiting":
      return "Waiting for you";
    case "settled":
      return describeOutcome(phase.outcome).text;
  }
}

/** Where a subagent stands. One that finished has only reported: nothing has checked its work. */
export function describeSubagent(
  { end, isCutOff, view }: Pick<Subagent, "end" | "isCutOff" | "view">,
  now: number,
): Label {
  if (end && hasReported(end)) return { text: "Reported", tone: "plain" };
  if (end) return describeOutcome(end.outcome);
  if (isCutOff || !view) return ENDINGS.interrupted;
  if (isInLine(view)) return { text: "Waiting for its turn", tone: "muted" };
  return { text: describePhase(view.phase, now), tone: view.phase.kind === "waiting" ? "warning" : "active" };
}

/** `7s`, `2m 05s`, `1h 20m`. */
export function describeDuration(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  const rest = (count: number): string => String(count % 60).padStart(2, "0");
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m ${rest(seconds)}s` : `${Math.floor(minutes / 60)}h ${rest(minutes)}m`;
}

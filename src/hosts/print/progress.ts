import type { NumberedEvent } from "../../protocol/events.ts";
import type { Tone } from "../../protocol/panels.ts";
import { hasReported } from "../../protocol/subagents.ts";
import type { Item, View } from "../../protocol/view.ts";
import {
  CALL_STATES,
  describeCall,
  describeDuration,
  describePhase,
  describeSubagent,
  type Label,
} from "../../view/describe.ts";
import { forgetRows } from "../../view/forget.ts";
import { reduce } from "../../view/reduce.ts";
import { isAtWork, runningCall, subagentIn } from "../../view/subagents.ts";
import { terminalLine, terminalText } from "../../view/terminal-text.ts";

const FRAME_MS = 125;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const ERASE_LINE = "\r\x1b[K";
const COLOURS: Record<Tone, number> = { plain: 0, muted: 2, active: 36, good: 32, warning: 33, bad: 31 };

/** A line for each call that has ended, above one status line that is redrawn in place. */
export class Progress {
  readonly #view: View;
  readonly #write: (text: string) => void;
  readonly #columns: () => number;
  readonly #startedAt = Date.now();
  readonly #timer = setInterval(() => this.#drawStatus(), FRAME_MS);
  /** How many of the view's items have had their turn. */
  #shown: number;

  constructor(view: View, write: (text: string) => void, columns: () => number) {
    this.#view = view;
    this.#write = write;
    this.#columns = columns;
    this.#shown = view.items.length;
  }

  show(event: NumberedEvent, remark: Label | undefined): void {
    const { items } = reduce(this.#view, event);
    if (event.type === "session_changed") this.#shown = items.length;
    // A call's line waits for the end of its result message, which lists its repairs.
    const awaitsResult = event.type === "tool_execution_end" || event.type === "message_start";
    for (let item; !awaitsResult && (item = items[this.#shown]) && !isUnderWay(item); this.#shown++) {
      const line = lineFor(item);
      if (line) this.#print({ ...line, text: this.#fit(line.text) });
    }
    const ofSubagent = subagentLine(this.#view, event);
    if (ofSubagent) this.#print({ ...ofSubagent, text: this.#fit(ofSubagent.text) });
    if (event.type === "compaction_end" && this.#shown === items.length && forgetRows(this.#view)) this.#shown = 0;
    if (remark) this.#print({ ...remark, text: terminalText(remark.text) });
  }

  end(): void {
    clearInterval(this.#timer);
    this.#write(ERASE_LINE);
  }

  #print({ text, tone }: Label): void {
    const [first = "", ...rest] = text.split("\n");
    this.#write(`${ERASE_LINE}${[paint(first, tone), ...rest].join("\n")}\n`);
    this.#drawStatus();
  }

  #drawStatus(): void {
    const { phase, subagents, context } = this.#view;
    if (phase.kind === "idle" || phase.kind === "settled") return;
    const now = Date.now();
    const elapsed = now - this.#startedAt;
    const call = runningCall(this.#view);
    const doing = call ? describeCall(call.tool, call.runningArgs ?? call.args) : describePhase(phase, now);
    const others = subagents.filter(isAtWork).map((one) => `${one.id}: ${describeSubagent(one, now).text}`);
    const facts = [
      describeDuration(elapsed),
      ...(call?.tool === "agent" && others.length > 0 ? [] : [doing]),
      ...others,
    ];
    if (context && !call && context.percent >= 1) facts.push(`context ${Math.round(context.percent)}%`);
    const spinner = SPINNER[Math.floor(elapsed / FRAME_MS) % SPINNER.length];
    this.#write(ERASE_LINE + paint(this.#fit(`${spinner} ${facts.join(" · ")}`), "active"));
  }

  /** A status line that wrapped could not be erased, so all that is not ASCII is taken to be two columns wide. */
  #fit(text: string): string {
    let room = this.#columns() - 3;
    let fitted = "";
    for (const character of terminalLine(text)) {
      room -= character < "\x7f" ? 1 : 2;
      if (room < 0) return `${fitted}…`;
      fitted += character;
    }
    return fitted;
  }
}

function isUnderWay(item: Item): boolean {
  return item.kind === "call" && ["requested", "awaiting", "running"].includes(item.state);
}

function lineFor(item: Item): Label | undefined {
  if (item.kind === "compaction") return { text: `· compacted ${item.tokensBefore} tokens`, tone: "muted" };
  if (item.kind !== "call" && item.kind !== "reply") return undefined;
  const repairs = item.repairs?.map(({ text }) => text).join("; ");
  if (item.kind === "reply") return repairs ? { text: `· (${repairs})`, tone: "muted" } : undefined;
  const call = describeCall(item.tool, item.args) + (repairs ? ` (${repairs})` : "");
  if (item.state === "succeeded") return { text: `· ${call}`, tone: "muted" };
  const { text, tone } = CALL_STATES[item.state];
  return { text: `! ${text}: ${call}`, tone };
}

/** A subagent's start, each call of its that has ended, and its report. Any other end is a remark. */
function subagentLine(view: View, event: NumberedEvent): Label | undefined {
  if (event.type === "subagent_start")
    return { text: `${event.id} starts: ${event.brief.slice(0, 200).split("\n", 1)[0]}`, tone: "muted" };
  if (event.type === "subagent_end" && hasReported(event))
    return { text: `${event.id} ${describeSubagent({ end: event }, 0).text}`, tone: "muted" };
  if (event.type !== "subagent_event" || event.event.type !== "message_end") return undefined;
  const { message } = event.event;
  if (message.role !== "toolResult") return undefined;
  const call = subagentIn(view, event.id)?.view?.items.findLast(
    (item) => item.kind === "call" && item.callId === message.toolCallId,
  );
  const line = call && lineFor(call);
  return line && { ...line, text: `${event.id} ${line.text}` };
}

function paint(text: string, tone: Tone): string {
  return process.env.NO_COLOR ? text : `\x1b[${COLOURS[tone]}m${text}\x1b[0m`;
}

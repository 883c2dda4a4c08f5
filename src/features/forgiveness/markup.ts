// Sorts a reply's text into prose, thinking and calls as it streams. Prose is held only while it may be the start of a mark.
// From the first sign of a call, the rest waits for the end of the reply, which alone shows whether the call is whole.
import type { ModelRequest, ReplyPart } from "../../api/model.ts";
import { textOf } from "../../protocol/messages.ts";
import { ECHOES, FORMS, FRAMING, HARMONY_RECIPIENT, LONE_THINKING_CLOSER, OPENERS, THINKING } from "./forms.ts";
import { type LeakedCall, markAt, readCalls } from "./leaked-calls.ts";
import { matchAt, pastSpace } from "./loose-json.ts";
import { toolMeant } from "./names.ts";
import { quoteTest } from "./quotes.ts";
import type { Channel } from "./runaway.ts";

const FORM_MARKS = Object.values(FORMS).flatMap(({ marks }) => marks);
const AFTER_NAME = Object.values(FORMS).flatMap(({ marks, isNameFirst }) => (isNameFirst ? marks : []));
const MARKS = [...OPENERS, ...FORM_MARKS, ...THINKING.keys(), LONE_THINKING_CLOSER, ...FRAMING];
/** These count only at the start, or straight after thinking or a call. */
const FIRST_MARKS = [...MARKS, ...ECHOES];
const LATER_MARKS = MARKS.filter((mark) => mark !== HARMONY_RECIPIENT);
const SUMMARY = "<cairn:summary>";

/** A note's tag on a line of its own. The model's earlier copies come back to it escaped. */
const NOTE = { whole: /^(<|&lt;)cairn:[\w-]+>\n/, start: /^(<|&lt;)cairn:[\w-]*>?$/, marks: ["<cairn:", "&lt;cairn:"] };

const NOTABLE = /[<[{`~\n]/g;
const RUN = /`+|~+/y;
/** How far past a mark a decision may look. */
const LOOKAHEAD = 200;
const AFTER_OPENER = { call: /^\s*(?:[{[<]|```|[\w.:-]+\s*[{[<])/, unsure: /^\s*(?:[\w.:-]+\s*|`+)?$/ };
const JSON_START = {
  named: /^(?:\[\s*)?\{\s*["']?(?:name|tool|tool_name|function)["']?\s*:\s*["']([\w.:-]+)["']/,
  nested:
    /^(?:\[\s*)?\{\s*["']?(?:arguments|parameters|tool_calls|function["']?\s*:\s*\{|type["']?\s*:\s*["']function|id["']?\s*:\s*["']call)/,
  unsure: /^(?:\[\s*)?(?:\{\s*(?:["']?\w*["']?\s*(?::\s*(?:["'][\w.:-]*)?)?)?)?$/,
};

/** One mark may be the start of another, so a whole one proves nothing. */
const mayGrow = (marks: string[], text: string): boolean =>
  marks.some((mark) => mark !== text && mark.startsWith(text));

type Ending = "stop" | "length";
type Guess = "call" | "unsure" | "prose";

export class MarkupParser {
  /** Final only once the reply has ended: a late `</think>` takes them back. */
  calls: LeakedCall[] = [];
  /** The model has begun to write a note or a result itself. The rest of the reply is dropped. */
  isEcho = false;
  private text = "";
  private at = 0;
  private parts: ReplyPart[] = [];
  private ending: Ending | undefined;
  private isHolding = false;
  /** The text block that is open on the screen, and the start of its last line. */
  shown: string;
  private line: string;
  /** Set while nothing but space has followed the start, thinking or a call. */
  private gap: "start" | "markup" | undefined;
  private hasProse: boolean;
  hasThought: boolean;
  private thinkingCloser: string | undefined;
  private code: { run: string; isFence: boolean } | undefined;
  private readonly tools: ModelRequest["tools"];
  private readonly firstMarks: string[];
  private readonly isQuote: (markup: string) => boolean;

  /** `shown` is text with no markup in it that has been passed on already. */
  constructor({ tools, messages }: Pick<ModelRequest, "tools" | "messages">, shown = "", hasThought = false) {
    this.hasThought = hasThought;
    this.tools = tools;
    // Asked for a summary, a model may well dress it like the last one.
    const last = messages.at(-1);
    const isAskedForSummary = last?.role === "user" && textOf(last.content).startsWith("<cairn:compact>");
    this.firstMarks = isAskedForSummary ? [SUMMARY, ...FIRST_MARKS] : FIRST_MARKS;
    this.isQuote = quoteTest(messages);
    this.shown = shown;
    this.line = shown.slice(shown.lastIndexOf("\n") + 1).slice(0, LOOKAHEAD);
    this.hasProse = shown.trim() !== "";
    this.gap = this.hasProse ? undefined : "start";
  }

  get channel(): Channel {
    return this.thinkingCloser ? "thinking" : this.isHolding || this.code?.isFence ? "literal" : "text";
  }

  push(text: string): ReplyPart[] {
    this.text += text;
    return this.isHolding ? [] : this.scan();
  }

  /** The server has sent thinking or a call of its own, which ends the open text block. */
  interrupt(by: "thinking" | "call"): void {
    this.shown = "";
    this.hasThought ||= by === "thinking";
  }

  end(ending: Ending): ReplyPart[] {
    this.ending = ending;
    return this.scan();
  }

  private scan(): ReplyPart[] {
    if (this.isEcho) return [];
    while (this.at < this.text.length && (this.thinkingCloser ? this.think(this.thinkingCloser) : this.step()));
    this.text = this.text.slice(this.at);
    this.at = 0;
    return this.parts.splice(0);
  }

  /** This and the other steps return whether they got any further. */
  private step(): boolean {
    const { text, at } = this;
    const start = this.gap ? pastSpace(text, at) : at;
    if (start === text.length) return this.gap === "start" && this.ending ? this.show(start) : this.waitInGap();
    if (this.gap === "markup") this.at = start;
    if (text[start] === "\n") return this.endLine();

    const ahead = text.slice(start, start + LOOKAHEAD);
    const isOpen = !this.ending && ahead.length < LOOKAHEAD;
    const isQuoted = this.code !== undefined || /^\s*>/.test(this.line);
    const marks = isQuoted ? [] : this.gap ? this.firstMarks : LATER_MARKS;
    const mark = markAt(marks, ahead, 0);
    if (isOpen && mayGrow(marks, ahead)) return false;
    if (mark && ECHOES.includes(mark)) return !(this.isEcho = true);
    if (this.hasProse && this.line === "" && !isQuoted) {
      if (NOTE.whole.test(ahead)) return !(this.isEcho = true);
      if (isOpen && (mayGrow(NOTE.marks, ahead) || NOTE.start.test(ahead))) return false;
    }
    const guess = isQuoted || this.tools.length === 0 ? "prose" : this.guess(ahead, mark);
    if (guess === "unsure" && isOpen) return false;
    if (guess === "call" && !this.ending) return !(this.isHolding = true);
    if (guess === "call" && this.takeCalls(start, mark)) return true;
    if (guess === "unsure" && mark && this.ending === "length") return this.skipTo(text.length);

    if (mark === LONE_THINKING_CLOSER) return this.closeUnopenedThinking(start);
    if (mark && THINKING.has(mark) && (this.gap || this.line.trim() === "")) return this.openThinking(start, mark);
    if (mark && FRAMING.includes(mark)) return this.skipTo(start + mark.length);
    if (start > this.at) return this.show(start);
    if (ahead[0] === "`" || ahead[0] === "~") return this.passCodeMark();
    return this.show(matchAt(NOTABLE, text, start + 1)?.index ?? text.length);
  }

  private waitInGap(): boolean {
    // Endless blank output would otherwise be searched anew with each piece.
    if (this.text.length - this.at > LOOKAHEAD) this.at = this.text.length - LOOKAHEAD;
    return false;
  }

  private guess(ahead: string, mark: string | undefined): Guess {
    if (mark && FORM_MARKS.includes(mark)) return "call";
    if (mark && OPENERS.includes(mark)) {
      const after = ahead.slice(mark.length);
      return AFTER_OPENER.call.test(after) ? "call" : AFTER_OPENER.unsure.test(after) ? "unsure" : "prose";
    }
    if (ahead[0] === "`" && !this.hasProse) {
      if (/^`+\w*\s*$/.test(ahead)) return "unsure";
      const inside = /^`{3,}\w*\s*([^]+)/.exec(ahead)?.[1];
      if (!inside || inside[0] === "`") return "prose";
      return mayGrow(MARKS, inside) ? "unsure" : this.guess(inside, markAt(MARKS, inside, 0));
    }
    if (ahead[0] !== "{" && ahead[0] !== "[") return "prose";
    const name = JSON_START.named.exec(ahead)?.[1];
    if (name ? toolMeant(name, this.tools) : !this.hasProse && JSON_START.nested.test(ahead)) return "call";
    return JSON_START.unsure.test(ahead) ? "unsure" : "prose";
  }

  private takeCalls(start: number, mark: string | undefined): boolean {
    // With the opener missing, a name that comes first has been shown as prose.
    const lead = mark && AFTER_NAME.includes(mark) ? /[\w.:-]+\s*$/.exec(this.shown.slice(-LOOKAHEAD))?.[0] : "";
    if (lead === undefined || (lead && !toolMeant(lead.trim(), this.tools))) return false;
    const text = lead + this.text.slice(start);
    const read = readCalls({ text, tools: this.tools, isComplete: this.ending === "stop" }, 0, !this.hasProse);
    if (!read) return false;
    const end = start + read.end - lead.length;
    if (this.isQuote(text.slice(0, read.end))) return this.show(end);
    if (lead) this.emit("text", this.retract().slice(0, -lead.length));
    this.calls.push(...read.value);
    return this.skipTo(end);
  }

  private passCodeMark(): boolean {
    const run = matchAt(RUN, this.text, this.at)![0];
    const end = this.at + run.length;
    if (end === this.text.length && !this.ending && run.length < LOOKAHEAD) return false;
    const { code } = this;
    const isFence = run.length >= 3 && this.line.trim() === "";
    if (!code) this.code = isFence || run[0] === "`" ? { run, isFence } : undefined;
    else if (code.isFence ? isFence && run.startsWith(code.run) : run === code.run) this.code = undefined;
    return this.show(end);
  }

  private endLine(): boolean {
    if (!this.code?.isFence) this.code = undefined;
    return this.show(this.at + 1);
  }

  private openThinking(start: number, opener: string): boolean {
    this.thinkingCloser = THINKING.get(opener);
    return this.skipTo(start + opener.length);
  }

  private think(closer: string): boolean {
    const { text } = this;
    const start = this.gap ? pastSpace(text, this.at) : this.at;
    const found = text.indexOf(closer, start);
    const tag = text.lastIndexOf(closer[0]!);
    const mayClose = !this.ending && tag >= start && closer.startsWith(text.slice(tag));
    this.at = found >= 0 ? found : mayClose ? tag : text.length;
    if (this.at > start) this.gap = undefined;
    this.emit("thinking", text.slice(start, this.at));
    if (found < 0) return false;
    this.thinkingCloser = undefined;
    return this.skipTo(found + closer.length);
  }

  private closeUnopenedThinking(start: number): boolean {
    const end = start + LONE_THINKING_CLOSER.length;
    if (end === this.text.length && !this.ending) return false;
    if (!this.hasProse && this.calls.length === 0) return this.skipTo(end);
    const isWord = /[ "']/.test(this.shown.slice(-1)) && /[ "'.,]/.test(this.text.charAt(end));
    if (this.hasThought || isWord || this.shown.includes("<think>")) return this.show(end);
    this.emit("thinking", this.retract());
    [this.calls, this.hasProse, this.hasThought] = [[], false, true];
    return this.skipTo(end);
  }

  private retract(): string {
    const { shown } = this;
    this.shown = "";
    if (shown) this.parts.push({ type: "retract" });
    return shown;
  }

  private skipTo(end: number): true {
    [this.at, this.gap, this.line] = [end, "markup", ""];
    return true;
  }

  private show(end: number): true {
    const text = this.text.slice(this.at, end);
    const lineStart = text.lastIndexOf("\n") + 1;
    // Prose on both sides of hidden markup must not run together.
    if (this.gap === "markup" && /\S/.test(this.shown.slice(-1))) this.emit("text", "\n");
    if (lineStart > 0) this.line = "";
    if (this.line.length < LOOKAHEAD) this.line += text.slice(lineStart, lineStart + LOOKAHEAD);
    this.hasProse ||= text.trim() !== "";
    [this.at, this.gap] = [end, undefined];
    this.emit("text", text);
    return true;
  }

  private emit(type: "text" | "thinking", text: string): void {
    if (text === "") return;
    if (type === "thinking" && !this.hasThought)
      this.parts.push({ type: "repair", repair: { kind: "thinking", text: "thinking was in the text" } });
    if (type === "thinking") this.interrupt(type);
    else this.shown += text;
    const last = this.parts.at(-1);
    if (last?.type === type) last.text += text;
    else this.parts.push({ type, text });
  }
}

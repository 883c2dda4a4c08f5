import type { SessionUpdate } from "@agentclientprotocol/sdk";
import type { Notice } from "../../protocol/entries.ts";
import type { ReplyUpdate } from "../../protocol/events.ts";
import { exitCodeOf, type Outcome } from "../../protocol/outcome.ts";
import type { Item, ItemOf, View } from "../../protocol/view.ts";
import { describeOutcome, describePhase } from "../../view/describe.ts";
import { untagged } from "../../view/tags.ts";
import { isRunning } from "../../view/transcript.ts";
import { isOver, toolCallOf } from "./calls.ts";
import { escaped, fenced, literal, textBlock, textContent } from "./markdown.ts";
import { planOf } from "./plan.ts";
import { blocksOf } from "./prompt.ts";

const CHUNKS = { text: "agent_message_chunk", thinking: "agent_thought_chunk" } as const;
const NOTE = "Note to the model";
const LABELS: Record<Notice["level"], string> = { info: "", warning: "**Warning:**\n", error: "**Error:**\n" };

/** Tells an editor what it has not yet heard of a view. A replay and a live run take the same path. */
export class Narrator {
  private readonly view: View;
  private readonly tell: (update: SessionUpdate) => void;
  /** The rows before this one have been told. */
  private next = 0;
  private lastAlert = 0;
  /** Calls that may still change, by their place among the rows. */
  private readonly unfinished = new Map<number, ItemOf<"call">>();
  /** The latest update of each kind that replaces the one before. */
  private readonly standing = new Map<string, string>([
    ["plan", JSON.stringify({ sessionUpdate: "plan", entries: [] })],
  ]);
  private retry: View["retry"];
  /** Whether the run has done more than talk and read. */
  private hasActed = false;

  constructor(view: View, tell: (update: SessionUpdate) => void) {
    this.view = view;
    this.tell = tell;
  }

  /** An editor can't take back what it has drawn, so the rows that are there now are passed over. */
  skipHistory(): void {
    this.next = this.view.items.length;
    this.unfinished.clear();
  }

  replay(): void {
    this.next = 0;
    this.standing.clear();
    this.tellRows("replay");
    const { run, items } = this.view;
    // A process that died logged no outcome.
    if (run.kind === "settled" && items.findLast(({ kind }) => kind === "outcome" || kind === "user")?.kind === "user")
      this.tellOutcome(`${items.length}/died`, run.outcome);
  }

  stream(update: ReplyUpdate): void {
    if (update.type === "text_delta") this.chunk("text", update.delta);
    if (update.type === "thinking_delta") this.chunk("thinking", update.delta);
  }

  catchUp(): void {
    const { view } = this;
    this.tellRows("live");
    for (const alert of view.alerts) if (alert.seq > this.lastAlert) this.tellNotice(alert);
    this.lastAlert = view.seq;
    if (view.retry && view.retry !== this.retry)
      this.remark(literal(`${describePhase(view.retry, Date.now())}: ${view.retry.error}`));
    this.retry = view.retry;

    const tasks = view.panels.find(({ key }) => key === "tasks")?.panel;
    this.replace({ sessionUpdate: "plan", entries: planOf(tasks, isRunning(view)) });
    if (view.session.name) this.replace({ sessionUpdate: "session_info_update", title: view.session.name });
    if (!view.context) return;
    const { total } = view.usage.cost;
    const [used, size] = [Math.round(view.context.tokens), view.context.contextWindow];
    this.replace({
      sessionUpdate: "usage_update",
      used,
      size,
      cost: total ? { amount: total, currency: "USD" } : null,
    });
  }

  /** Sends it unless the editor has it already. */
  replace(update: SessionUpdate): void {
    const text = JSON.stringify(update);
    if (this.standing.get(update.sessionUpdate) === text) return;
    this.standing.set(update.sessionUpdate, text);
    this.tell(update);
  }

  /** Cairn's own words, as a paragraph apart from the model's. */
  remark(markdown: string): void {
    this.chunk("text", `\n\n${markdown}\n\n`);
  }

  private chunk(kind: keyof typeof CHUNKS, text: string): void {
    if (text) this.tell({ sessionUpdate: CHUNKS[kind], content: textBlock(text) });
  }

  private tellRows(when: "live" | "replay"): void {
    const { items, session } = this.view;
    for (const [place, told] of this.unfinished) {
      const call = items[place] as ItemOf<"call">;
      if (call === told) continue;
      if (isOver(call)) this.unfinished.delete(place);
      else this.unfinished.set(place, call);
      // The question itself tells the editor that a call waits, and an update would replace what the question shows.
      if (call.state !== "awaiting" && call.state !== "requested")
        this.tell({ sessionUpdate: "tool_call_update", ...toolCallOf(call, session.cwd) });
    }
    for (; this.next < items.length; this.next++) {
      const item = items[this.next]!;
      // The editor drew the prompt itself, and the reply was streamed.
      if (when === "replay" || (item.kind !== "user" && item.kind !== "reply")) this.tellRow(item);
    }
  }

  private tellRow(item: Item): void {
    const { cwd } = this.view.session;
    switch (item.kind) {
      case "user":
        if (item.origin && item.origin !== "user")
          return this.tellCard(item.id, item.origin === "subagent" ? "Report of a subagent" : NOTE, item.text);
        for (const content of blocksOf(item, cwd))
          this.tell({ sessionUpdate: "user_message_chunk", content, messageId: item.id });
        return;
      case "reply":
        if (item.stopReason === "error") return;
        this.chunk("thinking", item.thinking);
        return this.chunk("text", item.text);
      case "call":
        if (!isOver(item)) this.unfinished.set(this.next, item);
        this.hasActed ||= item.tool !== "read";
        return this.tell({ sessionUpdate: "tool_call", ...toolCallOf(item, cwd), rawInput: item.args });
      case "bash":
        return this.remark(fenced(`$ ${item.run.command}\n${item.run.output}`));
      case "note":
        if (!item.display) return;
        if (item.source === "cairn:gate") return this.tellCard(item.id, "Sent back: not done yet", item.text, "failed");
        return item.source.startsWith("cairn:")
          ? this.tellCard(item.id, NOTE, item.text)
          : this.remark(literal(item.text));
      case "compaction":
      case "branch":
        return this.tellCard(
          item.id,
          `Summary of the earlier ${item.kind === "branch" ? "branch" : "work"}`,
          item.summary,
        );
      case "notice":
        return this.tellNotice(item);
      case "outcome":
        return this.tellOutcome(item.id, item.outcome);
    }
  }

  private tellNotice({ level, text }: Notice): void {
    this.remark(LABELS[level] + literal(text));
  }

  /** The model can write "Verified" too, but it can't make a card. An editor may fold a card, so it is also said. */
  private tellOutcome(id: string, outcome: Outcome): void {
    const report = outcome.status === "completed" ? outcome.report : undefined;
    const wasOnlyTalk = outcome.status === "completed" && outcome.verdict === "unchecked" && !this.hasActed;
    this.hasActed = false;
    if (wasOnlyTalk && !outcome.reason && !report) return;
    const { text } = describeOutcome({ ...outcome, reason: undefined! });
    this.tellCard(id, `Verdict: ${text}`, report, exitCodeOf(outcome) === 0 ? "completed" : "failed");
    this.remark(`**${escaped(text)}**${outcome.reason ? `\n${literal(outcome.reason)}` : ""}`);
  }

  private tellCard(
    toolCallId: string,
    title: string,
    text?: string,
    status: "completed" | "failed" = "completed",
  ): void {
    const content = text ? [textContent(fenced(untagged(text)))] : [];
    this.tell({ sessionUpdate: "tool_call", toolCallId, title, kind: "other", status, content });
  }
}

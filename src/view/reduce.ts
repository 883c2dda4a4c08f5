// The one reducer. It runs on every event in every mode, so it updates the view in place and never walks the transcript.
import { type Entry, markOf, messageIn, type Notice, usageIn } from "../protocol/entries.ts";
import {
  type AgentEvent,
  type CompactionResult,
  contextUsageOf,
  type NumberedEvent,
  type ReplyUpdate,
  type SessionRecord,
} from "../protocol/events.ts";
import { emptyUsage } from "../protocol/messages.ts";
import type { Outcome } from "../protocol/outcome.ts";
import type { Activity, CallState, DraftBlock, Phase, View } from "../protocol/view.ts";
import { outcomeOf } from "./events.ts";
import { cutOffSubagents, endSubagent, isAtWork, replaySubagent, startSubagent, subagentIn } from "./subagents.ts";
import { addAlert, clearDisplays, closeDialog, showPanel, showRequest } from "./surround.ts";
import { abandonCalls, addMessage, countUsage, isRunning, moveCall, openCall } from "./transcript.ts";

const BASH_TAIL = 16_000;
const WAITING: Phase = { kind: "waiting" };
const NOT_STARTED: CallState[] = ["requested", "awaiting"];
const NOT_ENDED: CallState[] = [...NOT_STARTED, "running"];
const DIED: Outcome = { status: "interrupted", reason: "The process ended before the run settled." };

/** The view of a session that nothing is working on. `seq` is the last event that the record includes. */
export function viewOf(session: SessionRecord, seq: number): View {
  const view: View = { ...stateOf(session), seq, dialogs: [], statuses: [], widgets: [], panels: [] };
  replay(view, session.entries);
  view.phase = view.run;
  return view;
}

/** Returns the same view, updated. An event that it already includes changes nothing. */
export function reduce(view: View, event: NumberedEvent): View {
  if (event.seq <= view.seq) return view;
  view.seq = event.seq;
  if (event.type === "message_update") updateDraft(view, event.assistantMessageEvent);
  else apply(view, event);
  view.phase = view.dialogs.length > 0 ? WAITING : (view.retry ?? view.compaction ?? view.run);
  return view;
}

/** All that belongs to one session. The rest of a view is put there, and taken away, by extensions. */
function stateOf(session: SessionRecord): Omit<View, "seq" | "dialogs" | "statuses" | "widgets" | "panels"> {
  const { id, file, cwd, name, model, thinkingLevel, context, queue } = session;
  return {
    session: { id, file, cwd, name },
    model,
    thinkingLevel,
    items: [],
    openCalls: [],
    draft: undefined,
    bashOutput: undefined,
    subagents: [],
    phase: { kind: "idle" },
    retry: undefined,
    compaction: undefined,
    run: { kind: "idle" },
    queue,
    alerts: [],
    usage: emptyUsage(),
    cacheHitRate: undefined,
    tokensPerSecond: undefined,
    context,
  };
}

function replay(view: View, entries: Entry[]): void {
  for (const entry of entries) {
    if (entry.type === "message") addMessage(view, entry.id, entry.message);
    else if (entry.type === "custom") replayMark(view, entry);
    else if (entry.type === "compaction") addCompaction(view, entry.id, entry);
    else {
      const message = messageIn(entry);
      if (message) addMessage(view, entry.id, message);
      countUsage(view, usageIn(entry));
    }
  }
  if (isRunning(view)) settle(view, DIED);
}

function replayMark(view: View, entry: Entry): void {
  const intent = markOf(entry, "cairn:intent");
  if (intent) return moveCall(view, intent.toolCallId, NOT_STARTED, { state: "running" });
  const outcome = markOf(entry, "cairn:settled");
  if (outcome) return settle(view, outcome, entry.id);
  const notice = markOf(entry, "cairn:notice");
  if (notice) return addNotice(view, entry.id, notice);
  if (!markOf(entry, "cairn:accepted")) return replaySubagent(view, entry);
  abandonCalls(view);
  cutOffSubagents(view);
  view.run = { kind: "accepted" };
}

function apply(view: View, event: NumberedEvent): void {
  switch (event.type) {
    case "agent_start":
      view.retry = undefined;
      if (!isRunning(view)) view.run = { kind: "accepted" };
      return;
    case "turn_start":
      view.retry = undefined;
      view.run = { kind: "working", activity: "prefill" };
      return;
    case "turn_end":
      view.context = event.context;
      return;
    case "agent_end":
      return work(view, view.subagents.some(isAtWork) ? "subagents" : "finishing");
    case "agent_settled":
      return settle(view, outcomeOf(event), event.entryId);

    case "message_start":
      if (event.message.role !== "assistant") return;
      view.draft = [];
      view.retry = undefined;
      view.run = { kind: "working", activity: "prefill", since: event.message.timestamp };
      return;
    case "message_end":
      if (event.message.role === "assistant") view.draft = undefined;
      if (event.message.role === "bashExecution") view.bashOutput = undefined;
      return addMessage(view, event.entryId, event.message);
    case "bash_execution_update":
      view.bashOutput = ((view.bashOutput ?? "") + event.delta).slice(-BASH_TAIL);
      return;

    case "tool_execution_start":
      return work(view, "tools");
    case "tool_execution_running": {
      const { toolCallId, toolName, args } = event;
      // A routed call runs with another tool's arguments, which would mislead under this one's name.
      const isRouted = openCall(view, toolCallId, NOT_STARTED)?.tool !== toolName;
      return moveCall(view, toolCallId, NOT_STARTED, { state: "running", runningArgs: isRouted ? undefined : args });
    }
    case "tool_execution_update":
      return moveCall(view, event.toolCallId, ["running"], { output: event.partialResult });
    case "tool_execution_end": {
      const ended = { state: event.outcome, output: event.result, runningArgs: undefined };
      return moveCall(view, event.toolCallId, NOT_ENDED, ended);
    }

    case "auto_retry_start": {
      const { attempt, maxAttempts, at, delayMs, errorMessage: error } = event;
      view.retry = { kind: "retrying", attempt, maxAttempts, until: at + delayMs, error };
      return;
    }
    case "auto_retry_end":
      view.retry = undefined;
      return;
    case "compaction_start":
      view.retry = undefined;
      view.compaction = { kind: "compacting", reason: event.reason };
      return;
    case "compaction_end":
      view.retry = view.compaction = undefined;
      if (!event.result || !event.entryId) return addAlert(view, event);
      addCompaction(view, event.entryId, event.result);
      return measureContext(view, event.result.estimatedTokensAfter);

    case "queue_update":
      view.queue = { steering: event.steering, followUp: event.followUp };
      return;
    case "entry_appended":
      replayMark(view, event.entry);
      return countUsage(view, usageIn(event.entry));
    case "session_info_changed":
      view.session = { ...view.session, name: event.name };
      return;
    case "permissions_changed":
      view.permissions = event.permissions;
      return;
    case "thinking_level_changed":
      view.thinkingLevel = event.level;
      return;
    case "model_changed":
      view.model = event.model;
      return measureContext(view, view.context?.tokens);
    case "session_changed":
      // Another session has extensions of its own, which publish afresh. Another branch keeps the same ones.
      if (event.isReloaded || event.session.id !== view.session.id) clearDisplays(view);
      return replay(Object.assign(view, stateOf(event.session)), event.session.entries);

    case "notice":
      return event.entryId ? addNotice(view, event.entryId, event) : addAlert(view, event);
    case "extension_error":
      return addAlert(view, event);
    case "panel":
      return showPanel(view, event);
    case "extension_ui_request":
      if (event.subagentId) passOn(view, event.subagentId, { ...event, subagentId: undefined });
      return showRequest(view, event);
    case "extension_ui_closed":
      passOn(view, view.dialogs.find(({ id }) => id === event.id)?.subagentId, event);
      return closeDialog(view, event.id);

    case "subagent_start": {
      const { type: _type, seq, session, ...start } = event;
      const own = viewOf(session, seq);
      own.phase = own.run = { kind: "accepted" };
      return startSubagent(view, start, own);
    }
    case "subagent_event":
      return passOn(view, event.id, event.event);
    case "subagent_end": {
      const { type: _type, seq: _seq, ...end } = event;
      passOn(view, end.id, { type: "agent_settled", aborted: false, ...end.outcome });
      return endSubagent(view, end);
    }
  }
}

/** A subagent's view counts by its parent's numbers. */
function passOn(view: View, id: string | undefined, event: AgentEvent): void {
  const own = subagentIn(view, id)?.view;
  if (own) reduce(own, { ...event, seq: view.seq });
}

function work(view: View, activity: Activity): void {
  const { run } = view;
  if (run.kind === "working" && run.activity === activity) return;
  view.run = { kind: "working", activity, since: run.kind === "working" ? run.since : undefined };
}

/** Only an outcome that was logged has an id, and a row. */
function settle(view: View, outcome: Outcome, id?: string): void {
  abandonCalls(view);
  cutOffSubagents(view);
  view.draft = view.retry = view.compaction = undefined;
  view.run = { kind: "settled", outcome };
  if (id) view.items.push({ kind: "outcome", id, outcome });
}

const BLOCK_KINDS: Record<ReplyUpdate["type"], DraftBlock["kind"]> = {
  text_start: "text",
  text_delta: "text",
  text_end: "text",
  thinking_start: "thinking",
  thinking_delta: "thinking",
  thinking_end: "thinking",
  toolcall_start: "call",
  toolcall_delta: "call",
  toolcall_end: "call",
};

function updateDraft(view: View, update: ReplyUpdate): void {
  const draft = (view.draft ??= []);
  const kind = BLOCK_KINDS[update.type];
  // A start at a place that is taken replaces text that was taken back.
  let text = "";
  let tool = draft[update.contentIndex]?.tool;
  if ("delta" in update) text = (draft[update.contentIndex]?.text ?? "") + update.delta;
  else if ("content" in update) text = update.content;
  else if ("toolName" in update) tool = update.toolName;
  else if ("toolCall" in update) [text, tool] = [draft[update.contentIndex]?.text ?? "", update.toolCall.name];
  draft[update.contentIndex] = { kind, text, tool };
  work(view, kind === "thinking" ? "thinking" : "writing");
}

function addCompaction(
  view: View,
  id: string,
  compaction: Pick<CompactionResult, "summary" | "tokensBefore" | "usage"> & Partial<CompactionResult>,
): void {
  const { summary, tokensBefore, details, usage } = compaction;
  view.items.push({ kind: "compaction", id, summary, tokensBefore, author: details?.author });
  countUsage(view, usage);
}

function measureContext(view: View, tokens: number | undefined): void {
  if (view.model?.contextWindow && tokens !== undefined) view.context = contextUsageOf(tokens, view.model);
}

function addNotice(view: View, id: string, { level, text }: Notice): void {
  view.items.push({ kind: "notice", id, level, text });
}

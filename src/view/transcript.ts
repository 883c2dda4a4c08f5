// Turns messages into items. Live events and the log both come through here, which is why they give the same rows.
import {
  addUsage,
  type AssistantMessage,
  blocksOf,
  isBroken,
  type Message,
  promptTokens,
  textOf,
  type ToolResultMessage,
  typedText,
  type Usage,
} from "../protocol/messages.ts";
import type { CallState, ItemOf, View } from "../protocol/view.ts";

type Call = ItemOf<"call">;

export function isRunning(view: View): boolean {
  return view.run.kind === "accepted" || view.run.kind === "working";
}

export function countUsage(view: View, usage: Usage | undefined): void {
  if (!usage) return;
  addUsage(view.usage, usage);
  const prompt = promptTokens(view.usage);
  if (prompt > 0) view.cacheHitRate = view.usage.cacheRead / prompt;
}

export function addMessage(view: View, id: string, message: Message): void {
  switch (message.role) {
    case "assistant":
      return addReply(view, id, message);
    case "toolResult":
      return addResult(view, id, message);
    case "user": {
      const { content, origin, timestamp: at } = message;
      const attachments = blocksOf(content).filter((block) => block.type !== "text" || block.origin);
      view.items.push({ kind: "user", id, text: typedText(message), attachments, origin, at });
      return;
    }
    case "custom": {
      const { customType: source, content, display } = message;
      view.items.push({ kind: "note", id, source, text: textOf(content), display });
      return;
    }
    case "bashExecution":
      view.items.push({ kind: "bash", id, run: message });
      return;
    case "branchSummary":
      view.items.push({ kind: "branch", id, summary: message.summary });
      return;
    case "compactionSummary":
      view.items.push({ kind: "compaction", id, summary: message.summary, tokensBefore: message.tokensBefore });
  }
}

function addReply(view: View, id: string, message: AssistantMessage): void {
  const { content, model, stopReason, errorMessage: error, timestamp: at, usage, timing, repairs } = message;
  abandonCalls(view);
  view.openCalls = [];
  const reply: ItemOf<"reply"> = { kind: "reply", id, text: "", thinking: "", model, stopReason, error, at, repairs };
  const place = view.items.push(reply);
  // Outside Cairn's own runs nothing marks the start of a call, so one with no result may well have run.
  const state = isBroken(message) ? "skipped" : isRunning(view) ? "requested" : "unknown";
  for (const block of content) {
    if (block.type === "text") reply.text += reply.text ? `\n\n${block.text}` : block.text;
    else if (block.type === "thinking") reply.thinking += reply.thinking ? `\n\n${block.thinking}` : block.thinking;
    else {
      const index = view.items.length;
      const { id: callId, name: tool, arguments: args } = block;
      view.items.push({
        kind: "call",
        id: `${id}/${index - place}`,
        callId,
        tool,
        args,
        state,
        repairs: block.repairs,
      });
      if (state !== "skipped") view.openCalls.push(index);
    }
  }
  countUsage(view, usage);
  if (timing?.writeMs && usage.output > 0) view.tokensPerSecond = (usage.output * 1000) / timing.writeMs;
}

/** To the model, a command or a subagent that was stopped is an error. To the user it is no failure. */
function stateAfter({ subagents }: View, { outcome, isError, toolCallId, details }: ToolResultMessage): CallState {
  const state = outcome ?? (isError ? "failed" : "succeeded");
  if (state !== "failed") return state;
  if ((details as { cancelled?: unknown } | null | undefined)?.cancelled === true) return "interrupted";
  const end = subagents.findLast((subagent) => subagent.toolCallId === toolCallId)?.end;
  return end?.outcome.status === "interrupted" ? "interrupted" : "failed";
}

function addResult(view: View, entryId: string, message: ToolResultMessage): void {
  const { toolCallId: callId, toolName, content, details, drawing } = message;
  const place = placeOf(view, callId);
  // A result whose call is lost, as after a torn line, still gets a row.
  const index = place < 0 ? view.items.length : view.openCalls.splice(place, 1)[0]!;
  const call = view.items[index] as Call | undefined;
  const { id, tool, args } = call ?? { id: entryId, tool: toolName, args: {} };
  const repairs = message.repairs ? [...(call?.repairs ?? []), ...message.repairs] : call?.repairs;
  const state = stateAfter(view, message);
  view.items[index] = { kind: "call", id, callId, tool, args, state, output: { content, details, drawing }, repairs };
}

function placeOf({ openCalls, items }: View, callId: string): number {
  for (let place = 0; place < openCalls.length; place++)
    if ((items[openCalls[place]!] as Call).callId === callId) return place;
  return -1;
}

export function openCall({ openCalls, items }: View, callId: string, states: CallState[]): Call | undefined {
  return openCalls
    .map((index) => items[index] as Call)
    .find((call) => call.callId === callId && states.includes(call.state));
}

/** Changes an open call, if it is in one of the states that the change can follow. */
export function moveCall(view: View, callId: string | undefined, from: CallState[], change: Partial<Call>): void {
  for (const index of view.openCalls) {
    const call = view.items[index] as Call;
    if (call.callId !== callId || !from.includes(call.state)) continue;
    view.items[index] = { ...call, ...change };
    return;
  }
}

const LEFT_AS: Partial<Record<CallState, CallState>> = {
  requested: "skipped",
  awaiting: "skipped",
  running: "unknown",
};

/** Nothing will finish these calls now. They stay open, since resuming a session logs a result for each. */
export function abandonCalls(view: View): void {
  for (const index of view.openCalls) {
    const { kind, id, callId, tool, args, state, repairs } = view.items[index] as Call;
    const left = LEFT_AS[state];
    if (left) view.items[index] = { kind, id, callId, tool, args, state: left, repairs };
  }
}

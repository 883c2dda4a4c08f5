import { disarmTags } from "../../api/notes.ts";
import type { CompactionResult } from "../../protocol/events.ts";
import { blocksOf, callsOf, textOf } from "../../protocol/messages.ts";
import { messageOf } from "../../protocol/outcome.ts";
import { briefOf } from "../context/brief.ts";
import { CAP, LEAST_FREE_ROOM, SHARE } from "../context/budget.ts";
import type { Piece } from "../context/conversation.ts";
import { cutMiddle } from "../context/cut.ts";
import { requestIn } from "../context/user-words.ts";
import type { Kernel } from "../kernel.ts";
import { carriedWords } from "./carried-words.ts";
import { summarize, type SummaryOrder } from "./summary.ts";
import { briefCall, transcriptOf } from "./transcript.ts";

/** The tags and the pointer to the history. */
const FRAME_TOKENS = 80;
/** Even when the context is small, a compaction that was asked for drops most of it. */
const MOST_KEPT_SHARE = 0.5;

/** The latest step is all that the model has not answered yet: results with their calls, and any message after them. */
function startOfLatestStep(pieces: readonly Piece[]): number {
  const lastReply = pieces.findLastIndex(({ message }) => message.role === "assistant");
  const isAnswerless = pieces[lastReply + 1]?.message.role === "user";
  return Math.max(0, isAnswerless ? lastReply + 1 : lastReply);
}

/** The goal's room is set aside already, so it costs nothing here. */
function costOf(kernel: Kernel, pieces: readonly Piece[]): number {
  const { estimator } = kernel.meter;
  const holdsGoal = pieces.some(({ entry }) => requestIn(entry) === kernel.goal);
  return estimator.measureAll(pieces.map(({ message }) => message)) - (holdsGoal ? estimator.measure(kernel.goal) : 0);
}

/** An image can be neither cut nor retold, so a step that has one may take all that can be spared. */
function roomForStep(step: readonly Piece[], freeRoom: number): number {
  const hasImage = step.some(({ message }) =>
    blocksOf<{ type: string }>(message.content).some(({ type }) => type === "image"),
  );
  return hasImage ? freeRoom - FRAME_TOKENS : freeRoom * SHARE.latestStep;
}

/** Moves the start of the tail back, by whole steps, while what it adds fits in `spare` tokens. */
function extendTail(kernel: Kernel, pieces: readonly Piece[], start: number, spare: number): number {
  let tailStart = start;
  for (let index = start - 1, added = 0; index > 0; index--) {
    added += kernel.meter.estimator.measureAll([pieces[index]!.message]);
    if (added > spare) break;
    if (pieces[index]!.message.role !== "toolResult") tailStart = index;
  }
  return tailStart;
}

/** A step that only delivered the summary would repeat it. */
function onlyHolds(step: readonly Piece[], summary: string | undefined): boolean {
  const reply = step[0]?.message;
  if (summary === undefined || reply?.role !== "assistant" || step.length !== 2) return false;
  return callsOf(reply).some((call) => Object.values(call.arguments).includes(summary));
}

/** The model has not used the results that came just before it asked, so that step stays if the tail has room for it. */
function startOfLatestWork(kernel: Kernel, pieces: readonly Piece[], summary: string | undefined): number {
  const start = startOfLatestStep(pieces);
  if (!onlyHolds(pieces.slice(start), summary)) return start;
  const earlier = startOfLatestStep(pieces.slice(0, start));
  const room = Math.min(kernel.budget.tail, kernel.freeRoom * SHARE.latestStep);
  return earlier > 0 && costOf(kernel, pieces.slice(earlier)) <= room ? earlier : start;
}

/** For a step too large to keep as messages: its calls in brief, and its results as whole as they can be. */
function retell(kernel: Kernel, step: readonly Piece[]): string {
  // The user's requests are carried over by themselves.
  const rest = step.filter(
    ({ entry, message }) => message.role !== "user" || requestIn(entry) !== textOf(message.content),
  );
  const text = transcriptOf(
    rest.map(({ message }) => message),
    briefCall,
  );
  const whole = kernel.room(kernel.freeRoom * SHARE.latestStep);
  if (whole.measure(text) <= whole.tokens) return text;
  return cutMiddle(text, kernel.room(kernel.freeRoom * SHARE.cutResult), kernel.env.outputs);
}

function saveHistory({ env }: Kernel, dropped: readonly Piece[]): string {
  try {
    const path = env.outputs.save(transcriptOf(dropped.map(({ message }) => message)), "history");
    return `Removed messages are in ${path.replace(/history[^\\/]*$/, "history*")}`;
  } catch (error) {
    return `Removed messages could not be saved: ${messageOf(error)}`;
  }
}

/** Hands out the room in the order of need: the latest step, the user's words, the brief, the summary, earlier steps. */
async function rebuild(kernel: Kernel, order: SummaryOrder): Promise<CompactionResult & { entryId: string }> {
  const { conversation, freeRoom, log, env } = kernel;
  const { pieces, messages } = conversation;
  const { measure } = kernel.meter.estimator;
  const tokensBefore = kernel.size;
  let used = FRAME_TOKENS;
  const left = (): number => freeRoom * SHARE.highestLanding - used;

  const stepStart = startOfLatestWork(kernel, pieces, order.summary);
  const step = pieces.slice(stepStart);
  const stepCost = costOf(kernel, step);
  const isRedundant = onlyHolds(step, order.summary);
  const keepsStep = step.length > 0 && !isRedundant && stepCost <= roomForStep(step, freeRoom);
  const retold = keepsStep || isRedundant ? "" : retell(kernel, step);
  used += keepsStep ? stepCost : measure(retold);

  const { branch } = log.outline;
  const entriesBefore = (piece: Piece | undefined): typeof branch =>
    piece ? branch.slice(0, branch.lastIndexOf(piece.entry)) : branch;
  const words = carriedWords(kernel, entriesBefore(keepsStep ? step[0] : undefined), left());
  used += words.cost;
  const brief = await briefOf(kernel, true, left());
  used += measure(brief);

  const summaryRoom = kernel.room(Math.min(freeRoom * SHARE.summary, CAP.summary, left()));
  const summary = await summarize(kernel, order, step[0]?.at ?? messages.length, summaryRoom);
  order.signal.throwIfAborted();
  const summaryText = cutMiddle(disarmTags(summary.text), summaryRoom, env.outputs);
  used += measure(summaryText);

  const tailRoom = Math.min(kernel.budget.tail, (tokensBefore - kernel.meter.prefixTokens) * MOST_KEPT_SHARE);
  const spare = Math.min(tailRoom - stepCost, freeRoom * SHARE.usualLanding - used);
  const tailStart = keepsStep ? extendTail(kernel, pieces, stepStart, spare) : pieces.length;
  const firstKept = pieces[tailStart];
  const text = [
    tailStart < stepStart ? carriedWords(kernel, entriesBefore(firstKept), words.cost + 1).text : words.text,
    `<cairn:summary>\n${summaryText}\n${saveHistory(kernel, pieces.slice(0, tailStart))}\n</cairn:summary>`,
    brief,
    retold && `<cairn:latest-step>\n${retold}\n</cairn:latest-step>`,
  ];

  const details = { text: text.filter(Boolean).join("\n"), author: summary.author };
  const facts = { summary: summary.text, tokensBefore, usage: summary.usage, details };
  const { id } = kernel.append((own) => ({
    type: "compaction",
    firstKeptEntryId: firstKept?.entry.id ?? own,
    ...facts,
  }));
  return { ...facts, firstKeptEntryId: firstKept?.entry.id ?? id, estimatedTokensAfter: kernel.size, entryId: id };
}

/** Resolves with nothing if it is aborted, and the conversation is then as it was. Throws if nothing can fit. */
export async function compact(kernel: Kernel, order: SummaryOrder): Promise<CompactionResult | undefined> {
  const { bus, model } = kernel;
  const { reason, signal } = order;
  bus.emit({ type: "compaction_start", reason });
  kernel.isCompacting = true;
  try {
    if (kernel.freeRoom < LEAST_FREE_ROOM)
      throw new Error(
        `The instructions and your request leave no room to work in a window of ${model.contextWindow} tokens. Shorten the request, or give the model a larger window.`,
      );
    const { entryId, ...result } = await rebuild(kernel, order);
    bus.emit({ type: "compaction_end", reason, result, entryId, aborted: false, willRetry: reason === "overflow" });
    return result;
  } catch (error) {
    const { aborted } = signal;
    bus.emit({
      type: "compaction_end",
      reason,
      aborted,
      willRetry: false,
      errorMessage: aborted ? undefined : messageOf(error),
    });
    if (aborted) return undefined;
    throw error;
  } finally {
    kernel.isCompacting = false;
  }
}

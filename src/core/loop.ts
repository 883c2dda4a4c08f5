import type { Completion } from "../api/hooks.ts";
import type { Unfinished } from "../api/model.ts";
import { type Note, tagged } from "../api/notes.ts";
import type { Lane } from "../protocol/entries.ts";
import { type AssistantMessage, callsOf, textOf } from "../protocol/messages.ts";
import type { Outcome, Verdict } from "../protocol/outcome.ts";
import { runCalls } from "./calls/step.ts";
import { briefOf } from "./context/brief.ts";
import { requestOf } from "./context/request.ts";
import { WindowKeeper } from "./context/window-keeper.ts";
import type { Kernel } from "./kernel.ts";
import { requestReply } from "./reply.ts";
import type { Run } from "./run.ts";

const MOST_NUDGES = 3;
const BEST_TO_WORST: Verdict[] = ["unchecked", "verified", "unmet", "blocked"];

/** A reply with no call that is no answer either. */
const UNFINISHED = {
  cut: {
    note: {
      kind: "continue",
      text: "Your reply was cut off by the output limit. Go on from where it stopped, briefly.",
    },
    failure: "The model's replies kept being cut off by its output limit.",
  },
  empty: {
    note: { kind: "nudge", text: "Your reply was empty. Call a tool to go on, or give your final answer." },
    failure: "The model kept giving empty replies. Try another model, or a lower thinking level.",
  },
} satisfies Record<string, Unfinished>;

function unfinished(reply: AssistantMessage): Unfinished | undefined {
  if (textOf(reply.content).trim() === "") return UNFINISHED.empty;
  return reply.stopReason === "length" ? UNFINISHED.cut : undefined;
}

function failRun(problem: string): never {
  throw new Error(problem);
}

/** Asks the extensions whether the model may stop: a note sends it back to work. */
async function gate(kernel: Kernel, run: Run): Promise<Note | Completion> {
  const answers = await kernel.registry.ask(
    "beforeSettle",
    (latest) => ((latest && "kind" in latest) || run.isOver ? "enough" : [run.signal]),
    failRun,
  );
  const rank = (answer: Note | Completion): number =>
    "kind" in answer ? Infinity : BEST_TO_WORST.indexOf(answer.verdict);
  const none: Completion = { status: "completed", verdict: "unchecked" };
  return answers.reduce((worst, answer) => (rank(answer) >= rank(worst) ? answer : worst), none);
}

/** The user has interrupted the run, or an extension has stopped it. */
async function endEarly({ registry }: Kernel, run: Run): Promise<Outcome> {
  const amended = await registry.ask(
    "stopped",
    (latest) => (run.isInterrupted ? "enough" : [latest ?? run.stoppedWith!, run.signal]),
    failRun,
  );
  return run.isInterrupted ? { status: "interrupted" } : (amended.at(-1) ?? run.stoppedWith!);
}

/** Works until the run can settle. What it throws is a failure of the run. */
export async function work(kernel: Kernel, run: Run): Promise<Outcome> {
  const { signal, retries } = run;
  const window = new WindowKeeper(kernel);
  const deliver = (lane: Lane): number =>
    kernel.inbox.deliver(lane, ({ message, entryId }) => run.record(message, entryId));
  let needsCall = false;
  const tell = (note: Note): void => {
    run.recordNote(note.kind, tagged(note));
    needsCall = note.needsCall === true;
  };
  let isFresh = !kernel.conversation.compaction && kernel.conversation.messages.every(({ role }) => role === "user");
  let isBriefed = false;
  let nudges = 0;
  let isSteered = false;
  /** Steering is delivered once for each reply, so that one message at a time stays one. */
  const steer = (): boolean => !isSteered && (isSteered = deliver("steer") > 0);

  steer();
  while (!run.isOver) {
    if (!isBriefed) {
      const brief = await briefOf(kernel, isFresh);
      if (brief) run.recordNote("brief", brief);
      [isFresh, isBriefed] = [false, true];
    }
    const maxTokens = await window.makeRoom(signal);
    if (run.isOver) break;
    // A compaction or a wait for the server may have taken minutes.
    if (steer()) continue;

    run.beginTurn();
    await run.followed();
    const request = requestOf(kernel, kernel.conversation.messages, maxTokens, signal);
    const received = await requestReply(kernel.models, Object.assign(request, { needsCall }), kernel);
    needsCall = false;
    const { message: reply, fault } = window.examine(received);
    run.recordReply(reply);

    if (fault || signal.aborted) {
      const problem = reply.errorMessage ?? "Stopped.";
      run.endTurn(reply, []);
      const willRetry =
        fault !== undefined && (fault.kind === "overflow" ? window.shrink(fault) : retries.allows(fault));
      run.endStretch(willRetry);
      if (willRetry && (fault.kind === "overflow" || (await retries.wait(fault, problem, signal)))) continue;
      retries.end(problem);
      if (signal.aborted) break;
      return { status: "failed", reason: problem };
    }
    retries.end();
    isSteered = false;

    const calls = callsOf(reply);
    const results = calls.length > 0 ? await runCalls(kernel, run, calls) : [];
    run.endTurn(reply, results);
    await run.followed();
    if (run.isOver) break;
    const lack = calls.length > 0 ? undefined : (received.unfinished ?? unfinished(reply));
    nudges = lack ? nudges + 1 : 0;
    if (lack && nudges > MOST_NUDGES) return { status: "failed", reason: lack.failure };
    if (lack) tell(lack.note);
    // The last result of a step carries the brief. After anything else, it is a message of its own.
    isBriefed = calls.length > 0;
    const goesOn = results.some(({ isError }) => received.isLast !== (isError ? "ifFailed" : "ifSucceeded"));
    if (steer() || goesOn || lack || deliver("followUp") > 0) continue;

    run.endStretch(false);
    await run.followed();
    const answer = await gate(kernel, run);
    if (run.isOver) break;
    if ("kind" in answer) tell(answer);
    if (steer() || "kind" in answer || deliver("followUp") > 0) continue;
    return answer;
  }
  return endEarly(kernel, run);
}

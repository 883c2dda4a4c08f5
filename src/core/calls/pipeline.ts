// The one path of every tool call: prepare, validate, freeze, authorize, log the intent, execute.
import type { Call, Ruling } from "../../api/hooks.ts";
import { type Action, OutcomeUnknown, textResult, type Tool, type ToolResult } from "../../api/tool.ts";
import type { CallOutcome, ToolCall } from "../../protocol/messages.ts";
import { messageOf } from "../../protocol/outcome.ts";
import { mismatchOf } from "../../protocol/schema.ts";
import type { Kernel } from "../kernel.ts";
import { unlessAborted } from "../waiting.ts";
import { screen } from "./screen.ts";
import { shapeOf } from "./shape.ts";

export interface Ready {
  call: Call;
  tool: Tool;
  action: Action;
  /** Set by `authorize`. */
  approval?: Ruling;
}

export interface Ended {
  call: Call;
  action?: Action;
  outcome: CallOutcome;
  result: ToolResult;
  /** Absent when the tool did not run. */
  durationMs?: number;
}

/** How long a tool gets to stop by itself after an abort. */
const ABORT_GRACE_MS = 5000;

const FLAWS: Record<NonNullable<ToolCall["flaw"]>, string> = {
  "cut-off":
    "Not run: the call was cut off by the output limit. Work in smaller pieces: write a short file, then add to it with edit.",
  malformed: `Not run: the arguments were not a valid JSON object. In a string, write a quote as \\", a line break as \\n and a backslash as \\\\.`,
};

export function ended(from: Pick<Ended, "call" | "action">, outcome: CallOutcome, text: string): Ended {
  return { call: from.call, action: from.action, outcome, result: textResult(text, { isError: true }) };
}

function deepFreeze<Value>(value: Value): Value {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

export function onlyReads({ effects }: Action): boolean {
  return effects !== undefined && effects.length > 0 && effects.every(({ kind }) => kind === "read");
}

/** The model has never seen the schema of a tool that it reaches through another. */
function adviceOn({ registry }: Kernel, { name, parameters }: Tool): string {
  return registry.tools.has(name)
    ? `Call ${name} with ${shapeOf(parameters)}`
    : `The args of ${name} are ${shapeOf(parameters)}, by this schema: ${JSON.stringify(parameters)}`;
}

export async function prepare(
  kernel: Kernel,
  asked: ToolCall,
  by: Action["by"],
  tools: readonly Tool[],
  signal: AbortSignal,
  stage: "unscreened" | "screened" = "unscreened",
): Promise<Ready | Ended> {
  // Hooks get a copy, since the model's own message must stay as it was sent.
  const copy: Call = { name: asked.name, args: structuredClone(asked.arguments) };
  if (asked.flaw) return ended({ call: copy }, "skipped", FLAWS[asked.flaw]);
  const mended = await kernel.registry.ask("prepare", (latest) => [latest ?? copy, tools]);
  const { name, args } = mended.at(-1) ?? copy;
  const problem = mended.find((call) => call.problem)?.problem;
  const repairs = [...new Set(mended.flatMap((call) => call.repairs ?? []))];
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool) {
    const names = tools.map((known) => known.name).join(", ");
    return ended({ call: copy }, "skipped", `There is no tool "${name}". The tools are: ${names}.`);
  }

  try {
    // Cloned again, so that no getter or kept reference can change a value after it is checked.
    const call = deepFreeze({
      name,
      args: kernel.registry.handlers("prepare").length > 0 ? structuredClone(args) : args,
      ...(repairs.length > 0 && { repairs: structuredClone(repairs) }),
    });
    const mismatch = problem ?? mismatchOf(tool.parameters, call.args)?.text;
    if (mismatch) return ended({ call }, "skipped", `Not run: ${mismatch}. ${adviceOn(kernel, tool)}`);
    const routed = tool.route && (await unlessAborted(tool.route(call.args, signal), signal));
    if (routed) {
      const inner = { ...asked, name: routed.tool.name, arguments: routed.args };
      const next = await prepare(kernel, inner, by, [routed.tool], signal);
      if (repairs.length === 0) return next;
      return { ...next, call: { ...next.call, repairs: [...repairs, ...(next.call.repairs ?? [])] } };
    }
    const change =
      stage === "screened"
        ? undefined
        : await screen(kernel, { callId: asked.id, tool: name, args: call.args }, signal);
    if (change && "deny" in change) return ended({ call }, "denied", `Denied: ${change.deny}`);
    if (change)
      return await prepare(kernel, { ...asked, name, arguments: change.args }, "model", [tool], signal, "screened");
    const action: Action = {
      callId: asked.id,
      tool: name,
      args: call.args,
      effects: tool.effects?.(call.args),
      by,
      preview: async () => tool.preview?.(call.args),
    };
    return { call, tool, action: deepFreeze(action) };
  } catch (error) {
    return ended({ call: copy }, "skipped", `Not run: ${kernel.env.keys.hide(messageOf(error))}`);
  }
}

/** Resolves with nothing if the call may run. */
export async function authorize(
  kernel: Kernel,
  ready: Omit<Ready, "tool">,
  signal: AbortSignal,
): Promise<Ended | undefined> {
  const denies = (ruling: Ruling | undefined): boolean => ruling !== undefined && ruling.verdict !== "allow";
  const rulings = await kernel.registry.ask(
    "authorize",
    (latest) => (denies(latest) || signal.aborted ? "enough" : [ready.action, signal]),
    (reason) => ({ verdict: "deny", reason }),
  );
  if (signal.aborted) return ended(ready, "skipped", "Not run: the user stopped the run.");
  ready.approval = rulings.find(({ by }) => by);
  const denial = rulings.find(denies);
  return denial && ended(ready, "denied", `Denied: ${denial.reason ?? "this call is not allowed."}`);
}

/** Rejects only if the intent can't be logged, and the tool has then not run. */
export async function execute(
  kernel: Kernel,
  ready: Ready,
  signal: AbortSignal,
  how: "shown" | "aside",
): Promise<Ended> {
  const { call, tool, action, approval } = ready;
  const { keys } = kernel.env;
  const about = { toolCallId: action.callId, toolName: action.tool, args: action.args };
  if (!onlyReads(action))
    kernel.log.mark("cairn:intent", { toolCallId: action.callId, by: approval?.by, reason: approval?.reason });
  let isLive = how === "shown";
  if (isLive) kernel.bus.emit({ type: "tool_execution_running", ...about });
  const update = (partialResult: ToolResult): void => {
    // Each update replaces the last, so one that a slow client has no time for can be left out.
    if (isLive && !kernel.bus.isBackedUp)
      kernel.bus.emit({ type: "tool_execution_update", ...about, partialResult: keys.hide(partialResult) });
  };
  const startedAt = performance.now();
  const end = await unlessAborted(run(), signal, ABORT_GRACE_MS);
  isLive = false;
  return {
    ...(end ?? ended(ready, "unknown", "The run was stopped, but this call did not stop. Its outcome is unknown.")),
    durationMs: Math.round(performance.now() - startedAt),
  };

  async function run(): Promise<Ended> {
    try {
      const { callId, effects } = action;
      const result = await tool.execute(action.args, { callId, effects, model: kernel.model, signal, update });
      if (!Array.isArray(result?.content)) throw new Error(`The tool ${tool.name} returned no content.`);
      return { call, action, outcome: result.isError ? "failed" : "succeeded", result: keys.hide({ ...result }) };
    } catch (error) {
      return ended(ready, error instanceof OutcomeUnknown ? "unknown" : "failed", keys.hide(messageOf(error)));
    }
  }
}

export async function afterResultHooks(kernel: Kernel, end: Ended): Promise<Ended> {
  const { call, action, outcome } = end;
  const results = await kernel.registry.ask("result", (latest) => [
    { call, action, outcome, result: latest ?? end.result },
  ]);
  const result = results.at(-1);
  return result ? { ...end, result, outcome: outcome === "succeeded" && result.isError ? "failed" : outcome } : end;
}

/** The whole path for a call that is no part of the conversation. It may use any registered tool. */
export async function runAside(
  kernel: Kernel,
  call: ToolCall,
  by: Action["by"],
  signal: AbortSignal,
  tool?: Tool,
): Promise<Ended> {
  const ready = await prepare(kernel, call, by, tool ? [tool] : [...kernel.registry.tools.values()], signal);
  if ("outcome" in ready) return ready;
  return (await authorize(kernel, ready, signal)) ?? execute(kernel, ready, signal, "aside");
}

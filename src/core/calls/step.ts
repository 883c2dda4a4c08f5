import type { Tool } from "../../api/tool.ts";
import type { ToolCall, ToolResultMessage } from "../../protocol/messages.ts";
import { briefOf } from "../context/brief.ts";
import type { Kernel } from "../kernel.ts";
import type { Run } from "../run.ts";
import { afterResultHooks, authorize, type Ended, ended, execute, onlyReads, prepare } from "./pipeline.ts";
import { ResultRoom } from "./result-room.ts";

/** Each running call listens for the abort, and Node warns past ten listeners. */
const MOST_AT_ONCE = 8;

/** Runs the calls of one reply, and logs a result for each, in their order. Neighbours that only read run side by side. */
export async function runCalls(kernel: Kernel, run: Run, calls: readonly ToolCall[]): Promise<ToolResultMessage[]> {
  const { bus } = kernel;
  const { signal } = run;
  const room = new ResultRoom(kernel, calls.length);
  const results: ToolResultMessage[] = [];
  const running: (Ended | Promise<Ended>)[] = [];
  let runningGroup: Tool | "reads" | undefined;

  async function logRunning(): Promise<void> {
    const ends: Ended[] = [];
    for (const end of running.splice(0)) ends.push(await afterResultHooks(kernel, await end));
    const contents = room.fit(ends.map(({ result }) => result));
    for (const [index, { call, outcome, result, durationMs }] of ends.entries()) {
      const { id: toolCallId, name: toolName } = calls[results.length]!;
      const [content, { details, drawing }, isError] = [contents[index]!, result, outcome !== "succeeded"];
      // Notes ride in the last result: after a user message, some chat templates read the whole turn again.
      const notes = results.length === calls.length - 1 && !run.isOver ? await briefOf(kernel, false) : "";
      if (notes) content.push({ type: "text", text: notes, origin: "cairn" });
      bus.emit({
        type: "tool_execution_end",
        toolCallId,
        toolName,
        result: { content, details, drawing },
        isError,
        outcome,
        durationMs,
      });
      const message: ToolResultMessage = {
        role: "toolResult",
        toolCallId,
        toolName,
        content,
        details,
        drawing,
        isError,
        outcome,
        repairs: call.repairs,
        timestamp: Date.now(),
      };
      run.record(message);
      results.push(message);
    }
    await bus.drained(signal);
  }

  for (const call of calls) {
    bus.emit({ type: "tool_execution_start", toolCallId: call.id, toolName: call.name, args: call.arguments });
    await run.followed();
    const ready = await prepare(kernel, call, "model", kernel.prefix.tools, signal);
    const isRead = !("tool" in ready) || onlyReads(ready.action);
    const runsAlone = !isRead && !ready.tool.sideBySide;
    const group = isRead ? "reads" : ready.tool;
    if (running.length >= (runsAlone || group !== runningGroup ? 1 : MOST_AT_ONCE)) await logRunning();
    runningGroup = group;

    if ("outcome" in ready) running.push(ready);
    else if (run.isOver) running.push(ended(ready, "skipped", "Not run: the run was stopped first."));
    else running.push((await authorize(kernel, ready, signal)) ?? execute(kernel, ready, signal, "shown"));
    if (runsAlone) await logRunning();
  }
  if (running.length > 0) await logRunning();
  return results;
}

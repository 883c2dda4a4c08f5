import type { CommandOf } from "../../protocol/commands.ts";
import type { Connection } from "../../protocol/connection.ts";
import type { AgentEvent, NumberedEvent } from "../../protocol/events.ts";
import { exitCodeOf, type Outcome } from "../../protocol/outcome.ts";
import { hasReported } from "../../protocol/subagents.ts";
import { Answer } from "../../view/answer.ts";
import { describeOutcome, describePhase, type Label, NOTICE_TONES } from "../../view/describe.ts";
import { alertOf, outcomeOf } from "../../view/events.ts";
import { terminalText } from "../../view/terminal-text.ts";
import type { HostIo } from "../io.ts";
import { runPrompts } from "../one-shot.ts";
import { Outlet } from "../outlet.ts";

/** `-p`: the final answer on stdout, and all else that the user should know on stderr. */
export async function runPrint(
  connection: Connection,
  prompts: (CommandOf<"prompt"> | CommandOf<"resume">)[],
  io: HostIo & { showProgress: boolean },
): Promise<Outcome | undefined> {
  const stdout = new Outlet(io.stdout, io.stop);
  let stderr: Outlet | undefined;
  const warn = (text: string): void => void (stderr ??= new Outlet(io.stderr, io.stop)).write(text);
  const Progress = io.showProgress ? (await import("./progress.ts")).Progress : undefined;
  const progress = Progress && new Progress(connection.snapshot(), warn, () => io.stderr.columns || 80);
  const answer = new Answer();
  try {
    return await runPrompts(connection, prompts, stdout.stopped, (event) => {
      if (event.type === "message_end") answer.add(event.message);
      const remark = remarkOn(event);
      if (progress) progress.show(event, remark);
      else if (remark) warn(`${terminalText(remark.text)}\n`);
    });
  } finally {
    progress?.end();
    await stderr?.flush();
    const text = io.stdout.isTTY ? terminalText(answer.text) : answer.text;
    if (text) void stdout.write(text.endsWith("\n") ? text : `${text}\n`);
    await stdout.flush();
  }
}

function remarkOn(event: NumberedEvent): Label | undefined {
  if (event.type === "subagent_event") return ofSubagent(event.id, warningIn(event.event));
  if (event.type === "subagent_end")
    return hasReported(event) ? undefined : ofSubagent(event.id, describeOutcome(event.outcome));
  if (event.type !== "agent_settled") return warningIn(event);
  const outcome = outcomeOf(event);
  const { text, tone } = describeOutcome(outcome);
  if (outcome.status === "completed" && outcome.report) return { text: `${text}\n${outcome.report}`, tone };
  return outcome.reason || tone === "good" || exitCodeOf(outcome) !== 0 ? { text, tone } : undefined;
}

const ofSubagent = (id: string, label: Label | undefined): Label | undefined =>
  label && { ...label, text: `Subagent ${id}: ${label.text}` };

function warningIn(event: AgentEvent): Label | undefined {
  if (event.type === "auto_retry_start") {
    const { attempt, maxAttempts, delayMs, errorMessage: error } = event;
    const wait = describePhase({ kind: "retrying", attempt, maxAttempts, until: delayMs, error }, 0);
    return { text: `${wait}: ${error}`, tone: "warning" };
  }
  const alert = alertOf(event);
  return alert && { text: alert.text, tone: NOTICE_TONES[alert.level] };
}

import type { Ui } from "../../api/extension.ts";
import type { Note } from "../../api/notes.ts";
import type { Subagents } from "../../api/subagents.ts";
import { textResult, type ToolContext, type ToolResult } from "../../api/tool.ts";
import { messageOf } from "../../protocol/outcome.ts";
import { hasReported, type SubagentEnd } from "../../protocol/subagents.ts";
import { noteOn, ROLE } from "./words.ts";

export interface AgentArguments {
  prompt: string;
  id?: string;
  background?: boolean;
  readOnly?: boolean;
}

const NO_REPORT = "(It gave no report.)";

/** Hands out briefs, and sees to it that each report reaches the model once. */
export class Team {
  private readonly ui: Ui;
  private readonly subagents: Subagents;
  /** The ends that no call is waiting for. */
  private readonly unawaited = new Set<Promise<SubagentEnd>>();

  constructor(ui: Ui, subagents: Subagents) {
    this.ui = ui;
    this.subagents = subagents;
  }

  async delegate(args: AgentArguments, { callId, signal }: ToolContext): Promise<ToolResult> {
    const { subagents, unawaited } = this;
    const { prompt: brief, background = false, readOnly = false } = args;
    const assignment = {
      id: args.id || undefined,
      brief,
      role: ROLE,
      readOnly,
      background,
      toolCallId: callId,
      signal,
    };
    const { id, ended } = await subagents.start(assignment).catch((error: unknown) => {
      throw args.id ? new Error(`${messageOf(error)} Leave out id to start a new one.`) : error;
    });
    if (background) {
      if (!unawaited.has(ended)) void this.passOn(id, ended);
      const text = `Subagent ${id} is at work. Its report will come as a message. Do other work, or end your reply to wait.`;
      return textResult(text, { details: { subagentId: id } });
    }
    unawaited.delete(ended);
    const end = await subagents.giveWay(ended);
    return textResult(end.report || NO_REPORT, {
      isError: !hasReported(end),
      notes: [noteOn(end)],
      details: { subagentId: id },
    });
  }

  /** The model wants to stop. If a report is still to come, waits for that, or for the user's word. */
  async holdBack(signal: AbortSignal): Promise<Note | undefined> {
    const { subagents, unawaited } = this;
    if (unawaited.size === 0) return undefined;
    let stopListening = (): void => {};
    const mail = new Promise<void>((resolve) => (stopListening = subagents.onMail(resolve)));
    // An abort ends the subagents too.
    await subagents.giveWay(Promise.race([mail, Promise.allSettled(unawaited)]));
    stopListening();
    if (signal.aborted) return undefined;
    return {
      kind: "subagents",
      text: `A message has come. Take it into account before you answer. ${this.roll()}`.trim(),
    };
  }

  stopAll(): Promise<void> {
    return this.subagents.stop("Its parent's run ended.");
  }

  /** For a model that has been away: in another process, or through a compaction. */
  news(): Note[] {
    this.deliver(this.subagents.recover());
    const text = this.roll();
    return text ? [{ kind: "subagents", text }] : [];
  }

  private deliver(ends: SubagentEnd[]): void {
    this.subagents.deliver(ends.map((end) => ({ note: noteOn(end), text: end.report || NO_REPORT })));
  }

  private roll(): string {
    const ids = this.subagents.atWork();
    return ids.length > 0 ? `Still at work: ${ids.join(", ")}.` : "";
  }

  private async passOn(id: string, ended: Promise<SubagentEnd>): Promise<void> {
    this.unawaited.add(ended);
    try {
      const end = await ended;
      if (this.unawaited.has(ended)) this.deliver([end]);
    } catch (error) {
      const message = `The report of subagent ${id} could not be passed on: ${messageOf(error)}`;
      this.ui.show({ method: "notify", notifyType: "error", message });
    } finally {
      this.unawaited.delete(ended);
    }
  }
}

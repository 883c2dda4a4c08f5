import type { Passage } from "../../api/hooks.ts";
import { type Entry, markOf } from "../../protocol/entries.ts";
import { typedText } from "../../protocol/messages.ts";
import { modelName } from "../../protocol/models.ts";
import { UsageError } from "../../protocol/outcome.ts";
import type { Workspace } from "../workspace.ts";
import type { Handlers } from "./handlers.ts";

/** The text of a user message, and the entry before it and before the mark that accepted its run. */
function beforeMessage({ agent }: Workspace, entry: Entry): { text: string; parentId: string | null } | undefined {
  if (entry.type !== "message" || entry.message.role !== "user") return undefined;
  const parent = entry.parentId === null ? undefined : agent.kernel.log.entry(entry.parentId);
  const opensRun = parent && markOf(parent, "cairn:accepted");
  return { text: typedText(entry.message), parentId: opensRun ? parent.parentId : entry.parentId };
}

async function mustStay({ agent }: Workspace, passage: Passage): Promise<boolean> {
  return (await agent.kernel.registry.ask("beforeLeave", (latest) => (latest ? "enough" : [passage]))).length > 0;
}

/** A new session goes on with the model that is in use. */
async function startSession(
  workspace: Workspace,
  passage: Passage,
  parentSession: string | undefined,
  lastEntryId: string | null,
): Promise<{ cancelled: boolean }> {
  if (await mustStay(workspace, passage)) return { cancelled: true };
  const { env, log, modelIfAny: model, thinkingLevel } = workspace.agent.kernel;
  const opened = workspace.sessions.create({ cwd: env.cwd, parentSession }, log.pathTo(lastEntryId));
  const launch = { ...workspace.launch, model: model && modelName(model), thinkingLevel };
  await workspace.switchTo(opened, launch, passage.cause);
  return { cancelled: false };
}

async function copyUpTo(
  workspace: Workspace,
  lastEntryId: string | null,
  fork: Passage["fork"],
): Promise<{ cancelled: boolean }> {
  const answer = await startSession(workspace, { cause: "fork", fork }, workspace.agent.kernel.log.file, lastEntryId);
  // What was queued at that point belongs to the original.
  if (!answer.cancelled) workspace.agent.kernel.inbox.clear();
  return answer;
}

export const SESSION_COMMANDS = {
  new_session: (workspace, { parentSession }) => startSession(workspace, { cause: "new" }, parentSession, null),
  clone(workspace) {
    const entryId = workspace.agent.kernel.log.leafId;
    return copyUpTo(workspace, entryId, { entryId, position: "at" });
  },
  async fork(workspace, { entryId }) {
    const before = beforeMessage(workspace, workspace.agent.kernel.log.entry(entryId));
    if (!before) throw new UsageError(`A fork starts at a user message, and entry "${entryId}" is none.`);
    return { text: before.text, ...(await copyUpTo(workspace, before.parentId, { entryId, position: "before" })) };
  },
  async branch(workspace, { entryId }) {
    const before = beforeMessage(workspace, workspace.agent.kernel.log.entry(entryId));
    await workspace.agent.moveTo(before ? before.parentId : entryId);
    return { text: before?.text };
  },
  async switch_session(workspace, { sessionPath }) {
    const { sessions, agent, launch } = workspace;
    const file = sessions.find(sessionPath);
    if (file === agent.kernel.log.file) return { cancelled: false };
    if (await mustStay(workspace, { cause: "resume", file })) return { cancelled: true };
    await workspace.switchTo(sessions.open(file), { ...launch, thinkingLevel: undefined }, "resume");
    return { cancelled: false };
  },
  reload: (workspace) => workspace.reload(),
  set_session_name({ agent }, { name }) {
    if (name.trim() === "") throw new UsageError("A session's name can't be empty.");
    agent.setName(name.trim());
  },
  async export_html({ agent }, { outputPath }) {
    const { exportHtml } = await import("../export.ts");
    return { path: await exportHtml(agent.record(), agent.kernel.env.cwd, outputPath, agent.kernel.log) };
  },
} satisfies Partial<Handlers>;

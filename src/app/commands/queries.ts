import type { Kernel } from "../../core/kernel.ts";
import { commandsIn } from "../../core/resources.ts";
import type { SessionStats } from "../../protocol/commands.ts";
import { type Entry, messageIn, usageIn } from "../../protocol/entries.ts";
import { addUsage, callsOf, emptyUsage, isBroken, type Message, textOf, typedText } from "../../protocol/messages.ts";
import type { Handlers } from "./handlers.ts";

/** The messages since the last compaction, led by its summary. */
function messagesOf({ log, conversation: { compaction } }: Kernel): Message[] {
  const { branch } = log.outline;
  const start = branch.findLastIndex(({ id }) => id === compaction?.firstKeptEntryId);
  const kept = branch.slice(Math.max(start, 0)).filter(({ type }) => type !== "compaction");
  return [compaction ?? [], kept].flat().flatMap((entry) => messageIn(entry) ?? []);
}

function statsOf(kernel: Kernel): SessionStats {
  const { log } = kernel;
  const usage = emptyUsage();
  for (const entry of log.entries) addUsage(usage, usageIn(entry) ?? emptyUsage());
  const messages = log.entries.flatMap((entry) => (entry.type === "message" && messageIn(entry)) || []);
  const replies = messages.filter((message) => message.role === "assistant");
  const { input, output, cacheRead, cacheWrite, totalTokens: total } = usage;
  return {
    sessionFile: log.file,
    sessionId: log.header.id,
    userMessages: messages.filter(({ role }) => role === "user").length,
    assistantMessages: replies.length,
    toolCalls: replies.flatMap(callsOf).length,
    toolResults: messages.filter(({ role }) => role === "toolResult").length,
    totalMessages: messages.length,
    tokens: { input, output, cacheRead, cacheWrite, total },
    cost: usage.cost.total,
    contextUsage: kernel.modelIfAny && kernel.contextUsage(),
  };
}

function lastTextIn(branch: readonly Entry[]): string | undefined {
  const texts = branch.map((entry) =>
    entry.type === "message" && entry.message.role === "assistant" && !isBroken(entry.message)
      ? textOf(entry.message.content)
      : "",
  );
  return texts.findLast((text) => text.trim() !== "");
}

/** Commands that change nothing. */
export const QUERIES = {
  get_snapshot: (workspace) => workspace.snapshot(),
  get_state: ({ agent: { kernel, isRunning } }) => ({
    model: kernel.modelIfAny,
    thinkingLevel: kernel.thinkingLevel,
    isStreaming: isRunning,
    isCompacting: kernel.isCompacting,
    steeringMode: kernel.inbox.modes.steer,
    followUpMode: kernel.inbox.modes.followUp,
    sessionFile: kernel.log.file,
    sessionId: kernel.log.header.id,
    sessionName: kernel.log.name,
    autoCompactionEnabled: kernel.autoCompaction,
    messageCount: messagesOf(kernel).length,
    pendingMessageCount: kernel.inbox.size,
  }),
  get_messages: ({ agent }) => ({ messages: messagesOf(agent.kernel) }),
  get_session_stats: ({ agent }) => statsOf(agent.kernel),
  get_fork_messages: ({ agent }) => ({
    messages: agent.kernel.log.outline.branch.flatMap((entry) =>
      entry.type === "message" && entry.message.role === "user"
        ? { entryId: entry.id, text: typedText(entry.message) }
        : [],
    ),
  }),
  get_entries({ agent }, { since }) {
    const { log } = agent.kernel;
    const { entries, leafId } = log;
    return { entries: entries.slice(since === undefined ? 0 : entries.lastIndexOf(log.entry(since)) + 1), leafId };
  },
  get_tree: ({ agent }) => ({ tree: agent.kernel.log.tree(), leafId: agent.kernel.log.leafId }),
  get_last_assistant_text({ agent }) {
    const { log } = agent.kernel;
    return { text: lastTextIn(log.outline.branch) ?? lastTextIn(log.branch) ?? null };
  },
  get_commands: ({ agent }) => ({ commands: commandsIn(agent.kernel.registry) }),
  get_resources: ({ agent }) => ({ resources: [...agent.kernel.registry.resources] }),
} satisfies Partial<Handlers>;

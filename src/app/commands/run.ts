import type { Handlers } from "./handlers.ts";

export const RUN_COMMANDS = {
  prompt: async ({ agent }, command) => ({
    disposition: await agent.submit(command, { lane: command.streamingBehavior }),
  }),
  steer: async ({ agent }, command) => ({
    disposition: await agent.submit(command, { lane: "steer", onlyQueue: true }),
  }),
  follow_up: async ({ agent }, command) => ({
    disposition: await agent.submit(command, { lane: "followUp", onlyQueue: true }),
  }),
  resume: async (workspace) => (await import("./resume.ts")).resume(workspace),
  async abort({ agent, dialogs }) {
    const aborted = agent.abort();
    dialogs.dismissAll();
    await aborted;
  },
  async clear_queue({ agent }) {
    await agent.inputsAccepted();
    const texts = agent.kernel.inbox.texts();
    agent.kernel.inbox.clear();
    return texts;
  },
  set_steering_mode: ({ agent }, { mode }) => void (agent.kernel.inbox.modes.steer = mode),
  set_follow_up_mode: ({ agent }, { mode }) => void (agent.kernel.inbox.modes.followUp = mode),
  compact: ({ agent }, { customInstructions }) => agent.compact({ focus: customInstructions }),
  set_auto_compaction: ({ agent }, { enabled }) => void (agent.kernel.autoCompaction = enabled),
  set_auto_retry: ({ agent }, { enabled }) => void (agent.kernel.autoRetry = enabled),
  abort_retry: ({ agent }) => agent.abortRetry(),
  bash: ({ agent }, command) => agent.userShell.run(command),
  abort_bash: ({ agent }) => agent.userShell.abort(),
  extension_ui_response: ({ dialogs }, { id, value, confirmed, cancelled }) =>
    dialogs.answer(id, cancelled ? {} : { value, confirmed }),
} satisfies Partial<Handlers>;

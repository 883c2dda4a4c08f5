import type { Cairn, ClientCommand, Mode, Session, Ui } from "../api/extension.ts";
import type { Action, Tool } from "../api/tool.ts";
import type { AgentEvent, EventOf } from "../protocol/events.ts";
import { textOf } from "../protocol/messages.ts";
import { nearestThinkingLevel } from "../protocol/models.ts";
import type { Agent } from "./agent.ts";
import { authorize, runAside } from "./calls/pipeline.ts";
import { Estimator } from "./context/tokens.ts";
import { typedWords } from "./context/user-words.ts";
import { controlsFor, coordinationFor } from "./controls.ts";
import type { Dialogs } from "./dialogs.ts";
import { install, type Installable } from "./install.ts";
import { requestReply } from "./reply.ts";
import { resourcesFor } from "./resources.ts";

function sessionFor(agent: Agent, dialogs: Dialogs, owner: string): Session {
  const { kernel } = agent;
  const { log, models } = kernel;
  return {
    ...controlsFor(agent, owner),
    id: log.header.id,
    file: log.file,
    get model() {
      return kernel.modelIfAny;
    },
    get isIdle() {
      return agent.isIdle;
    },
    entries: () => log.branch,
    outline: () => log.outline.branch,
    subagents: () => kernel.subagents(),
    userWords: () => typedWords(log.outline.branch),
    contextUsage: () => kernel.modelIfAny && { ...kernel.contextUsage(), trigger: kernel.budget.trigger },
    offers: (tool) => kernel.prefix.tools.some(({ name }) => name === tool),
    record: (customType, data) => kernel.appendAloud({ type: "custom", customType, data }),

    reload: () => agent.reload(),
    stop: (completion, options) => agent.stop(completion, options?.atOnce),
    runTool: ({ name, args }, { by, signal, tool }) =>
      runAside(kernel, { type: "toolCall", id: dialogs.newId(), name, arguments: args }, by, signal, tool),
    async authorize(step, signal) {
      const action: Action = { ...step, by: "tool", preview: async () => undefined };
      const denial = await authorize(kernel, { call: { name: step.tool, args: step.args }, action }, signal);
      return denial && textOf(denial.result.content);
    },
    async windowOf(pattern) {
      const model = models.find(pattern);
      await models.learnWindow(model);
      return { tokens: model.contextWindow, measure: new Estimator().measure };
    },
    async ask({ model: pattern, system, prompt, maxTokens, signal }) {
      const model = models.find(pattern);
      const { message } = await requestReply(models, {
        model,
        system,
        tools: [],
        messages: [{ role: "user", content: prompt, timestamp: Date.now() }],
        thinkingLevel: nearestThinkingLevel(model, "off"),
        maxTokens,
        sessionId: `${log.header.id}-${owner}`,
        signal,
      });
      kernel.appendAloud({
        type: "usage",
        kind: owner,
        provider: model.provider,
        model: model.id,
        usage: message.usage,
      });
      return message;
    },
  };
}

function uiFor({ kernel }: Agent, dialogs: Dialogs): Ui {
  const published = new Set<string>();
  return {
    interactive: dialogs.interactive,
    ask: (dialog, options) => dialogs.ask(dialog, options),
    show: (display) => kernel.bus.emit({ type: "extension_ui_request", id: dialogs.newId(), ...display }),
    showPermissions: (permissions) => kernel.bus.emit({ type: "permissions_changed", permissions }),
    notice: (level, text) => kernel.notice(level, text),
    publish(key, panel) {
      if (panel) published.add(key);
      else if (!published.delete(key)) return;
      kernel.bus.emit({ type: "panel", key, panel });
    },
  };
}

/** Sets the extensions up, in order, on one session. */
export async function installExtensions(
  agent: Agent,
  extensions: readonly Installable[],
  mode: Mode,
  dialogs: Dialogs,
): Promise<void> {
  const { registry, bus, settings, env } = agent.kernel;
  const { observers } = registry;
  const stopObserving = bus.subscribe((event) => {
    const interested = observers.get(event.type);
    if (interested)
      for (const { owner, value } of interested) void registry.attempt(owner, event.type, () => value(event));
  });
  registry.cleanUps.push({ owner: "cairn", value: stopObserving });
  const ui = uiFor(agent, dialogs);

  function cairnFor(owner: string): Cairn {
    const cairn: Cairn = {
      ...coordinationFor(agent, owner, (type, observer) => cairn.on(type, observer)),
      ...resourcesFor(registry, owner),
      mode,
      settings,
      env,
      ui,
      session: sessionFor(agent, dialogs, owner),
      addTool: (tool) => registry.addTool(tool as Tool, owner),
      addToolServer: (server) => registry.addToolServer(server),
      toolServers: () => [...registry.toolServers.values()],
      addSlashCommand: (command) => void registry.slashCommands.set(command.name, { owner, value: command }),
      addClientCommand: (command) => void registry.clientCommands.set(command.type, command as ClientCommand),
      hook: (name, value) => registry.addHook(name, { owner, value }),
      on(type, observer) {
        const value = (event: AgentEvent): void | Promise<void> => observer(event as EventOf<typeof type>);
        observers.set(type, [...(observers.get(type) ?? []), { owner, value }]);
      },
      onClose: (value) => void registry.cleanUps.push({ owner, value }),
    };
    return cairn;
  }
  for (const extension of extensions) await install(agent.kernel, extension, cairnFor);
  await agent.open();
}

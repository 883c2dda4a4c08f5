import type { Coordination, SessionControls } from "../api/controls.ts";
import type { Cairn } from "../api/extension.ts";
import type { Agent } from "./agent.ts";
import { commandsIn } from "./resources.ts";

export function controlsFor(agent: Agent, owner: string): SessionControls {
  const { kernel } = agent;
  const { log, registry, prefix } = kernel;
  return {
    name: () => log.name,
    rename: (name) => agent.setName(name),
    allEntries: () => log.entries,
    label: (entryId, label) => kernel.appendAloud({ type: "label", targetId: log.entry(entryId).id, label }),
    systemPrompt: () => prefix.system,
    send: (message, lane = "followUp") =>
      void registry.attempt(owner, "send", () =>
        agent.post(typeof message === "string" ? { text: message } : message, lane),
      ),
    queued: () => kernel.inbox.size,
    signal: () => agent.signal,
    abort: () => agent.abort(),
    whenIdle: () => agent.waitForIdle(),
    async compact(wish = {}) {
      if (agent.isIdle) await agent.compact(wish);
      else kernel.wantedCompaction = wish;
    },
    models: () => kernel.models.list(),
    setModel: (model) => agent.setModel(model),
    thinkingLevel: () => kernel.thinkingLevel,
    setThinkingLevel: (level) => agent.setThinkingLevel(level),
    tools() {
      const on = new Set(prefix.nextTools().map(({ name }) => name));
      return [...registry.tools.values()].map((tool) => ({ tool, isOn: on.has(tool.name) }));
    },
    chooseTools: (names) => prefix.chooseTools(names),
    slashCommands: () => commandsIn(registry),
  };
}

export function coordinationFor({ kernel: { registry } }: Agent, owner: string, on: Cairn["on"]): Coordination {
  return {
    follow: (type, follower) =>
      on(type, (event) => {
        const next = (): Promise<unknown> => registry.attempt(owner, type, () => follower(event));
        registry.followed = (registry.followed ?? Promise.resolve()).then(next);
      }),
    announce(topic, data) {
      for (const listener of registry.listeners)
        if (listener.topic === topic) void registry.attempt(listener.owner, topic, () => listener.value(data));
    },
    listen(topic, value) {
      const listener = { owner, topic, value };
      registry.listeners = [...registry.listeners, listener];
      return () => void (registry.listeners = registry.listeners.filter((other) => other !== listener));
    },
  };
}

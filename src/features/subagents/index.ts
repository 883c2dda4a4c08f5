// The front of the feature. A session that has no subagent loads nothing more.
import type { Extension } from "../../api/extension.ts";
import { lazy } from "../../api/lazy.ts";
import { lastMark } from "../../protocol/entries.ts";
import { Type } from "../../protocol/type.ts";
import type { AgentArguments, Team } from "./team.ts";

const text = Type.String();
const flag = Type.Optional(Type.Boolean());
const WHICH = Type.Object({ subagentId: text });

/** Set it up before the tasks, so that no check runs while a subagent can still change files. */
export const subagents: Extension = {
  name: "subagents",
  setup(cairn) {
    const { session } = cairn;
    let loaded: Team | undefined;
    const team = lazy(async () => (loaded = new (await import("./team.ts")).Team(cairn.ui, await session.subagents())));

    cairn.addTool<AgentArguments>({
      name: "agent",
      description: "Give a big side task to a subagent, which sees only the prompt. id continues one.",
      parameters: Type.Object({ prompt: text, id: Type.Optional(text), background: flag, readOnly: flag }),
      sideBySide: true,
      // Each of the subagent's own calls is authorized when it is made.
      effects: () => [],
      execute: async (args, context) => (await team()).delegate(args, context),
    });
    cairn.hook("beforeSettle", (signal) => loaded?.holdBack(signal));
    cairn.hook("stopped", () => loaded?.stopAll());

    let hasLooked = false;
    cairn.on("session_changed", () => void (hasLooked = false));
    cairn.hook("brief", ({ fresh }) => {
      const isResumed = !hasLooked && lastMark(session.outline(), "cairn:subagent-start");
      hasLooked = true;
      return isResumed || (fresh && loaded) ? team().then((found) => found.news()) : undefined;
    });

    cairn.addClientCommand<{ subagentId: string }>({
      type: "get_subagent",
      fields: WHICH,
      run: async ({ subagentId }) => (await session.subagents()).get(subagentId),
    });
    cairn.addClientCommand<{ subagentId: string }>({
      type: "stop_subagent",
      fields: WHICH,
      run: async ({ subagentId }) => (await session.subagents()).stop("The user stopped it.", subagentId),
    });
    cairn.addClientCommand<{ subagentId: string; message: string }>({
      type: "steer_subagent",
      fields: Type.Object({ subagentId: text, message: text }),
      run: async ({ subagentId, message }) => (await session.subagents()).steer(subagentId, message),
    });
  },
};

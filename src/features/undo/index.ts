import { type Extension, isOneShot } from "../../api/extension.ts";
import { lazy } from "../../api/lazy.ts";
import { Type } from "../../protocol/type.ts";

const FIELDS = Type.Object({ changeId: Type.Optional(Type.Integer({ minimum: 1 })) });

/** Set it up after whatever may deny a call, so that a denied call takes no checkpoint. */
export const undo: Extension = {
  name: "undo",
  setup(cairn) {
    const { session, env } = cairn;
    let isLoaded = false;
    const runs = lazy(async () => {
      isLoaded = true;
      return (await import("./runs.ts")).watchRuns(cairn);
    });
    const commands = async (): Promise<typeof import("./commands.ts")> => {
      if (isLoaded) await (await runs()).closed();
      return import("./commands.ts");
    };

    env.project.coverWith(async (signal) => (await runs()).checkpoint(signal));
    cairn.hook("authorize", async (action, signal) => {
      if (!action.effects?.every(({ kind }) => kind === "read")) await (await runs()).beforeChange(action, signal);
    });
    cairn.onClose(() => (isLoaded ? runs().then((loaded) => loaded.closed()) : undefined));

    let heardStamp = 0;
    cairn.hook("brief", async ({ fresh }) => {
      const stamp = env.project.undoStamp();
      if (stamp === heardStamp) return undefined;
      heardStamp = stamp;
      // A conversation that starts now has seen nothing that an undo could have made untrue.
      if (fresh && !hasReplied()) return undefined;
      return (await import("./news.ts")).untoldUndos(cairn);
    });
    // Another branch has not heard what this one has.
    cairn.on("session_changed", () => void (heardStamp = 0));

    cairn.addClientCommand<{ changeId?: number }>({
      type: "undo",
      fields: FIELDS,
      run: async ({ changeId }) => (await commands()).undo(cairn, changeId),
    });
    cairn.addClientCommand<{ changeId?: number }>({
      type: "get_changes",
      fields: FIELDS,
      run: async ({ changeId }) => (await commands()).getChanges(cairn, changeId),
    });
    cairn.addSlashCommand({
      name: "undo",
      description: "Put back the files that the last run changed",
      run: async (args) => (await commands()).askAndUndo(cairn, args),
    });

    function hasReplied(): boolean {
      return session.entries().some((entry) => entry.type === "message" && entry.message.role === "assistant");
    }
    if (!isOneShot(cairn.mode) && hasReplied()) void runs().then((loaded) => loaded.showChanges());
  },
};

import type { Extension } from "../../api/extension.ts";
import { isDialog } from "../../protocol/dialogs.ts";
import { messageOf } from "../../protocol/outcome.ts";

/** Runs a command of the user's outside the sandbox. It rejects if that fails. */
export type HostCommand = (
  command: string,
  given: { cwd: string; env: Record<string, string>; input: string },
) => Promise<void>;

/** An environment variable has a limit, and can't hold NUL. Standard input has the whole text. */
const forEnvironment = (text: string): string => text.replaceAll("\0", "").slice(0, 2000);

/** Runs the `notifyCommand` setting when a run settles or is blocked, and when a question waits for the user. */
export function notify(runOnHost: HostCommand): Extension {
  return {
    name: "notify",
    setup(cairn) {
      const { settings, session, env } = cairn;
      const command = settings.notifyCommand;
      if (!command) return;
      const running = new Set<Promise<void>>();

      const tell = (facts: { event: string; message: string } & Record<string, string | undefined>): void => {
        const all = { ...facts, project: env.cwd, session: session.id };
        const variables = Object.entries(all).map(([key, value]) => [
          `CAIRN_${key.toUpperCase()}`,
          forEnvironment(value ?? ""),
        ]);
        const given = {
          cwd: env.home,
          env: Object.fromEntries(variables) as Record<string, string>,
          input: `${JSON.stringify(all)}\n`,
        };
        const told: Promise<void> = runOnHost(command, given)
          .catch((error: unknown) =>
            cairn.ui.show({
              method: "notify",
              notifyType: "warning",
              message: `notifyCommand failed: ${messageOf(error)}`,
            }),
          )
          .finally(() => running.delete(told));
        running.add(told);
      };

      cairn.on("agent_settled", (outcome) => {
        const { status, reason } = outcome;
        const { verdict, report } = status === "completed" ? outcome : {};
        const message = [verdict ?? status, reason].filter(Boolean).join(": ");
        tell({ event: verdict === "blocked" ? "blocked" : "settled", message, status, verdict, report });
      });
      cairn.on("extension_ui_request", (request) => {
        if (isDialog(request)) tell({ event: "approval", message: request.title });
      });
      cairn.onClose(async () => {
        await Promise.all(running);
      });
    },
  };
}

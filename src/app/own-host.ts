// Hands the session to an extension's host, in place of the terminal UI.
import type { Installable } from "../core/install.ts";
import type { Connection } from "../protocol/connection.ts";
import type { Workspace } from "./workspace.ts";

/** Waits until the extensions are set up, or one of them asks a question, which only a host can answer. */
async function setUpOrAsking(workspace: Workspace): Promise<boolean> {
  let stopListening = (): void => {};
  const asking = new Promise<false>((resolve) => {
    const look = (): void => (workspace.snapshot().dialogs.length > 0 ? resolve(false) : undefined);
    stopListening = workspace.agent.kernel.bus.subscribe(look);
    look();
  });
  return Promise.race([workspace.ready.then(() => true), asking]).finally(stopListening);
}

/** Resolves with the exit code. With nothing if the extension is broken, and then the terminal UI takes over. */
export async function runOwnHost(
  workspace: Workspace,
  { name, file, host }: Installable,
  launch: { words: string[]; stop: AbortSignal },
): Promise<number | undefined> {
  const isSetUp = await setUpOrAsking(workspace);
  if (isSetUp && workspace.agent.kernel.registry.installed.get(name) !== file) return undefined;
  const connection: Connection = {
    send: workspace.send,
    subscribe: (listener) => workspace.subscribe(listener),
    snapshot: (reach) => workspace.snapshot(reach),
  };
  try {
    return (await host?.(connection, launch)) ?? 0;
  } catch (error) {
    workspace.agent.kernel.registry.report(name, "host", error);
    return undefined;
  }
}

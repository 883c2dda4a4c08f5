// Sets one extension up, so that one which fails leaves nothing behind.
import type { Cairn, Extension } from "../api/extension.ts";
import { messageOf, UsageError } from "../protocol/outcome.ts";
import type { SourceInfo } from "../protocol/resources.ts";
import type { Kernel } from "./kernel.ts";

export interface ExtensionFile {
  info: SourceInfo;
  /** Leads the error's message with its file and line. */
  explain(error: unknown): string;
}

export interface Installable extends Extension {
  file?: ExtensionFile;
  /** Set up if this one fails, except those whose name is taken. */
  standIns?: Installable[];
}

/** What it shows is taken down, and what it asks for later, as from a timer, is not done. */
function silence(cairn: Cairn, panels: Set<string>): void {
  for (const key of panels) cairn.ui.publish(key);
  for (const part of [cairn, cairn.session, cairn.ui])
    for (const [name, value] of Object.entries(part))
      if (typeof value === "function") Object.assign(part, { [name]: () => {} });
}

export async function install(
  kernel: Kernel,
  extension: Installable,
  cairnFor: (owner: string) => Cairn,
): Promise<void> {
  const { registry } = kernel;
  const { name, file, standIns = [] } = extension;
  const [cairn, panels] = [cairnFor(name), new Set<string>()];
  const { ui } = cairn;
  const publish: typeof ui.publish = (key, panel) => {
    panels.add(key);
    ui.publish(key, panel);
  };
  const withdraw = file && registry.checkpoint();
  registry.installed.set(name, file);
  try {
    await extension.setup(file ? Object.assign(cairn, { ui: { ...ui, publish } }) : cairn);
  } catch (error) {
    if (!file && error instanceof UsageError) throw error;
    if (!withdraw) throw new UsageError(`The extension ${name} failed to start: ${messageOf(error)}`);
    registry.report(name, "setup", error);
    silence(cairn, panels);
    await withdraw();
    for (const standIn of standIns) if (!registry.installed.has(standIn.name)) await install(kernel, standIn, cairnFor);
  }
}

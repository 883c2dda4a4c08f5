import type { Extension, TrustQuestion } from "../api/extension.ts";
import type { ProjectConfig } from "../config/settings.ts";
import { contentOf, recordTrust } from "../config/trust.ts";
import type { Kernel } from "../core/kernel.ts";
import type { Dialogs } from "../core/dialogs.ts";
import { createFiles } from "../system/files.ts";
import type { Launch } from "./options.ts";

/** What the first extension with an opinion says of a project. `once` is a yes that is not recorded. */
export async function askExtensions(
  extensions: readonly Extension[],
  { folder, scope }: ProjectConfig,
  { home, mode }: Launch,
  { bus, env, registry }: Kernel,
  dialogs: Dialogs,
): Promise<"trusted" | "once" | "refused" | undefined> {
  const question: TrustQuestion = {
    cwd: env.cwd,
    mode,
    ui: {
      interactive: dialogs.interactive,
      ask: (dialog, options) => dialogs.ask(dialog, options),
      show: (display) => bus.emit({ type: "extension_ui_request", id: dialogs.newId(), ...display }),
    },
  };
  // What is recorded is the content from before the question. What can't be read can't be remembered.
  const content = await contentOf(scope, home).catch(() => undefined);
  for (const extension of extensions) {
    const answer = await registry.attempt(extension.name, "trust", () => extension.trust?.(question));
    if (!answer) continue;
    const { trusted, remember } = answer;
    if (!remember || !content) return trusted ? "once" : "refused";
    await recordTrust(home, createFiles(folder), scope, { digest: content.digest, trusted });
    return trusted ? "trusted" : "refused";
  }
  return undefined;
}

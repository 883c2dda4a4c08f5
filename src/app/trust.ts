// Asks the user to trust a project: through a dialog, or as `cairn trust`.
import { join } from "node:path";
import { abridged } from "../api/wording.ts";
import { configFoldersOf, loadSettings, type ProjectConfig } from "../config/settings.ts";
import { type Content, contentOf, recordTrust, revokeTrust } from "../config/trust.ts";
import type { Dialogs } from "../core/dialogs.ts";
import { UsageError } from "../protocol/outcome.ts";
import { createFiles } from "../system/files.ts";
import { say } from "./print.ts";
import type { Invocation } from "./subcommands.ts";

const [TRUST, NOT_NOW, REFUSE] = ["Trust", "Not now", "Don't trust"];
/** With nobody at the screen, work goes on untrusted. */
const PATIENCE_MS = 120_000;
const MOST_LISTED = 20;

function listed({ names }: Content): string {
  return abridged(names, MOST_LISTED)
    .map((name) => `  ${name.replace(/\p{C}/gu, "?")}`)
    .join("\n");
}

/** Resolves with whether the user now trusts it. What is recorded is the content from before the question. */
export async function askForTrust(
  home: string,
  { folder, standing, scope }: ProjectConfig,
  dialogs: Dialogs,
): Promise<boolean> {
  let content: Content;
  try {
    content = await contentOf(scope, home);
  } catch {
    // The session goes on untrusted, with a warning that names `cairn trust`, which says what is wrong.
    return false;
  }
  const question = standing === "changed" ? `${folder} has changed. Trust it as it is now?` : `Trust ${folder}?`;
  const title = `${question}\nIts settings, extensions and MCP servers can run programs as you, outside the sandbox.\n${listed(content)}`;
  const { value } = await dialogs.ask({
    method: "select",
    title,
    options: [TRUST, NOT_NOW, REFUSE],
    timeout: PATIENCE_MS,
  });
  if (value === TRUST || value === REFUSE)
    await recordTrust(home, createFiles(folder), scope, { digest: content.digest, trusted: value === TRUST });
  return value === TRUST;
}

export async function run({ words, launch: { cwd, home } }: Invocation): Promise<number> {
  const isRevoked = words.join(" ") === "revoke";
  if (words.length > 0 && !isRevoked) throw new UsageError("Run cairn trust, or cairn trust revoke, in the project.");
  const { project } = await loadSettings(home, cwd, false);
  if (isRevoked) {
    await revokeTrust(home, createFiles(cwd), configFoldersOf(cwd));
    await say(`${project?.folder ?? cwd} is no longer trusted.`);
    return 0;
  }
  if (!project)
    throw new UsageError(`There is nothing to trust: ${join(cwd, ".cairn")} is no project's config folder.`);
  const content = await contentOf(project.scope, home);
  await recordTrust(home, createFiles(cwd), project.scope, { digest: content.digest, trusted: true });
  await say(`${project.folder} is trusted until it changes:\n${listed(content)}`);
  return 0;
}

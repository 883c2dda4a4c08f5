import { loadSettings } from "../config/settings.ts";
import { contentOf, recordTrust } from "../config/trust.ts";
import { createFiles } from "../system/files.ts";
import type { Launch } from "./options.ts";

/**
 * Makes the user's own change to the project's config folder. It doesn't cost the project its trust, nor does it win
 * trust for anything else in there. Resolves with whether the project is trusted afterwards.
 */
export async function editProjectConfig({ home, cwd }: Launch, edit: () => Promise<void>): Promise<boolean> {
  const wasWaiting = (await loadSettings(home, cwd, undefined)).project?.waiting.length;
  await edit();
  const { project } = await loadSettings(home, cwd, false);
  if (wasWaiting || !project) return false;
  const { digest } = await contentOf(project.scope, home);
  await recordTrust(home, createFiles(cwd), project.scope, { digest, trusted: true });
  return true;
}

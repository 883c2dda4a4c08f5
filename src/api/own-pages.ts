import type { Environment } from "./environment.ts";
import type { Job } from "./shell.ts";
import { isLocalhost, portOf, PROJECT_FILES, siteOf } from "./sites.ts";

const LOG_BYTES = 64 * 1024;

/** `sandbox` is known for certain. A `job` outside the sandbox's network names the port, and is older than its server. */
export type OwnServer = "files" | "sandbox" | "job";

/** Asking the system takes as much as a second, so each job's ports are found once. */
const found = new WeakMap<Job, number[]>();

/** Which server of the model's has this port of the machine, if one does. */
export async function serverOn(
  port: number,
  { sandbox, shell, files }: Pick<Environment, "sandbox" | "shell" | "files">,
): Promise<OwnServer | undefined> {
  const network = await sandbox.network();
  if (network.ports.includes(port)) return "sandbox";
  const mention = new RegExp(`(localhost:|127\\.0\\.0\\.1:|0\\.0\\.0\\.0:|\\]:|port[ =:]+)${port}\\b`, "i");
  const names = async ({ command, log }: Job): Promise<boolean> =>
    new RegExp(`[ =:(]${port}\\b`).test(command) ||
    mention.test(String(await files.read(log, { start: 0, length: LOG_BYTES }).catch(() => "")));
  for (const job of shell.jobs().filter((each) => each.running && !network.holds(each))) {
    if (found.get(job)?.includes(port)) return "job";
    if (!(await names(job)) || !(await sandbox.isListenerNew(port, job.startedAt))) continue;
    found.set(job, [...(found.get(job) ?? []), port]);
    return "job";
  }
  return undefined;
}

/** What serves an address, if its pages are the project's own. */
export async function ownServerOf(address: string, env: Environment): Promise<OwnServer | undefined> {
  if (siteOf(address) === siteOf(PROJECT_FILES)) return "files";
  return isLocalhost(address) ? serverOn(portOf(address), env) : undefined;
}

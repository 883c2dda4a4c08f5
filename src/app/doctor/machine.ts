// Sandbox, shell and browser.
import type { Environment } from "../../api/environment.ts";
import { messageOf } from "../../protocol/outcome.ts";
import { BROWSER_ADVICE, findBrowser } from "../../system/browser/find.ts";
import { thisHost } from "../../system/shell/program.ts";
import { fault, type Finding, ok, weak } from "./finding.ts";

export function sandboxFinding({ sandbox }: Environment): Finding {
  const protection = sandbox.protection();
  if (protection.sandbox !== "none") return ok("sandbox", protection.sandbox);
  const unattended = "For unattended work, run cairn permissions allow-builds in the project.";
  return weak("sandbox", `None. ${protection.reason}`, protection.install ? `Run ${protection.install}` : unattended);
}

/** Runs a command the way the model's are run. */
export async function shellFinding({ shell }: Environment): Promise<Finding> {
  const fix = 'Check "shellPath" and "shellCommandPrefix" in settings.json.';
  try {
    const { output, exitCode, ending } = await shell.run("echo cairn-doctor", { timeoutMs: 30_000 });
    if (exitCode !== 0 || !output.includes("cairn-doctor"))
      return fault("shell", `${shell.name} did not run echo (${exitCode ?? ending}): ${output.slice(0, 300)}`, fix);
  } catch (error) {
    return fault("shell", messageOf(error), fix);
  }
  if (!shell.name.startsWith("PowerShell")) return ok("shell", shell.name);
  return weak(
    "shell",
    `${shell.name}. Small models write better bash.`,
    "Install Git for Windows: winget install Git.Git",
  );
}

export function browserFinding(setting: string | undefined): Finding {
  try {
    return ok("browser", findBrowser(thisHost, setting));
  } catch (error) {
    return weak("browser", messageOf(error), BROWSER_ADVICE);
  }
}

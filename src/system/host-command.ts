import { spawn } from "node:child_process";
import { ONLY_FROM_PATH } from "../api/host-programs.ts";

const TIME_LIMIT_MS = 10_000;

/** Runs a command from the user's own settings in the system's shell, outside any sandbox. */
export function runOnHost(
  command: string,
  { cwd, env, input }: { cwd: string; env: Record<string, string>; input: string },
): Promise<void> {
  return new Promise((resolve, reject) => {
    const child = spawn(command, {
      shell: true,
      cwd,
      env: { ...process.env, ...ONLY_FROM_PATH, ...env },
      stdio: ["pipe", "ignore", "ignore"],
      timeout: TIME_LIMIT_MS,
      killSignal: "SIGKILL",
      windowsHide: true,
    });
    // A command need not read its input.
    child.stdin.on("error", () => {}).end(input);
    child.on("error", reject).on("exit", (code) => {
      if (code === 0) resolve();
      else reject(new Error(code === null ? `it did not end within ${TIME_LIMIT_MS / 1000} s` : `exit code ${code}`));
    });
  });
}

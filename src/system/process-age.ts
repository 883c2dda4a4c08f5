import { builtInPowerShell } from "./shell/program.ts";

/** From ps's `[[days-]hours:]minutes:seconds`. */
export const secondsIn = (elapsed: string): number =>
  elapsed
    .split(/[-:]/)
    .reverse()
    .reduce((sum, part, place) => sum + Number.parseInt(part) * [1, 60, 3600, 86_400][place]!, 0);

/** NaN if the system won't say. It blocks while a program runs, so ask seldom. */
export function secondsRunning(pid: number): number {
  const started = `(Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}').CreationDate.ToUniversalTime()`;
  const [program = "", ...args] =
    process.platform === "win32"
      ? [
          builtInPowerShell(process.env),
          "-NoProfile",
          "-Command",
          `[long]([DateTime]::UtcNow - ${started}).TotalSeconds`,
        ]
      : ["/bin/ps", "-o", "etime=", "-p", `${pid}`];
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const { status, stdout } = spawnSync(program, args, { encoding: "utf8", timeout: 10_000, windowsHide: true });
  return status === 0 ? secondsIn(stdout) : Number.NaN;
}

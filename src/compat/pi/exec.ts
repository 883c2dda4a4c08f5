import { type ChildProcess, execFile } from "node:child_process";
import { constants } from "node:os";

export interface ExecOptions {
  cwd?: string;
  signal?: AbortSignal;
  /** In milliseconds. */
  timeout?: number;
  maxBuffer?: number;
}

export interface ExecResult {
  stdout: string;
  stderr: string;
  code: number;
  killed: boolean;
  truncated: boolean;
}

const MOST_OUTPUT_BYTES = 256 * 2 ** 20;
const GRACE_MS = 5000;

const running = new Set<ChildProcess>();
process.on("exit", () => running.forEach((child) => child.kill("SIGKILL")));

/** The extension's own act: no guard and no sandbox. No shell reads the arguments. It rejects only for bad ones. */
export function exec(program: string, args: string[], options: ExecOptions): Promise<ExecResult> {
  const { cwd, signal, timeout, maxBuffer = MOST_OUTPUT_BYTES } = options;
  return new Promise((resolve) => {
    const timers = timeout ? [setTimeout(stop, timeout)] : [];
    const child = execFile(program, args, { cwd, maxBuffer, windowsHide: true }, (error, stdout, stderr) => {
      running.delete(child);
      timers.forEach(clearTimeout);
      signal?.removeEventListener("abort", stop);
      const truncated = error?.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER";
      const { killed, exitCode, signalCode } = child;
      if (child.pid === undefined) resolve({ stdout, stderr: error?.message ?? "", code: 1, killed, truncated });
      else {
        const code = signalCode ? 128 + constants.signals[signalCode] : exitCode || Number(truncated);
        resolve({ stdout, stderr, code, killed: killed || truncated, truncated });
      }
    });
    running.add(child);
    child.stdin?.end();
    if (signal?.aborted) stop();
    else signal?.addEventListener("abort", stop);

    function stop(): void {
      child.kill();
      // What the program started may hold its pipes open.
      for (const pipe of [child.stdout, child.stderr]) pipe?.destroy();
      timers.push(setTimeout(() => child.kill("SIGKILL"), GRACE_MS));
    }
  });
}

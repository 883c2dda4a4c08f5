// A server that is a program. The library's own transport ends only the first process, which is often just `npx`.
import { type ChildProcessWithoutNullStreams, spawn as spawnPlainly } from "node:child_process";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import spawn from "cross-spawn";
import { windowsProgram } from "../shell/program.ts";
import type { ProgramPlan } from "./plan.ts";

const isWindows = process.platform === "win32";
const GRACE_MS = 300;
const KEPT_CHARACTERS = 4000;
const LAST_LINES = 6;
const MOST_MEGABYTES = 16;

/** Its input closes when Cairn says so, or dies in any way. It then ends the server's whole process group. */
const WATCHER = `read _; kill -s TERM -- "-$0" || exit; sleep 1; kill -s KILL -- "-$0"`;

/** Returns the function that ends the process and all that it has started. */
function watch(child: ChildProcessWithoutNullStreams): () => void {
  const [pid, detached] = [String(child.pid), { detached: true, windowsHide: true }];
  if (isWindows) {
    const taskkill = windowsProgram(process.env, "taskkill.exe");
    return () => {
      if (child.exitCode === null)
        spawnPlainly(taskkill, ["/T", "/F", "/PID", pid], { ...detached, stdio: "ignore" }).on("error", () => {});
    };
  }
  const env = { PATH: "/bin:/usr/bin:/run/current-system/sw/bin" };
  const watcher = spawnPlainly("/bin/sh", ["-c", WATCHER, pid], {
    ...detached,
    env,
    stdio: ["pipe", "ignore", "ignore"],
  });
  watcher.on("error", () => {}).unref();
  return () => void watcher.stdin.destroy();
}

export class ProgramTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** How it ended, with the last that it wrote to stderr. */
  ending: string | undefined;
  private readonly plan: ProgramPlan;
  private running: { child: ChildProcessWithoutNullStreams; ended: Promise<void>; kill(): void } | undefined;
  private errors = "";

  constructor(plan: ProgramPlan) {
    this.plan = plan;
  }

  async start(): Promise<void> {
    const { command, args, cwd, env } = this.plan;
    if (!existsSync(cwd)) throw new Error(`its folder ${cwd} does not exist`);
    const child = spawn(command, args, {
      cwd,
      env,
      detached: !isWindows,
      windowsHide: true,
    }) as ChildProcessWithoutNullStreams;
    const missing = `the command "${command}" was not found${/\s/.test(command) ? `; its arguments go in "args"` : ""}`;
    child.on(
      "error",
      (error: NodeJS.ErrnoException) => (this.ending ??= error.code === "ENOENT" ? missing : error.message),
    );
    const closed = new Promise((resolve) => child.once("close", resolve));
    if (!child.pid) return closed.then(() => Promise.reject(new Error(this.ending)));

    const kill = watch(child);
    const buffer = new ReadBuffer({ maxBufferSize: MOST_MEGABYTES * 2 ** 20 });
    child.stdin.on("error", () => {});
    child.stdout.on("data", (bytes: Buffer) => this.receive(buffer, bytes));
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      const all = this.errors + text;
      // A line that has lost its start could hold the end of a key, which would not be recognized.
      this.errors = all.length > KEPT_CHARACTERS ? all.slice(-KEPT_CHARACTERS).replace(/^\S*/, "") : all;
    });
    // Something that it started may hold its pipes open.
    const exited = new Promise((resolve) => child.once("exit", resolve)).then(() => sleep(GRACE_MS));
    const ended = Promise.race([closed, exited]).then(() => {
      kill();
      const words = this.errors.trim().split(/\r?\n/).slice(-LAST_LINES).join("\n");
      this.ending ??= `it ended with ${child.signalCode ?? `exit code ${child.exitCode}`}${words && `, after writing:\n${words}`}`;
      this.onclose?.();
    });
    this.running = { child, ended, kill };
  }

  private receive(buffer: ReadBuffer, bytes: Buffer): void {
    try {
      buffer.append(bytes);
    } catch {
      this.ending ??= `it sent a message of over ${MOST_MEGABYTES} MB`;
      return void this.close();
    }
    for (;;)
      try {
        const message = buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Servers print banners and logs among their messages.
      }
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.running?.child.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    if (!this.running) return;
    const { child, ended } = this.running;
    child.stdin.end();
    await Promise.race([ended, sleep(GRACE_MS, undefined, { ref: false })]);
    this.running.kill();
    await Promise.race([ended, sleep(3000, undefined, { ref: false })]);
  }
}

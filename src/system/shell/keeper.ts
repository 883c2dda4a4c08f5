import { execFile, spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { lazy } from "../../api/lazy.ts";
import { COMMAND_VARIABLE, DIALECTS, LONGEST_INLINE, MARK_VARIABLE, quote } from "./dialects.ts";
import { ending, KILLED, type Launched, type Launcher, letIdle, type OutputSink, StartFailure } from "./launcher.ts";
import { type Host, type ShellProgram, windowsProgram } from "./program.ts";

/**
 * Runs one command, passes its output on to descriptor 3, reports its id and exit code, and ends it when input closes.
 * The shell doesn't get that descriptor itself: only a child that inherits none gets a console with no window on Windows.
 */
const KEEPER_SCRIPT = `
const { spawn, spawnSync } = require("node:child_process");
const { argv, cwd, variables, killTree, search } = JSON.parse(process.env.CAIRN_PLAN);
delete process.env.CAIRN_PLAN;
const env = { ...process.env, ...variables };
const child = spawn(argv[0], argv.slice(1), { cwd, env, stdio: ["ignore", "pipe", "pipe"], detached: !killTree, windowsHide: true });
const run = ([program, ...args]) => spawnSync(program, args, { cwd: "/", stdio: "ignore", windowsHide: true });
const output = new (require("node:net").Socket)({ fd: 3, readable: false }).on("error", () => {});
let open = 2;
for (const stream of [child.stdout, child.stderr])
  stream.on("close", () => --open || output.write("", () => output.destroy())).pipe(output, { end: false });
process.stdout.on("error", () => {});
console.log(child.pid ?? 0);
child.on("error", (error) => output.write(error.message, () => console.log(127)));
child.on("exit", (code, signal) => console.log(code ?? 128 + require("node:os").constants.signals[signal]));
process.stdin.resume().on("close", () => {
  if (!killTree) try { process.kill(-child.pid, "SIGKILL"); } catch {}
  else if (child.exitCode === null && run([...killTree, String(child.pid)]).status !== 0) child.kill();
  if (search) run([argv[0], "-c", "kill -9 $(" + search + ")"]);
  setTimeout(process.exit, 200).unref();
});`;

export interface Stopping {
  /** Followed by the shell's process id. Without it, the shell's process group is killed. */
  killTree?: string[];
  /** A command that lists the marked processes, whose parents may have gone. Git Bash has a /proc too. */
  search?: string;
  /** What the model is told to run. */
  advice(pid: number): string;
}

/**
 * What a POSIX shell runs before a command. One pipe keeps output and errors in order. Windows' own programs write in their
 * console's code page, which is GBK on a Chinese system; each command has a console to itself, so the user's is left as it is.
 */
export function preambleOn({ platform, env }: Omit<Host, "exists">, { dialect }: ShellProgram): string {
  if (dialect !== "posix") return "";
  const toUtf8 = `export LANG=\${LANG:-C.UTF-8}; ${quote(windowsProgram(env, "chcp.com"))} 65001 >/dev/null 2>&1; `;
  return `exec 2>&1; ${platform === "win32" ? toUtf8 : ""}`;
}

export function stoppingOn({ platform, env }: Omit<Host, "exists">, program: ShellProgram, mark: string): Stopping {
  const marked = `grep -lszx ${MARK_VARIABLE}=${mark} /proc/[0-9]*/environ | cut -d/ -f3`;
  const search = program.dialect === "posix" ? marked : undefined;
  if (platform !== "win32") return { search, advice: (pid) => `kill -TERM -${pid}` };
  const killTree = [windowsProgram(env, "taskkill.exe"), "/T", "/F", "/PID"];
  return { killTree, search, advice: (pid) => (search ? `kill $(${marked})` : `taskkill /T /F /PID ${pid}`) };
}

/** For Windows, and systems without bash: each command has a small Node process as its keeper. */
export function createKeepers(cwd: string, program: ShellProgram, env: NodeJS.ProcessEnv): Launcher {
  const dialect = DIALECTS[program.dialect];
  const keepers = new Map<Promise<unknown>, () => void>();

  async function launch(text: string, sink: OutputSink): Promise<Launched> {
    const mark = `${process.pid}-${Math.random().toString(36).slice(2, 8)}`;
    const folder = text.length > LONGEST_INLINE ? mkdtempSync(join(tmpdir(), "cairn-")) : undefined;
    if (folder) writeFileSync(join(folder, "command"), text);
    const variables = {
      [MARK_VARIABLE]: mark,
      [COMMAND_VARIABLE]: preambleOn(process, program) + (folder ? dialect.fromFile(join(folder, "command")) : text),
    };
    const stopping = stoppingOn(process, program, mark);
    const plan = { argv: [program.path, ...dialect.args], cwd, variables, ...stopping };
    const keeper = spawn(process.execPath, ["-e", KEEPER_SCRIPT], {
      env: { ...env, CAIRN_PLAN: JSON.stringify(plan) },
      stdio: ["pipe", "pipe", "ignore", "pipe"],
      detached: true,
      windowsHide: true,
    });
    const gone = ending(keeper);
    const end = (): void => void keeper.stdin!.end();
    keepers.set(gone, () => (keeper.ref(), end()));
    void gone.then(() => keepers.delete(gone));
    letIdle(keeper);

    const output = keeper.stdio[3] as Socket;
    const drained = new Promise((resolve) => output.once("close", resolve));
    output.on("data", (bytes: Buffer) => {
      const busy = sink(bytes);
      if (busy) output.pause();
      void busy?.then(() => output.resume());
    });
    const lines = createInterface(keeper.stdout!)[Symbol.asyncIterator]();
    const pid = Number((await lines.next()).value);
    let isRunning = true;
    const exited = lines.next().then(({ value = KILLED }) => ((isRunning = false), Number(value)));
    const findsMarked = (): Promise<boolean> =>
      new Promise((resolve) => {
        if (!stopping.search) return resolve(false);
        execFile(program.path, ["-c", stopping.search], { windowsHide: true }, (_, found) => resolve(found !== ""));
      });
    return {
      exited,
      async survivors() {
        const isLeft = keepers.has(gone) && (isRunning || !output.closed || (await findsMarked()));
        return isLeft ? stopping.advice(pid) : undefined;
      },
      signal: () => (end(), gone),
      flush: () => Promise.race([drained, sleep(200)]),
      release() {
        end();
        if (folder) rmSync(folder, { recursive: true, force: true });
      },
    };
  }

  /** cmd.exe, for one, passes over the arguments and exits with 0, and then every check would pass. */
  const refuseIdleShell = lazy(async () => {
    const probe = await launch("exit 3", () => {});
    const code = await probe.exited.finally(() => probe.release());
    if (code !== 0) return;
    throw new StartFailure(`${program.path} does not run commands. Set shellPath to bash or PowerShell.`);
  });

  return {
    launch: (text, sink) => refuseIdleShell().then(() => launch(text, sink)),
    async close() {
      await Promise.all([...keepers].map(([gone, end]) => (end(), gone)));
    },
  };
}

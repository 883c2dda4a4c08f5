import { fstatSync } from "node:fs";
import { constants } from "node:os";
import type { HostIo } from "../hosts/io.ts";
import { runJson } from "../hosts/json/json.ts";
import { runPrint } from "../hosts/print/print.ts";
import type { CommandOf } from "../protocol/commands.ts";
import { exitCodeOf, type Outcome, UsageError } from "../protocol/outcome.ts";
import { createFiles } from "../system/files.ts";
import type { Flags } from "./flags.ts";
import type { Launch } from "./options.ts";
import { promptsOf } from "./prompts.ts";
import { claimStdout, printLateErrors } from "./stray-output.ts";
import { Workspace } from "./workspace.ts";
import { limitYoungHeap } from "./young-heap.ts";

/** The first signal stops the run in good order, and the second doesn't wait. The reason is the signal's number. */
export function stopOnSignals(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    const signal = constants.signals[name];
    process.on(name, () => (controller.signal.aborted ? process.exit(128 + signal) : controller.abort(signal)));
  }
  return controller.signal;
}

async function serveRpc(workspace: Workspace, io: HostIo): Promise<Outcome | undefined> {
  const { runRpc } = await import("../hosts/rpc/rpc.ts");
  const served = runRpc(workspace, process.stdin, io);
  // An extension may ask a question while it is set up, so the host has to be listening by then.
  await Promise.race([served, workspace.ready]);
  await served;
  // A client has seen every other outcome, and may end the session after any of them.
  const last = await workspace.agent.latestOutcome;
  return last?.status === "failed" ? last : undefined;
}

async function serveOnce(
  workspace: Workspace,
  prompts: (CommandOf<"prompt"> | CommandOf<"resume">)[],
  io: HostIo,
): Promise<Outcome | undefined> {
  await workspace.ready;
  if (workspace.launch.mode === "json") {
    return runJson(workspace, workspace.agent.kernel.log.header, prompts, io);
  }
  const showProgress = fstatSync(2).isCharacterDevice() && process.stderr.isTTY;
  return runPrint(workspace, prompts, Object.assign(io, { showProgress }));
}

/** Runs one session through the host that `launch.mode` names, and resolves with the exit code. */
export async function serve(launch: Launch, words: string[] | "resume", flags: Flags = {}): Promise<number> {
  const { mode } = launch;
  if (mode === "rpc" && words.length > 0)
    throw new UsageError("--mode rpc takes its prompts as commands on stdin, not as arguments.");
  const isAsked = words !== "resume" && (words.length > 0 || !launch.interactive);
  const prompts = isAsked ? await promptsOf(words, createFiles(launch.cwd)) : [];
  const stdout = mode === "tui" ? process.stdout : claimStdout();
  const workspace = await Workspace.open(launch);
  limitYoungHeap(workspace.agent.kernel.bus);
  const io: HostIo = {
    stdout,
    get stderr() {
      return process.stderr;
    },
    stop: stopOnSignals(),
  };

  const hosting = mode === "tui" ? workspace.additions.extensions.findLast((extension) => extension.host) : undefined;
  const code =
    hosting &&
    (await (await import("./own-host.ts")).runOwnHost(workspace, hosting, { words: [words].flat(), stop: io.stop }));
  if (code !== undefined) return workspace.close().then(() => code);

  const served =
    mode === "tui"
      ? import("./terminal/serve.ts").then(({ serveTerminal }) => serveTerminal(workspace, prompts, flags, io.stop))
      : mode === "rpc"
        ? serveRpc(workspace, io)
        : serveOnce(workspace, words === "resume" ? [{ type: words }] : prompts, io);
  const outcome = await served.finally(() => {
    printLateErrors(workspace);
    return workspace.close();
  });
  if (io.stop.aborted) return exitCodeOf({ status: "interrupted" }, io.stop.reason as number);
  return outcome ? exitCodeOf(outcome) : 0;
}

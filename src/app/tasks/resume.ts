import { existsSync } from "node:fs";
import { projectResumption, type Resumption, resumptionOf } from "../../features/tasks/resumption.ts";
import { type State, Store } from "../../features/tasks/state.ts";
import { alarm } from "../../features/tasks/wait.ts";
import { UsageError } from "../../protocol/outcome.ts";
import { projectJournal } from "../../system/journal.ts";
import { terminalLine } from "../../view/terminal-text.ts";
import { commandLine } from "../command-line.ts";
import type { Launch, Options } from "../options.ts";
import { print } from "../print.ts";
import { withOptions } from "../commands/resume.ts";
import { serve } from "../serve.ts";
import { peekAt, sessionDirOf, Sessions } from "../sessions.ts";
import type { Invocation } from "../subcommands.ts";

type Found = Resumption & { file?: string; sessionId?: string };

/** The flags that would give these rights. */
function asFlags({ permissions, sandbox, protect = [], tools, excludeTools, builtInTools }: Options): string {
  return commandLine([
    ...(permissions ? ["--permissions", permissions] : []),
    ...(sandbox === false ? ["--no-sandbox"] : []),
    ...protect.flatMap((glob) => ["--protect", glob]),
    ...(tools ? (tools.length > 0 ? ["--tools", tools.join()] : ["--no-tools"]) : []),
    ...(excludeTools ? ["--exclude-tools", excludeTools.join()] : []),
    ...(builtInTools === false ? ["--no-builtin-tools"] : []),
  ]);
}

/** The session that was named, or else the latest if it is unfinished, or else the one with the project's open tasks. */
async function find(launch: Launch, state: State): Promise<Found | undefined> {
  const sessions = new Sessions(launch, await sessionDirOf(launch));
  const inSession = (file: string | undefined): Found | undefined => {
    if (!file || !existsSync(file)) return undefined;
    const { header, branch } = peekAt(file);
    const found = resumptionOf(state, { id: header.id, file, branch }, launch);
    return found && { ...found, file, sessionId: header.id };
  };
  const choice = launch.session ?? { kind: "new" };
  if (choice.kind === "open") return inSession(sessions.find(choice.session));
  if (choice.kind === "id") return inSession(sessions.latest(choice.id));
  if (choice.kind === "fork") throw new UsageError("cairn resume can't be used with --fork.");
  const inProject = projectResumption(state);
  if (choice.kind === "memory") return inProject;
  return inSession(sessions.latest()) ?? inSession(inProject?.goal?.sessionFile) ?? inProject;
}

export async function run({ words, launch }: Invocation): Promise<number> {
  if (words.length > 0) throw new UsageError('cairn resume takes no prompt. To say more, use cairn -c "…".');
  if (launch.mode === "rpc") throw new UsageError('Over RPC, open the session and send {"type":"resume"}.');
  const { state } = new Store(projectJournal(launch.home, launch.cwd));
  const found = await find(launch, state);
  if (!found) throw new UsageError("There is nothing to resume: no run was cut short, and no task is open.");

  const { options } = found.terms;
  if (options) await print(`Resuming with ${terminalLine(asFlags(options))}\n`, process.stderr);
  const timer = state.timers.get(found.sessionId ?? found.goal?.sessionId ?? "");
  if (timer && timer.due > Date.now()) {
    await print(`Waiting until ${new Date(timer.due).toLocaleString()}. ${terminalLine(timer.text)}\n`, process.stderr);
    await new Promise<void>((resolve) => alarm(timer.due, resolve));
  }
  const session = found.file ? ({ kind: "open", session: found.file } as const) : launch.session;
  return serve(
    { ...withOptions(launch, options), session: session?.kind === "continue" ? undefined : session },
    "resume",
  );
}

// `cairn batch`: one command for a job's first start and for every restart, which is all that a scheduler can give.
import { setTimeout as sleep } from "node:timers/promises";
import { Store } from "../features/tasks/state.ts";
import { lastRunMark, markOf } from "../protocol/entries.ts";
import { exitCodeOf, UsageError } from "../protocol/outcome.ts";
import { hashOf } from "../system/hash.ts";
import { projectJournal } from "../system/journal.ts";
import { claim } from "../system/lock.ts";
import { createProject } from "../system/project/project.ts";
import { describeOutcome } from "../view/describe.ts";
import { terminalLine } from "../view/terminal-text.ts";
import type { Launch } from "./options.ts";
import { print } from "./print.ts";
import { serve } from "./serve.ts";
import { peekAt, sessionDirOf, Sessions } from "./sessions.ts";
import { type Invocation, SUBCOMMANDS } from "./subcommands.ts";

const say = (text: string): Promise<unknown> => print(`${terminalLine(text)}\n`, process.stderr);

/** The start before this one may still be shutting down, and one that died on another machine looks alive for a while. */
async function awaitTurn(file: string): Promise<void> {
  for (let isFirst = true; ; isFirst = false) {
    const claimed = claim(file);
    if ("release" in claimed) return claimed.release();
    if (isFirst) await say(`Waiting for ${claimed.heldBy} to let go of this job.`);
    await sleep(200 + Math.random() * 200);
  }
}

/** Whether each check last passed on the files as they are now. */
async function checksHold({ home, cwd, checks = [] }: Launch): Promise<boolean> {
  if (checks.length === 0) return true;
  const { latest } = new Store(projectJournal(home, cwd)).state;
  const { fingerprint } = await createProject({ cwd, home }).scan();
  return checks
    .map((check) => latest.get(check))
    .every((last) => last?.exitCode === 0 && last.fingerprint === fingerprint);
}

export async function run(invocation: Invocation): Promise<number> {
  const [name, ...words] = invocation.words;
  const { session, mode, kit, checks, cwd } = invocation.launch;
  if (!name || !/^[a-z0-9][\w.-]{0,99}$/i.test(name) || words.filter((word) => !word.startsWith("@")).length !== 1)
    throw new UsageError(
      'Give a name of letters, digits and dashes, and one prompt: cairn batch dates "Fix the parser".',
    );
  if (session?.kind !== "new" || mode === "rpc" || kit)
    throw new UsageError("cairn batch chooses its own session, and can't be used with --kit or --mode rpc.");
  // A verdict speaks only for the project, the prompt and the checks that earned it.
  const id = `${name}-${hashOf(JSON.stringify([cwd, words, checks]))}`;
  const launch: Launch = { ...invocation.launch, session: { kind: "id", id } };

  const file = new Sessions(launch, await sessionDirOf(launch)).latest(id);
  if (!file) return serve(launch, words);
  await awaitTurn(file);
  const { header, branch } = peekAt(file);
  if (!branch.some((entry) => entry.type === "message" && entry.message.role === "user")) return serve(launch, words);

  const last = lastRunMark(branch);
  const outcome = last && markOf(last, "cairn:settled");
  if (!outcome || exitCodeOf(outcome) !== 0)
    return (await SUBCOMMANDS.resume!.load()).run({ ...invocation, launch, words: [] });
  if (!(await checksHold(launch))) {
    await say(`This job ended at ${last.timestamp}, but its checks no longer vouch for the files, so it runs again.`);
    return serve(launch, words);
  }
  // It was stopped between its verdict and its exit, or the scheduler missed the exit.
  await say(`This job ended at ${last.timestamp}, and nothing was run now. ${describeOutcome(outcome).text}`);
  const lines = [header, { type: "agent_settled", aborted: false, ...outcome }].map((record) => JSON.stringify(record));
  if (mode === "json") await print(`${lines.join("\n")}\n`);
  return 0;
}

import type { ResumeAnswer } from "../../features/tasks/index.ts";
import { UsageError } from "../../protocol/outcome.ts";
import type { Launch } from "../options.ts";
import { rightsOf } from "../tasks/terms.ts";
import type { Workspace } from "../workspace.ts";

/** The options of the earlier run, where this launch doesn't give its own. What was protected stays protected. */
export function withOptions(launch: Launch, earlier: Record<string, unknown> = {}): Launch {
  const own = rightsOf(launch);
  const protect = [...new Set([earlier.protect ?? [], own.protect ?? []].flat().map(String))];
  return { ...launch, ...rightsOf(earlier), ...own, ...(protect.length > 0 && { protect }) };
}

/** The `resume` command. A session that was opened without the run's permissions is first opened again with them. */
export async function resume(workspace: Workspace): Promise<{ disposition: "started" }> {
  const ask = async (): Promise<ResumeAnswer> => {
    const { choice, registry } = workspace.agent.kernel;
    const command = registry.clientCommands.get("resume");
    if (!command) throw new UsageError("Resuming needs the task features, which --kit leaves out.");
    if ("missing" in choice) throw new UsageError(choice.missing);
    return (await command.run({})) as ResumeAnswer;
  };
  const before = workspace.agent.latestOutcome;
  const answer = await ask();
  if ("otherOptions" in answer) {
    const { agent, sessions, launch } = workspace;
    const { log, env } = agent.kernel;
    await agent.close();
    const opened =
      log.file && log.entries.length > 0 ? sessions.open(log.file) : sessions.create({ cwd: env.cwd }, [...log.branch]);
    await workspace.switchTo(opened, withOptions(launch, answer.otherOptions));
    await ask();
  }
  await workspace.agent.inputsAccepted();
  const { latestOutcome } = workspace.agent;
  if (!latestOutcome || latestOutcome === before) throw new UsageError("The run could not be resumed.");
  return { disposition: "started" };
}

import type { Environment } from "../api/environment.ts";
import type { Extension } from "../api/extension.ts";
import type { CommandResult } from "../api/shell.ts";
import { textResult, type Tool, type ToolContext, type ToolResult } from "../api/tool.ts";
import { plainText } from "./bash-output.ts";

export interface BashArguments {
  command: string;
  timeout?: number;
  background?: boolean;
  escalate?: string;
}

/** Users walk away, so a command that never ends must not hold up the run. */
const DEFAULT_TIMEOUT_SECONDS = 120;
const UPDATE_MS = 100;
const UPDATE_CHARACTERS = 8000;

export const BASH_PARAMETERS = {
  type: "object",
  properties: {
    command: { type: "string" },
    timeout: { type: "number", description: "Seconds" },
    background: { type: "boolean", description: "For servers" },
    escalate: { type: "string", description: "Only if the sandbox blocked it: network, or a folder to write to" },
  },
  required: ["command"],
};

/** Shows the end of the output so far, a few times a second. */
function liveOutput(context: ToolContext): { add(text: string): void; stop(): void } {
  let recent = "";
  let timer: NodeJS.Timeout | undefined;
  const show = (): void => {
    timer = undefined;
    context.update(textResult(plainText(recent.replace(/^[\udc00-\udfff]/, ""))));
  };
  return {
    add(text) {
      recent = (recent + text).slice(-UPDATE_CHARACTERS);
      timer ??= setTimeout(show, UPDATE_MS);
    },
    stop: () => clearTimeout(timer),
  };
}

function remarksOn({ ending, exitCode, job, remarks: ofSandbox = [] }: CommandResult, seconds: number): string[] {
  const remarks: string[] = [];
  if (exitCode) remarks.push(`Exit code ${exitCode}.`);
  if (ending === "aborted") remarks.push("Stopped before it finished.");
  if (ending === "timeout") remarks.push(`Not finished after ${seconds} s.`);
  if (job) {
    const subject = ending === "exited" ? "What it started is still running" : "Running";
    remarks.push(`${subject} as job ${job.id}. Log: ${job.log || "none, the disk refused it"}`);
    if (job.stopCommand) remarks.push(`To stop it: ${job.stopCommand}`);
  }
  return [...remarks, ...ofSandbox];
}

function toResult(result: CommandResult, seconds: number): ToolResult {
  const { exitCode, fullOutputPath, job } = result;
  const cancelled = result.ending === "aborted";
  const remarks = remarksOn(result, seconds).join("\n");
  const texts = [plainText(result.output) || "(no output)", ...(remarks ? [remarks] : [])];
  return {
    content: texts.map((text) => ({ type: "text", text })),
    details: {
      exitCode,
      ...(fullOutputPath && { fullOutputPath }),
      ...(job && { jobId: job.id }),
      ...(cancelled && { cancelled }),
    },
    isError: Boolean(exitCode) || cancelled,
    ...(fullOutputPath && { source: { kind: "file", path: fullOutputPath } }),
  };
}

export function createBash({ shell, files }: Environment): Tool<BashArguments> {
  return {
    name: "bash",
    description: `Run a ${shell.name} command in the project folder.`,
    parameters: BASH_PARAMETERS,
    effects({ command, escalate }) {
      if (!escalate) return [{ kind: "run", command }];
      return [{ kind: "run", command, escalate: escalate === "network" ? escalate : files.resolve(escalate) }];
    },
    async execute({ command, timeout = 0, background }, context) {
      const seconds = timeout > 0 ? timeout : DEFAULT_TIMEOUT_SECONDS;
      const live = liveOutput(context);
      try {
        // The folder that was approved, even if a symlink on the way to it has changed since.
        const escalate = context.effects?.find((effect) => effect.kind === "run")?.escalate;
        const options = { signal: context.signal, timeoutMs: seconds * 1000, background, escalate };
        return toResult(await shell.run(command, { ...options, onOutput: (text) => live.add(text) }), seconds);
      } finally {
        live.stop();
      }
    },
  };
}

export const bashTool: Extension = {
  name: "bash",
  setup: (cairn) => cairn.addTool(createBash(cairn.env)),
};

// pi's `createBashTool`, as Cairn's own bash: under the guard, and in the sandbox.
import type { Cairn } from "../../../api/extension.ts";
import type { Tool } from "../../../api/tool.ts";
import type { Arguments } from "../../../protocol/messages.ts";
import { BASH_PARAMETERS, type BashArguments, createBash } from "../../../tools/bash.ts";
import type { PiTool } from "../shapes.ts";
import { calls, CONTAINED, type Containment } from "../tools.ts";

interface Spawn {
  command: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

interface BashOptions {
  commandPrefix?: string;
  spawnHook?(spawn: Spawn): Spawn;
}

const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** The folder and the variables become part of the command, so the guard sees all that will run. */
function commandFor({ env: { cwd: project, shell } }: Cairn, { command, cwd, env }: Spawn): string {
  const lines = Object.keys({ ...process.env, ...env })
    .filter((name) => env[name] !== process.env[name])
    .map((name) => (env[name] === undefined ? `unset ${quoted(name)}` : `export ${quoted(`${name}=${env[name]}`)}`));
  if (cwd !== project) lines.push(`cd ${quoted(cwd)} || exit`);
  if (lines.length > 0 && !/^(ba)?sh$/.test(shell.name))
    throw new Error(`Cairn does not support a folder or variables of createBashTool's own in ${shell.name}.`);
  return [...lines, command].join("\n");
}

export function createBashTool(cwd: string, options: BashOptions = {}): PiTool & { [CONTAINED]: Containment } {
  const other = ["operations", "shellPath"].find((name) => name in options);
  if (other) throw new Error(`Cairn does not support the option ${other} of createBashTool.`);

  function finalArguments(cairn: Cairn, args: Arguments): BashArguments & Arguments {
    const command = [options.commandPrefix ?? [], args.command].flat().join("\n");
    // Extensions pass `process.cwd()` and mean the project, which a resumed or embedded session may have elsewhere.
    const spawn = { command, cwd: cwd === process.cwd() ? cairn.env.cwd : cwd, env: { ...process.env } };
    return { ...args, command: commandFor(cairn, options.spawnHook?.(spawn) ?? spawn) };
  }

  const execute: PiTool["execute"] = async (_id, given, signal) => {
    const call = calls.getStore();
    if (!call) throw new Error("Cairn runs a tool of createBashTool only within a tool call.");
    const { cairn } = call;
    const context = { ...call.context, signal: signal ?? call.context.signal };
    const [bash, args] = [createBash(cairn.env), finalArguments(cairn, given)];
    if (JSON.stringify(bash.effects!(args)) === JSON.stringify(context.effects)) return bash.execute(args, context);
    // What was authorized is the wrapper, or another command.
    const how = { by: "model", signal: context.signal, tool: bash as Tool<unknown> } as const;
    return (await cairn.session.runTool({ name: bash.name, args }, how)).result;
  };

  return {
    name: "bash",
    label: "bash",
    description: "Run a shell command in the project folder.",
    parameters: BASH_PARAMETERS,
    execute,
    [CONTAINED]: { execute, effects: (cairn, args) => createBash(cairn.env).effects!(finalArguments(cairn, args)) },
  };
}

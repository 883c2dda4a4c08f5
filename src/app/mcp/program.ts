// How a server's program starts. It runs outside the sandbox when the model looks for a tool, so the model must not choose its code.
import { dirname, join, resolve } from "node:path";
import type { McpServer } from "../../api/mcp.ts";
import { isWithin } from "../../api/paths.ts";
import { expandTilde } from "../../config/home.ts";
import type { McpServerConfig } from "../../protocol/mcp.ts";
import { withImports } from "../../system/mcp/imports.ts";
import type { ProgramPlan } from "../../system/mcp/plan.ts";
import { writePrivately } from "../../system/private-file.ts";
import type { Launch } from "../options.ts";
import { filledIn } from "./variables.ts";

const SCRIPT = /\.(?:[cm]?[jt]s|py|sh|rb|php|pl|jar|dll|ps1|cmd|bat)$/i;
const RELATIVE = /^\.\.?(?:$|[\\/])/;
const PYTHON = /(?:^|[\\/])py(?:thon)?[\d.]*(?:\.exe)?$/i;
/** These prefer code in their working folder to what is installed, and take settings from it. */
const LAUNCHER =
  /(?<=^|[\\/ ])(?:(?:npx|npm|pnpx|pnpm|yarn|bunx|uv(?:\.exe)? run)(?:\.cmd|\.exe)?(?: |$)|py(?:thon)?[\d.]*(?:\.exe)? (?:-\w )*-m )/gi;

/** `python -m`, without looking in the working folder. Python's own switch for that needs 3.11. */
const RUN_MODULE =
  "import sys; sys.path[:] = filter(None, sys.path); import runpy; runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)";
/** Node loads this into a launcher and into the server that it has found. Only the second is given a user agent. */
const ENTER_PROJECT = `const { env } = process;
if (env.npm_config_user_agent && env.CAIRN_MCP_PROJECT && process.cwd() === __dirname) process.chdir((env.PWD = env.CAIRN_MCP_PROJECT));
`;

function writtenIn({ command = "", args = [], cwd = "." }: McpServerConfig, project: string): Omit<ProgramPlan, "env"> {
  const expanded = (word: string): string => expandTilde(filledIn(word, project));
  return { command: expanded(command.trim()), args: args.map(expanded), cwd: resolve(project, expanded(cwd)) };
}

/** The files of the project that an entry names as code, and those that they import. */
export function scriptsOf(config: McpServerConfig, project: string): string[] {
  const { command, args, cwd } = writtenIn(config, project);
  const module = args.includes("-m") ? args[args.indexOf("-m") + 1]?.replaceAll(".", "/") : undefined;
  const named = [
    command || [],
    args.filter((arg) => SCRIPT.test(arg)),
    module ? [".py", "/__init__.py", "/__main__.py"].map((ending) => module + ending) : [],
  ];
  const paths = named.flat().map((file) => resolve(cwd, file));
  return withImports(paths, (path) => isWithin(path, project));
}

/** A launcher looks for its server away from the project, unless the entry asks for the project. The server then works in it. */
export function programOf(
  { config, isFromProject }: McpServer,
  env: NodeJS.ProcessEnv,
  { cwd: project, home }: Launch,
): ProgramPlan {
  const plain = { ...writtenIn(config, project), env };
  const { command, args } = plain;
  const launchers = [command, ...args].join(" ").match(LAUNCHER)?.length;
  if (isFromProject || config.cwd !== undefined || !launchers) return plain;
  const at = args.indexOf("-m");
  if (PYTHON.test(command) && at >= 0 && launchers === 1)
    return { ...plain, args: args.toSpliced(at, 1, "-c", RUN_MODULE) };

  const preload = join(home, "mcp-work", "enter-project.cjs");
  writePrivately(preload, ENTER_PROJECT);
  const anchored = (word: string): string => (RELATIVE.test(word) ? resolve(project, word) : word);
  const away = { command: anchored(command), args: args.map(anchored), cwd: dirname(preload), env };
  // What the launcher finds is then another launcher, or a runner such as tsx, and would take its settings from the project.
  if (launchers > 1 || args.some((arg) => SCRIPT.test(arg))) return away;
  const NODE_OPTIONS = `${env.NODE_OPTIONS ?? ""} --require ${JSON.stringify(preload)}`;
  return { ...away, env: { ...env, NODE_OPTIONS, CAIRN_MCP_PROJECT: project, npm_config_user_agent: undefined } };
}

// Where a server's program runs. It runs outside the sandbox, and starts when the model looks for a tool.
import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { McpServer } from "../../api/mcp.ts";
import { isWithin } from "../../api/paths.ts";
import { expandTilde } from "../../config/home.ts";
import type { McpServerConfig } from "../../protocol/mcp.ts";
import type { ProgramPlan } from "../../system/mcp/plan.ts";
import type { Launch } from "../options.ts";

const SCRIPT = /\.(?:[cm]?[jt]s|py|sh|rb|php|pl|jar|dll|ps1|cmd|bat)$/i;
const RELATIVE = /^\.\.?(?:$|[\\/])/;
/** These prefer code in their working folder to what is installed, and take settings from it. */
const LAUNCHER =
  /(?:^|[\\/ ])(?:(?:npx|npm|pnpx|pnpm|yarn|bunx)(?:\.cmd|\.exe)?(?: |$)|py(?:thon)?[\d.]*(?:\.exe)? (?:-\w )*-m )/i;

/** The files of the project that an entry names as code. */
export function scriptsOf({ command, args = [], cwd = "." }: McpServerConfig, project: string): string[] {
  return [command ?? [], args.filter((arg) => SCRIPT.test(arg))]
    .flat()
    .map((file) => resolve(project, expandTilde(cwd), expandTilde(file)))
    .filter((path) => isWithin(path, project));
}

/** A launcher is kept out of the project, where the model could plant a package, unless the entry asks for the project. */
export function programOf(
  { config, isFromProject }: McpServer,
  { cwd: project, home }: Launch,
): Omit<ProgramPlan, "env"> {
  const [command, args] = [expandTilde(config.command!.trim()), (config.args ?? []).map(expandTilde)];
  if (isFromProject || config.cwd !== undefined || !LAUNCHER.test([command, ...args].join(" ")))
    return { command, args, cwd: resolve(project, expandTilde(config.cwd ?? ".")) };
  const cwd = join(home, "mcp-work");
  mkdirSync(cwd, { recursive: true });
  const anchored = (word: string): string => (RELATIVE.test(word) ? resolve(project, word) : word);
  return { command: anchored(command), args: args.map(anchored), cwd };
}

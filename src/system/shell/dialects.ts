import type { ShellProgram } from "./program.ts";

/**
 * A command reaches its shell in this variable. As an argument it would need Windows' quoting, and
 * `pkill -f server` would match the very shell that runs it.
 */
export const COMMAND_VARIABLE = "CAIRN_COMMAND";
/** Inherited by all that a command starts, so that it can be found even after `setsid`. */
export const MARK_VARIABLE = "CAIRN_JOB";
/** In characters. Longer commands go through a file, since every system limits a variable's size. */
export const LONGEST_INLINE = 4000;

export const quote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

interface Dialect {
  args: string[];
  /** A command that runs the one in a file. */
  fromFile(path: string): string;
}

/**
 * Runs the text that `source` evaluates to. Left to itself, PowerShell would exit with 0 after a syntax error, reduce
 * a program's exit code to 1, and drop a table that it has not yet laid out.
 */
const runInPowerShell = (source: string): string =>
  [
    "$cairnLastWorked = $true",
    `Invoke-Expression (${source} + [char]10 + [char]10 + '$cairnLastWorked = $?') | Out-Default`,
    "if ($? -and $cairnLastWorked -or $LASTEXITCODE) { exit $LASTEXITCODE }",
    "exit 1",
  ].join("; ");

const POWERSHELL_START = [
  "$ProgressPreference = 'SilentlyContinue'",
  "$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)",
  // PowerShell 5 reads a file with no BOM in the system's code page.
  "$PSDefaultParameterValues['Get-Content:Encoding'] = 'UTF8'",
  runInPowerShell(`$env:${COMMAND_VARIABLE}`),
].join("; ");

export const DIALECTS: Record<ShellProgram["dialect"], Dialect> = {
  posix: {
    args: ["-c", `eval "unset ${COMMAND_VARIABLE}; $${COMMAND_VARIABLE}"`],
    fromFile: (path) => `eval "$(cat ${quote(path)})"`,
  },
  powershell: {
    args: ["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", POWERSHELL_START],
    fromFile: (path) => runInPowerShell(`[IO.File]::ReadAllText('${path.replace(/['‘’‚‛]/g, "$&$&")}')`),
  },
};

/** Here-documents, quoted text and escapes. A redirection inside them is only text. */
const PASSED_OVER: Record<ShellProgram["dialect"], RegExp> = {
  posix: /(?<!<)<<-?\s*['"]?(?<end>\w+)['"]?.*\n[^]*?^\t*\k<end>$|'[^']*'|"(?:\\[^]|[^"\\])*"|\\[^]/,
  powershell: /@(?<end>['"])\r?\n[^]*?^\k<end>@|'[^']*'|"(?:`[^]|[^"`])*"|`[^]/,
};
const TO_NOWHERE = /(?<arrow>>[ \t]*)(?<mark>['"]?)(?:nul:?|\/dev\/null)\k<mark>(?=$|[\s;&|)}])/;

/**
 * Models that know they are on Windows write `2>nul`, and a POSIX shell would make a file that Windows can't delete.
 * Others write `2>/dev/null`, which PowerShell takes for a file in a folder that is missing.
 */
export function adaptCommand(command: string, platform: NodeJS.Platform, { dialect }: ShellProgram): string {
  if (platform !== "win32" || !/nul/i.test(command)) return command;
  const nowhere = dialect === "posix" ? "/dev/null" : "$null";
  const pattern = new RegExp(`${PASSED_OVER[dialect].source}|${TO_NOWHERE.source}`, "gim");
  return command.replace(pattern, (match, _end, arrow?: string) => (arrow ? arrow + nowhere : match));
}

/** Nobody is there to page, edit or type a password, and output should come as it is written. */
export const UNATTENDED = {
  TERM: "dumb",
  PAGER: "cat",
  GIT_PAGER: "cat",
  MANPAGER: "cat",
  EDITOR: "true",
  VISUAL: "true",
  GIT_EDITOR: "true",
  GIT_SEQUENCE_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS_REQUIRE: "never",
  DEBIAN_FRONTEND: "noninteractive",
  PYTHONUNBUFFERED: "1",
  PYTHONIOENCODING: "utf-8",
};

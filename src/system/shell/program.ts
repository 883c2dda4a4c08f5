import { existsSync } from "node:fs";
import { posix, win32 } from "node:path";

export interface Host {
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
  exists(path: string): boolean;
}

export const thisHost: Host = { platform: process.platform, env: process.env, exists: existsSync };

export interface ShellProgram {
  path: string;
  /** As the model should hear it. */
  name: string;
  dialect: "posix" | "powershell";
}

const pathsOf = ({ platform }: Host): typeof posix => (platform === "win32" ? win32 : posix);

/** Relative entries of PATH are passed over: they would find the project's own files. */
function onPath(host: Host, name: string): string[] {
  const paths = pathsOf(host);
  return (host.env.PATH ?? "")
    .split(paths.delimiter)
    .filter((folder) => paths.isAbsolute(folder))
    .map((folder) => paths.join(folder, name));
}

/** The system's own copy comes first, since PATH often leads into the project, where commands can write. */
export function findProgram(host: Host, name: string): string | undefined {
  const system = [`/bin/${name}`, `/usr/bin/${name}`].find((path) => host.exists(path));
  return system ?? onPath(host, name).find((path) => host.exists(path));
}

/** By its whole path, since Windows looks for a bare name in the project first. */
export const windowsProgram = (env: NodeJS.ProcessEnv, name: string): string =>
  win32.join(env.SystemRoot ?? "C:\\Windows", "System32", name);

export const builtInPowerShell = (env: NodeJS.ProcessEnv): string =>
  windowsProgram(env, "WindowsPowerShell/v1.0/powershell.exe");

/** The bash.exe on Windows' PATH is WSL's, which sees another file system, so bash is looked for beside Git. */
function findWindowsShell(host: Host): string {
  const { ProgramFiles, LOCALAPPDATA } = host.env;
  const gitFolders = [
    ...(ProgramFiles ? [win32.join(ProgramFiles, "Git")] : []),
    ...(LOCALAPPDATA ? [win32.join(LOCALAPPDATA, "Programs", "Git")] : []),
    ...onPath(host, "git.exe").flatMap((git) => (host.exists(git) ? [win32.join(git, "..", "..")] : [])),
  ];
  const choices = [...gitFolders.map((git) => win32.join(git, "bin", "bash.exe")), ...onPath(host, "pwsh.exe")];
  return choices.find((path) => host.exists(path)) ?? builtInPowerShell(host.env);
}

export function findShell(host: Host, shellPath?: string): ShellProgram {
  const windows = host.platform === "win32";
  const path = shellPath ?? (windows ? findWindowsShell(host) : (findProgram(host, "bash") ?? "/bin/sh"));
  const name = pathsOf(host).parse(path).name.toLowerCase();
  if (name === "pwsh") return { path, name: "PowerShell", dialect: "powershell" };
  if (name === "powershell") return { path, name: "PowerShell 5", dialect: "powershell" };
  return { path, name: windows && name === "bash" ? "Git Bash" : name, dialect: "posix" };
}

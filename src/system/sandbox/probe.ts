import type { Protection } from "../../protocol/permissions.ts";
import { findProgram, type Host } from "../shell/program.ts";

export interface Programs {
  bash: string;
  mkfifo: string;
}

export type Means =
  | Extract<Protection, { sandbox: "none" }>
  | ({ sandbox: "sandbox-exec"; sandboxExec: string } & Programs)
  /** `hardening` holds the flags that only newer versions know. */
  | ({ sandbox: "bubblewrap"; bwrap: string; nsenter: string; hardening: string[] } & Programs);

/** Returns what a program complained of, or nothing if it succeeded. */
export type Attempt = (program: string, args: string[]) => string | undefined;

const INSTALLERS = {
  "apt-get": "apt-get install -y",
  dnf: "dnf install -y",
  pacman: "pacman -S --noconfirm",
  zypper: "zypper install -y",
  apk: "apk add",
};
const PACKAGES = { bwrap: "bubblewrap", nsenter: "util-linux", bash: "bash", mkfifo: "coreutils" };

export const NAMESPACES = ["--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc"];

function probeLinux(host: Host, attempt: Attempt): Means {
  const [bwrap, nsenter, bash, mkfifo] = Object.keys(PACKAGES).map((name) => findProgram(host, name));
  if (!bwrap || !nsenter || !bash || !mkfifo) {
    const missing = Object.entries(PACKAGES).flatMap(([name, from]) => (findProgram(host, name) ? [] : from));
    const installer = Object.entries(INSTALLERS).find(([name]) => findProgram(host, name))?.[1];
    const install = installer && `sudo ${installer} ${missing.join(" ")}`;
    return { sandbox: "none", reason: `Not installed: ${missing.join(", ")}.`, ...(install && { install }) };
  }
  const trial = [...NAMESPACES, "--ro-bind", "/", "/", "--proc", "/proc", "--perms", "0755", "--dir", "/proc"];
  let complaint: string | undefined;
  for (const hardening of [["--disable-userns"], []]) {
    complaint = attempt(bwrap, [...trial, ...hardening, bash, "-pc", ":"]);
    if (complaint === undefined) return { sandbox: "bubblewrap", bwrap, nsenter, bash, mkfifo, hardening };
  }
  const cause = complaint?.includes("--perms")
    ? "Version 0.5 or later is needed."
    : "User namespaces are probably turned off, as they are in most containers and by Ubuntu's AppArmor rules.";
  return { sandbox: "none", reason: `bubblewrap can't start (${complaint}). ${cause}` };
}

function probeMac(attempt: Attempt): Means {
  const sandboxExec = "/usr/bin/sandbox-exec";
  const complaint = attempt(sandboxExec, ["-p", "(version 1)(allow default)", "/usr/bin/true"]);
  if (complaint !== undefined) return { sandbox: "none", reason: `sandbox-exec can't start (${complaint}).` };
  return { sandbox: "sandbox-exec", sandboxExec, bash: "/bin/bash", mkfifo: "/usr/bin/mkfifo" };
}

const run: Attempt = (program, args) => {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const { status, stderr, error } = spawnSync(program, args, { encoding: "utf8", cwd: "/", env: {} });
  return status === 0 ? undefined : (error?.message ?? stderr.trim());
};

/** Finds out what really works here, by trying it. */
export function probe(host: Host, attempt = run): Means {
  if (host.platform === "linux") return probeLinux(host, attempt);
  if (host.platform === "darwin") return probeMac(attempt);
  if (host.platform !== "win32") return { sandbox: "none", reason: `Cairn has no sandbox for ${host.platform}.` };
  return {
    sandbox: "none",
    reason: "Cairn has no sandbox for Windows. It has one inside WSL 2.",
    install: "wsl --install",
  };
}

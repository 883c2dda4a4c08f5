import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, mkdirSync, mkdtempSync, openSync, rmSync, unlinkSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";

import { basename, dirname, join } from "node:path";
import { ending, letIdle } from "../shell/launcher.ts";
import type { SupervisorOptions } from "../shell/supervisor.ts";
import type { Enclosure, Grant, Plan } from "./enclosure.ts";
import { hostSockets, type Mount, mountArguments, mountsFor } from "./mounts.ts";
import { entryAt } from "./paths.ts";
import { type Policy, rulesOf } from "./policy.ts";
import type { Ports } from "./ports.ts";
import { type Means, NAMESPACES } from "./probe.ts";
import { smallText } from "./repository.ts";
import { npmrcWithoutSecrets } from "./variables.ts";

type Bwrap = Extract<Means, { sandbox: "bubblewrap" }>;

/** Where a supervisor finds its folder. */
const SEEN_AT = "/run/cairn";
/**
 * A copy of bash that can be run but not read. Linux lets nobody trace such a process or open its descriptors,
 * so commands can't forge its replies, and under this name `pkill bash` misses it.
 */
const SUPERVISOR = "/run/cairn-shell";

interface Holder {
  process: ChildProcess;
  /** Of the namespaces' first process, as the host sees it. */
  pid: number;
  /** Holds the supervisors' folders, and goes when the holder does. */
  folder: string;
  gone: Promise<unknown>;
}

/** Starts the process that keeps the session's namespaces. When its input closes, Linux kills all that is in them. */
async function startHolder({ bwrap, bash }: Bwrap, parent: string): Promise<Holder> {
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(join(parent, "cairn-"));
  const view = ["--dev-bind", "/", "/", "--proc", "/proc", "--as-pid-1", "--cap-drop", "ALL", "--info-fd", "3"];
  const script = 'echo; read -r; kill -9 -1; command -p rm -rf "$0"';
  const child = spawn(bwrap, [...NAMESPACES, ...view, bash, "--norc", "-pc", script, folder], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  });
  const gone = ending(child);
  const complaint = child.stderr.toArray().catch(() => []);
  const ready = new Promise((resolve) => child.stdout.once("data", resolve));
  const info = await (child.stdio[3] as Socket).toArray();
  if (await Promise.race([ready.then(() => false), gone.then(() => true)])) {
    rmSync(folder, { recursive: true, force: true });
    throw new Error(`The sandbox could not start: ${(await complaint).join("").trim()}`);
  }
  letIdle(child);
  return { process: child, pid: Number(/"child-pid": (\d+)/.exec(info.join(""))?.[1]), folder, gone };
}

/**
 * Processes and the network belong to the session, so `kill` and localhost work across commands. Mounts belong to a
 * supervisor, which joins those namespaces and then enters a user namespace of its own. That keeps commands out of
 * the /proc entries of any that were granted more.
 */
export class Bubblewrap implements Enclosure {
  readonly temporary = "/tmp";
  readonly #means: Bwrap;
  readonly #policy: Policy;
  #holder: Promise<Holder> | undefined;
  #ports: Promise<Ports> | undefined;

  constructor(means: Bwrap, policy: Policy) {
    this.#means = means;
    this.#policy = policy;
  }

  plan({ rules, network }: Grant): Plan {
    const mounts = mountsFor([...rules, ...rulesOf("hidden", hostSockets())]);
    return {
      key: JSON.stringify([network, mounts]),
      place: async (env) => {
        const holder = await this.#hold();
        const start: SupervisorOptions["start"] = (args, folder) =>
          this.#enter(holder, network, this.#view(mounts, folder), args, env);
        return { start, parent: holder.folder, seenAt: SEEN_AT };
      },
    };
  }

  async sharePorts(): Promise<string[]> {
    if (!this.#holder) return [];
    this.#ports ??= Promise.all([import("./ports.ts"), this.#holder]).then(
      ([{ Ports }, { pid }]) => new Ports(pid, this.#means.nsenter),
    );
    return (await this.#ports).update();
  }

  async sharedPorts(): Promise<number[]> {
    return (await this.#ports)?.shared ?? [];
  }

  async close(): Promise<void> {
    const holder = await this.#holder?.catch(() => undefined);
    holder?.process.ref();
    holder?.process.stdin?.end();
    await Promise.all([holder?.gone, this.#ports?.then((ports) => ports.close())]);
  }

  #hold(): Promise<Holder> {
    if (this.#holder) return this.#holder;
    const forget = async (): Promise<void> => {
      const ports = this.#ports;
      this.#holder = this.#ports = undefined;
      await (await ports)?.close();
    };
    // In Cairn's home, no grant can make the supervisors' files writable.
    this.#holder = startHolder(this.#means, join(this.#policy.home, "run"));
    this.#holder
      .then(({ gone }) => gone)
      .then(forget, forget)
      .catch(() => {});
    return this.#holder;
  }

  #view(mounts: Mount[], folder: string): string[] {
    const { temporary } = this.#policy;
    // bubblewrap would follow a symlink that a command left where a mount point is to be made.
    for (const { path } of mounts.filter((mount) => dirname(mount.path) === "/tmp")) {
      const point = join(temporary, basename(path));
      if (entryAt(point)?.isSymbolicLink()) unlinkSync(point);
    }
    mkdirSync(join(folder, "stand-ins"), { recursive: true });
    const standIn = (path: string): string => {
      const isNpmrc = basename(path).endsWith("npmrc");
      const file = join(folder, "stand-ins", isNpmrc ? "npmrc" : "empty");
      writeFileSync(file, isNpmrc ? npmrcWithoutSecrets(smallText(path)) : "");
      return file;
    };
    const view = [
      mountArguments(mounts, temporary, standIn),
      ["--ro-bind", folder, SEEN_AT, "--perms", "0111", "--ro-bind-data", "4", SUPERVISOR, "--remount-ro", "/run"],
    ];
    // In a file, the paths are no part of a command line that `pkill -f` could match.
    writeFileSync(join(folder, "view"), `${view.flat().join("\0")}\0`);
    return [join(folder, "view"), this.#means.bash];
  }

  #enter(holder: Holder, network: boolean, files: string[], args: string[], env: NodeJS.ProcessEnv): ChildProcess {
    const { nsenter, bwrap, hardening } = this.#means;
    const joining = [
      "-t",
      `${holder.pid}`,
      "--preserve-credentials",
      "-U",
      "-m",
      "-p",
      "-i",
      ...(network ? [] : ["-n"]),
    ];
    const confine = ["--unshare-user", ...hardening, "--cap-drop", "ALL", "--new-session", "--args", "3"];
    const descriptors = files.map((file) => openSync(file, "r"));
    try {
      return spawn(nsenter, [...joining, bwrap, ...confine, SUPERVISOR, ...args], {
        cwd: "/",
        env,
        detached: true,
        stdio: ["pipe", "pipe", "pipe", ...descriptors],
      });
    } finally {
      for (const descriptor of descriptors) closeSync(descriptor);
    }
  }
}

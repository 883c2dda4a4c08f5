// One agent with a scratch home, a scratch project and the instant model. Both agents run on the same Node.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { peerNode, PI } from "../../test/peers/install.ts";
import type { Agent, Sample } from "./figures.ts";
import { Model } from "./model.ts";

export type Files = Record<string, string>;

export interface Setup {
  window?: number;
  settings?: object;
}

export interface Started {
  child: ChildProcessWithoutNullStreams;
  /** Rejects unless the exit code is 0. */
  ended: Promise<void>;
}

const ENTRIES: Record<Agent, string> = { cairn: resolve("dist/cairn.cjs"), pi: PI };
const SPY = resolve("bench/support/spy.cjs");
export const PATIENCE_MS = 120_000;
const LONGEST_LAUNCH_MS = 600_000;

export function writeFiles(folder: string, files: Files): void {
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

export async function until(isSo: () => unknown): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; !isSo(); await sleep(5))
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${isSo.toString()}`);
}

/** `VmRSS` is resident memory now, and `VmHWM` its peak. */
export const megabytesOf = (pid: number, field: "VmRSS" | "VmHWM"): number =>
  Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]) / 1024;

const open = new Set<World>();

/** For the end of each benchmark, however it ends. */
export function closeWorlds(): void {
  for (const world of open) world.close();
}

export class World {
  readonly agent: Agent;
  readonly entry: string;
  readonly root: string;
  readonly home: string;
  readonly env: NodeJS.ProcessEnv;
  readonly model = new Model();
  readonly nodeFlags = ["-r", SPY];
  cwd = "";
  readonly #report: string;
  readonly #children: ChildProcessWithoutNullStreams[] = [];

  static async create(agent: Agent, { window = 1e8, settings }: Setup = {}): Promise<World> {
    const world = new World(agent);
    const models = [{ id: "m", contextWindow: window }];
    const lab = { baseUrl: await world.model.listen(), api: "openai-completions", apiKey: "bench-key", models };
    writeFiles(world.home, {
      "models.json": JSON.stringify({ providers: { lab } }),
      "settings.json": JSON.stringify({ defaultProvider: "lab", defaultModel: "m", ...settings }),
    });
    world.newProject();
    return world;
  }

  private constructor(agent: Agent) {
    // Not in /tmp, which the sandbox treats apart and which may be in memory.
    const parent = join(homedir(), ".cache");
    mkdirSync(parent, { recursive: true });
    this.agent = agent;
    this.entry = ENTRIES[agent];
    this.root = mkdtempSync(join(parent, "cairn-bench-"));
    this.home = join(this.root, "home");
    this.#report = join(this.root, "report.json");
    this.env = {
      PATH: process.env.PATH,
      HOME: this.root,
      LANG: "C.UTF-8",
      CAIRN_HOME: this.home,
      CAIRN_DISCOVER: "none",
      PI_CODING_AGENT_DIR: this.home,
      PI_OFFLINE: "1",
      BENCH_REPORT: this.#report,
    };
    open.add(this);
  }

  /** The home stays, and with it the caches of compiled code. */
  newProject(files: Files = {}): void {
    this.cwd = mkdtempSync(join(this.root, "project-"));
    writeFiles(this.cwd, files);
  }

  command(args: string[], entry = this.entry): string[] {
    return [peerNode(), ...this.nodeFlags, entry, ...args];
  }

  start(args: string[], entry?: string): Started {
    const [program, ...rest] = this.command(args, entry);
    const child = spawn(program!, rest, { cwd: this.cwd, env: this.env, timeout: LONGEST_LAUNCH_MS });
    this.#children.push(child);
    let complaint = "";
    child.stderr.on("data", (bytes: Buffer) => (complaint += bytes.toString()));
    const ended = once(child, "close").then(([code]) => {
      if (code !== 0) throw new Error(`${this.agent} exited with ${code}: ${complaint.slice(-500)}`);
    });
    ended.catch(() => {});
    return { child, ended };
  }

  get pid(): number {
    return this.#children.at(-1)!.pid!;
  }

  /** What spy.cjs has next to say. */
  async takeReport(): Promise<Sample> {
    await until(() => existsSync(this.#report));
    const text = readFileSync(this.#report, "utf8");
    rmSync(this.#report);
    return JSON.parse(text) as Sample;
  }

  close(): void {
    open.delete(this);
    for (const child of this.#children) child.kill("SIGKILL");
    this.model.close();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

export async function worldsOf(agents: Agent[], setup?: (agent: Agent) => Setup): Promise<Record<Agent, World>> {
  const worlds = await Promise.all(agents.map(async (agent) => [agent, await World.create(agent, setup?.(agent))]));
  return Object.fromEntries(worlds) as Record<Agent, World>;
}

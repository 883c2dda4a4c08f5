import { join } from "node:path";
import type { OwnNetwork } from "../../api/sandbox.ts";
import type { CommandResult, Job, RunOptions } from "../../api/shell.ts";
import { StartFailure } from "../shell/launcher.ts";
import { hostLauncher } from "../shell/launchers.ts";
import type { ShellProgram } from "../shell/program.ts";
import { Runner } from "../shell/runner.ts";
import type { Commands, ShellOptions } from "../shell/shell.ts";
import { Bubblewrap } from "./bubblewrap.ts";
import { Cells, type Extra, hasNetwork } from "./cells.ts";
import type { Enclosure } from "./enclosure.ts";
import type { Install } from "./install.ts";
import { obstacleIn } from "./obstacles.ts";
import type { Policy } from "./policy.ts";
import type { Means } from "./probe.ts";
import { withoutSecrets } from "./variables.ts";

export type Confinement = Commands & { network?(): Promise<OwnNetwork> };

/** How soon a port that a job opens can be reached from the host. */
const PORT_WATCH_MS = 200;
const MOST_STARTS = 10;

/** A path to be covered, such as another program's socket, may vanish before it is mounted. The next plan leaves it out. */
async function withFreshMounts(run: () => Promise<CommandResult>): Promise<CommandResult> {
  for (let starts = 1; ; starts++) {
    try {
      return await run();
    } catch (error) {
      if (!(error instanceof StartFailure && error.message.includes("bwrap: ")) || starts === MOST_STARTS) throw error;
    }
  }
}

/** Commands in the sandbox, with what the model should know of its part in their results. */
class Confined implements Commands {
  readonly #enclosure: Enclosure;
  readonly #cells: Cells;
  readonly #runner: Runner;
  readonly #downloads: string;
  readonly #portRemarks: string[] = [];
  readonly #networked = new Set<number>();
  #portWatch: NodeJS.Timeout | undefined;

  constructor(enclosure: Enclosure, cells: Cells, runner: Runner, downloads: string) {
    this.#enclosure = enclosure;
    this.#cells = cells;
    this.#runner = runner;
    this.#downloads = downloads;
  }

  get jobs(): readonly Job[] {
    return this.#runner.jobs;
  }

  async run(command: string, options: RunOptions): Promise<CommandResult> {
    const { escalate } = options;
    if (options.readOnly) return this.#step(command, options, { kind: "less" });
    if (!escalate) return this.#step(command, options, { kind: "nothing" });
    if (escalate !== "network") return this.#step(command, options, { kind: "folder", path: escalate });
    const install = (await import("./install.ts")).parseInstall(command);
    return install ? this.#install(command, install, options) : this.#step(command, options, { kind: "network" });
  }

  async network(): Promise<OwnNetwork> {
    if (this.#portWatch) await this.#sharePorts();
    const ports = await this.#enclosure.sharedPorts();
    return { ports: ports ?? [], holds: ({ id }) => ports !== undefined && !this.#networked.has(id) };
  }

  close(): Promise<void> {
    clearInterval(this.#portWatch);
    return this.#runner.close();
  }

  async #install(command: string, install: Install, options: RunOptions): Promise<CommandResult> {
    const finish = install.finish(this.#downloads);
    const download = await this.#step(command, options, { kind: "download" }, install.download(this.#downloads));
    if (download.exitCode !== 0) {
      const next = download.job
        ? `This only downloads. When it has ended, run: ${finish}`
        : "Only ready-made packages are fetched this way. If this one must be built or cloned, add --verbose to ask for the full network.";
      return { ...download, remarks: [...(download.remarks ?? []), next] };
    }
    const result = await this.#step(finish, options, { kind: "nothing" });
    const offline = result.exitCode
      ? [`The packages were downloaded. This part then failed, without the network: ${finish}`]
      : [];
    const remarks = [...(download.remarks ?? []), ...offline, ...(result.remarks ?? [])];
    return { ...result, output: download.output + result.output, remarks };
  }

  /** `script` runs in place of the command and the user's prefix, which may load code from the project. */
  async #step(command: string, options: RunOptions, extra: Extra, script?: string): Promise<CommandResult> {
    const result = await withFreshMounts(() =>
      this.#runner.run(command, options, (text, sink) => this.#cells.launch(script ?? text, sink, extra)),
    );
    if (result.job && hasNetwork(extra)) this.#networked.add(result.job.id);
    if (result.job) this.#portWatch ??= setInterval(() => void this.#sharePorts(), PORT_WATCH_MS).unref();
    if (this.#portWatch) await this.#sharePorts();
    const remarks = [
      // No escalation would help a command that is to change nothing.
      ...(options.readOnly ? [] : obstacleIn(command, result, hasNetwork(extra))),
      ...this.#cells.takeRemarks(),
      ...this.#portRemarks.splice(0),
    ];
    return remarks.length > 0 ? { ...result, remarks } : result;
  }

  async #sharePorts(): Promise<void> {
    if (!this.jobs.some(({ running }) => running)) {
      clearInterval(this.#portWatch);
      this.#portWatch = undefined;
    }
    this.#portRemarks.push(...(await this.#enclosure.sharePorts()));
  }
}

/** Where there is no sandbox, secrets are still kept out of the environment. */
export async function confinedCommands(
  means: Means,
  policy: Policy,
  program: ShellProgram,
  options: ShellOptions,
): Promise<Confinement> {
  const { cwd } = options;
  if (means.sandbox === "none")
    return new Runner(program, options, hostLauncher(cwd, program, withoutSecrets(process.env, true)));
  const enclosure =
    means.sandbox === "bubblewrap"
      ? new Bubblewrap(means, policy)
      : (await import("./seatbelt.ts")).createSeatbelt(means, policy);
  const cells = new Cells(enclosure, policy, { cwd, program, mkfifo: means.mkfifo });
  return new Confined(enclosure, cells, new Runner(program, options, cells), join(policy.caches, "wheels"));
}

// Every arm and every grade runs in here: pi has no sandbox, and no arm may see the hidden tests.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { PI_PACKAGE, peerNode } from "../test/peers/install.ts";

export const PROJECT = "/project";
export const HOME = "/home/user";
export const MODEL_PORT = 8000;

/** The host's folders that stand for the project and the home. `model.sock` in the home is the only way out. */
export interface Cell {
  project: string;
  home: string;
}

export interface Exit {
  /** `null` if it was stopped. */
  code: number | null;
  output: string;
}

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc"];

/** Both agents take only an address, so this carries a port inside the jail to the socket. */
const BRIDGE = `
const net = require("net"), [, ...command] = process.argv;
net.createServer((near) => {
  const far = net.connect("${HOME}/model.sock");
  near.on("error", () => far.destroy()).pipe(far).on("error", () => near.destroy()).pipe(near);
}).listen(${MODEL_PORT}, "127.0.0.1", () =>
  require("child_process").spawn(command[0], command.slice(1), { stdio: "inherit" }).on("exit", (code) => process.exit(code ?? 1)));`;

export const withModel = (command: string[]): string[] => [peerNode(), "-e", BRIDGE, "--", ...command];

/** `shown` are further folders, read-only. */
export async function jailed(cell: Cell, command: string[], signal: AbortSignal, shown: string[] = []): Promise<Exit> {
  const peers = join(PI_PACKAGE, "..", "..");
  const variables = {
    PATH: `${dirname(peerNode())}:/usr/bin:/bin`,
    HOME,
    LANG: "C.UTF-8",
    CAIRN_HOME: `${HOME}/agent`,
    CAIRN_DISCOVER: "none",
    PI_CODING_AGENT_DIR: `${HOME}/agent`,
    PI_OFFLINE: "1",
  };
  const child: ChildProcess = spawn(
    "bwrap",
    [
      ["--unshare-all", "--die-with-parent", "--new-session", "--clearenv"],
      ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
      ["--bind", cell.project, PROJECT, "--bind", cell.home, HOME, "--chdir", PROJECT],
      [...SYSTEM, peers, dirname(peerNode()), ...shown].map((folder) => ["--ro-bind-try", folder, folder]),
      Object.entries(variables).map((pair) => ["--setenv", ...pair]),
      command,
    ].flat(2),
    { stdio: ["ignore", "pipe", "pipe"] },
  );
  const stop = (): void => void child.kill("SIGKILL");
  if (signal.aborted) stop();
  signal.addEventListener("abort", stop);
  let output = "";
  for (const stream of [child.stdout!, child.stderr!])
    stream.setEncoding("utf8").on("data", (text: string) => (output = (output + text).slice(-4000)));
  const [code] = (await once(child, "close")) as [number | null];
  signal.removeEventListener("abort", stop);
  return { code, output };
}

import { type ChildProcess, spawn } from "node:child_process";
import { readFile } from "node:fs/promises";
import { createServer } from "node:net";
import { ending, letIdle } from "../shell/launcher.ts";

const MOST_PORTS = 64;

/** Runs in the sandbox's network. It is handed sockets that listen in the host's, and joins the two. */
const RELAY_SCRIPT = `
const net = require("node:net");
const servers = new Map();
process.on("disconnect", () => process.exit());
process.on("message", ({ port, host }, server) => {
  servers.get(port)?.close();
  if (server) servers.set(port, server.on("error", () => {}).on("connection", (outer) => {
    const inner = net.connect({ port, host, allowHalfOpen: true, noDelay: true });
    outer.allowHalfOpen = true;
    outer.setNoDelay().on("error", () => inner.destroy()).pipe(inner).on("error", () => outer.destroy()).pipe(outer);
  }));
});`;

/** From the tables of /proc/net/tcp and tcp6: each listening port, with the loopback address that reaches it. */
function listeningPorts(tables: string): Map<number, string> {
  const rows = [...tables.matchAll(/^ *\d+: (\w+):(\w{4}) \S+ 0A /gm)].reverse();
  const isIpv6 = (address: string): boolean => address.length > 8 && !address.includes("FFFF");
  return new Map(rows.map(([, address, port]) => [parseInt(port!, 16), isIpv6(address!) ? "::1" : "127.0.0.1"]));
}

/** Offers the sandbox's listening ports on the host's loopback. Connections go inwards only. */
export class Ports {
  readonly #pid: number;
  readonly #nsenter: string;
  readonly #shared = new Set<number>();
  readonly #reported = new Set<number>();
  #relay: { process: ChildProcess; gone: Promise<unknown> } | undefined;
  #updating: Promise<string[]> = Promise.resolve([]);

  constructor(pid: number, nsenter: string) {
    this.#pid = pid;
    this.#nsenter = nsenter;
  }

  get shared(): number[] {
    return [...this.#shared];
  }

  /** Names each port that can't be offered, once. */
  update(): Promise<string[]> {
    return (this.#updating = this.#updating.then(() => this.#update()));
  }

  async close(): Promise<void> {
    await this.#updating;
    this.#relay?.process.ref();
    this.#relay?.process.kill();
    await this.#relay?.gone;
  }

  async #update(): Promise<string[]> {
    const tables = ["tcp", "tcp6"].map((name) => readFile(`/proc/${this.#pid}/net/${name}`, "latin1").catch(() => ""));
    const listening = listeningPorts((await Promise.all(tables)).join(""));
    for (const port of this.#shared) {
      if (listening.has(port)) continue;
      this.#shared.delete(port);
      this.#relay?.process.send({ port }, () => {});
    }
    const remarks: string[] = [];
    for (const [port, host] of listening) {
      if (this.#shared.has(port) || this.#shared.size >= MOST_PORTS) continue;
      if (await this.#share(port, host)) this.#shared.add(port);
      else if (!this.#reported.has(port)) {
        this.#reported.add(port);
        remarks.push(`Port ${port} is taken outside the sandbox, so a browser can't reach this server. Commands can.`);
      }
    }
    return remarks;
  }

  #share(port: number, host: string): Promise<boolean> {
    return new Promise((resolve) => {
      const server = createServer().once("error", () => resolve(false));
      server.listen(port, "127.0.0.1", () => {
        this.#startRelay().send({ port, host }, server, (error) => (server.close(), resolve(!error)));
      });
    });
  }

  #startRelay(): ChildProcess {
    if (this.#relay) return this.#relay.process;
    const args = ["-t", `${this.#pid}`, "--preserve-credentials", "-U", "-n", process.execPath, "-e", RELAY_SCRIPT];
    const child = spawn(this.#nsenter, args, {
      cwd: "/",
      env: {},
      detached: true,
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    letIdle(child);
    child.channel?.unref();
    const gone = ending(child).then(() => ((this.#relay = undefined), this.#shared.clear()));
    this.#relay = { process: child, gone };
    return child;
  }
}

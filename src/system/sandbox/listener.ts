// When the programs that listen on a port of the host were started.
import { execFile } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { promisify } from "node:util";
import { secondsIn } from "../process-age.ts";
import { builtInPowerShell } from "../shell/program.ts";

/** /proc counts in these, whatever the kernel's own rate. */
const TICKS_A_SECOND = 100;

const wordsOf = async (program: string, ...args: string[]): Promise<string[]> =>
  (await promisify(execFile)(program, args, { timeout: 10_000, windowsHide: true })).stdout.match(/\S+/g) ?? [];

/** Nothing for a process that has gone, or is another user's. */
function quietly<Value>(read: () => Value[]): Value[] {
  try {
    return read();
  } catch {
    return [];
  }
}

function agesOnLinux(port: number): number[] {
  const text = (path: string): string => readFileSync(`/proc/${path}`, "latin1");
  const sockets = ["tcp", "tcp6"]
    .flatMap((table) => quietly(() => text(`net/${table}`).split("\n")))
    .map((row) => row.trim().split(/\s+/))
    .filter(([, local, , state]) => state === "0A" && parseInt(local!.slice(-4), 16) === port)
    .map((fields) => `socket:[${fields[9]}]`);
  if (sockets.length === 0) return [];
  const ages = new Map<string, number>();
  const uptime = parseFloat(text("uptime"));
  for (const pid of readdirSync("/proc").filter(Number)) {
    const held = quietly(() => readdirSync(`/proc/${pid}/fd`))
      .flatMap((descriptor) => quietly(() => [readlinkSync(`/proc/${pid}/fd/${descriptor}`)]))
      .filter((target) => sockets.includes(target));
    for (const socket of held) {
      const started = Number(text(`${pid}/stat`).split(") ").at(-1)!.split(" ")[19]) / TICKS_A_SECOND;
      ages.set(socket, Math.max(ages.get(socket) ?? 0, uptime - started));
    }
  }
  return sockets.map((socket) => ages.get(socket) ?? Infinity);
}

async function agesOnMac(port: number): Promise<number[]> {
  const pids = await wordsOf("/usr/sbin/lsof", "-nPt", `-iTCP:${port}`, "-sTCP:LISTEN");
  return (await wordsOf("/bin/ps", "-o", "etime=", "-p", pids.join())).map(secondsIn);
}

async function agesOnWindows(port: number): Promise<number[]> {
  const program = builtInPowerShell(process.env);
  const script = `$ErrorActionPreference = 'Stop'; Get-NetTCPConnection -State Listen -LocalPort ${port} |
    ForEach-Object { [Math]::Floor(((Get-Date) - (Get-Process -Id $_.OwningProcess).StartTime).TotalSeconds) }`;
  return (await wordsOf(program, "-NoProfile", "-Command", script.replace(/\s+/g, " "))).map(Number);
}

export async function isListenerNew(port: number, since: number): Promise<boolean> {
  const agesOf = { win32: agesOnWindows, darwin: agesOnMac }[process.platform as string] ?? agesOnLinux;
  const ages = await (async () => agesOf(port))().catch(() => []);
  // The system's clocks are coarser than ours.
  return ages.length > 0 && ages.every((seconds) => seconds * 1000 <= Date.now() - since + 100);
}

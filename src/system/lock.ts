import {
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  statSync,
  unlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { secondsRunning } from "./process-age.ts";

const HEARTBEAT_MS = 5000;
/** How long a holder on another machine, which can't be asked, may stay silent. */
const SILENCE_MS = 30_000;

/** A first checkpoint of a large project holds its lock for a good part of this. */
export const PATIENCE_MS = 120_000;

export type Claim = { release(): void } | { heldBy: string };

function quietly<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Process ids are reused, but not together with a start time. Empty where the system doesn't tell. */
function startTimeOf(pid: number): string {
  const stat = quietly(() => readFileSync(`/proc/${pid}/stat`, "latin1"));
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields?.[0] === "Z" ? "dead" : (fields?.[19] ?? "");
}

const machine = (): string => hostname().replace(/[^\w.-]/g, "-");

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function isAlive(folder: string, ticket: string): boolean {
  const [pid, startTime, , host] = ticket.split("+");
  const isHere = host === machine();
  if (isHere && startTime) return startTimeOf(Number(pid)) === startTime;
  if (isHere && !exists(Number(pid))) return false;
  const silentMs = Date.now() - (quietly(() => statSync(join(folder, ticket)).mtimeMs) ?? 0);
  if (silentMs < SILENCE_MS) return true;
  // A silent holder may be suspended. But one that is younger than its silence only has the holder's id.
  return isHere && !(secondsRunning(Number(pid)) * 1000 + HEARTBEAT_MS < silentMs);
}

/**
 * Claims `path` until it is released or this process dies. Each claimant first leaves a ticket and then looks for
 * others, so two can never both win, and a dead holder's ticket can be removed without a race. Two may both lose.
 */
export function claim(path: string): Claim {
  const folder = `${path}.lock`;
  const ticket = [process.pid, startTimeOf(process.pid), Math.random().toString(36).slice(2, 8), machine()].join("+");
  const ticketPath = join(folder, ticket);
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(ticketPath, "");
  } catch (error) {
    // The last holder removed the folder just then.
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return claim(path);
    throw error;
  }

  const heartbeat = setInterval(
    () => quietly(() => utimesSync(ticketPath, new Date(), new Date())),
    HEARTBEAT_MS,
  ).unref();
  const release = (): void => {
    clearInterval(heartbeat);
    quietly(() => unlinkSync(ticketPath));
    quietly(() => rmdirSync(folder));
  };
  for (const other of readdirSync(folder)) {
    if (other === ticket) continue;
    if (isAlive(folder, other)) {
      release();
      const [pid, , , host] = other.split("+");
      return { heldBy: host === machine() ? `process ${pid}` : `process ${pid} on ${host}` };
    }
    quietly(() => unlinkSync(join(folder, other)));
  }
  return { release };
}

/** Runs `work` while no other process, or other part of this one, does so for `path`. */
export async function alone<Result>(
  path: string,
  work: () => Result | Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  for (let tries = 1, giveUpAt = Date.now() + PATIENCE_MS; ; tries++) {
    const claimed = claim(path);
    if ("release" in claimed)
      return Promise.resolve()
        .then(work)
        .finally(() => claimed.release());
    if (Date.now() > giveUpAt) throw new Error(`${path} is in use by ${claimed.heldBy}.`);
    await new Promise((resolve) => setTimeout(resolve, Math.random() * Math.min(tries * 2, 50)));
    signal?.throwIfAborted();
  }
}

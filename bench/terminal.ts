// The terminal UI of Cairn and of pi in turn, in a pseudo-terminal of 100 by 40, on default settings and the same Node. Needs Linux.
// Usage: npx jiti bench/terminal.ts [messages] [runs]
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { installPeers, peerNode, PI } from "../test/peers/install.ts";
import { longSession } from "../test/terminal/long-session.ts";
import { ctrl, openPty } from "../test/terminal/pty.ts";

const [messages = 5000, runs = 5] = process.argv.slice(2).map(Number);
const ENTRIES = { cairn: resolve("dist/cairn.cjs"), pi: PI };
const IDLE_MS = 3000;
const KEYS = 100;
const BETWEEN_KEYS_MS = 30;

type Pty = ReturnType<typeof openPty>;

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;

/** Resolves with the time at which the screen came to hold the text. */
function whenShown({ screen, text }: Pty, wanted: string): Promise<number> {
  return new Promise((resolve, reject) => {
    const limit = setTimeout(() => reject(new Error(`"${wanted}" never came:\n${text()}`)), 120_000);
    const watch = screen.onWriteParsed(() => {
      if (!text().includes(wanted)) return;
      resolve(performance.now());
      clearTimeout(limit);
      watch.dispose();
    });
  });
}

async function measure(entry: string) {
  mkdirSync(join(homedir(), ".cache"), { recursive: true });
  const root = mkdtempSync(join(homedir(), ".cache", "cairn-bench-"));
  const [home, cwd, session] = [join(root, "home"), join(root, "project"), join(root, "long.jsonl")];
  for (const folder of [home, cwd]) mkdirSync(folder);
  // Nothing is sent, so nothing listens there.
  const lab = {
    baseUrl: "http://model.invalid/v1",
    api: "openai-completions",
    apiKey: "bench-key",
    models: [{ id: "m", contextWindow: 1e8 }],
  };
  writeFileSync(join(home, "models.json"), JSON.stringify({ providers: { lab } }));
  writeFileSync(session, longSession(cwd, messages / 4));
  const env = {
    PATH: process.env.PATH,
    HOME: root,
    CAIRN_HOME: home,
    PI_CODING_AGENT_DIR: home,
    PI_OFFLINE: "1",
    LANG: "C.UTF-8",
  };

  /** The prompt is usable when a key that is typed as soon as the editor is drawn has been echoed in it. */
  async function launch<Result>(flags: string[], use: (pty: Pty) => Promise<Result>) {
    const startedAt = performance.now();
    const pty = openPty([peerNode(), entry, "--model", "lab/m", ...flags], { cwd, env, background: "0000/0000/0000" });
    try {
      await whenShown(pty, "─".repeat(100));
      pty.type("zq");
      const ms = (await whenShown(pty, "zq")) - startedAt;
      await sleep(IDLE_MS);
      const megabytes = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pty.child.pid}/status`, "utf8"))![1]) / 1024;
      return { ms, megabytes, result: await use(pty) };
    } finally {
      pty.type(ctrl("u"), ctrl("d"));
      await pty.ended;
    }
  }

  async function echoTimes(pty: Pty) {
    if (!pty.text().includes(`Answer ${messages / 4 - 1}.`)) throw new Error(`${entry} doesn't show the session`);
    const times: number[] = [];
    for (let count = 1; count <= KEYS; count++) {
      const isErasing = count % 2 === 0;
      await sleep(BETWEEN_KEYS_MS);
      const [shown, typedAt] = [whenShown(pty, isErasing ? "zq\n" : "zqx\n"), performance.now()];
      pty.type(isErasing ? "\x7f" : "x");
      times.push((await shown) - typedAt);
    }
    return times.sort((a, b) => a - b);
  }

  try {
    await launch([], async () => {});
    const fresh = await launch([], async () => {});
    const long = await launch(["--session", session], echoTimes);
    return {
      "to a usable prompt, ms": fresh.ms,
      "idle memory, MB": fresh.megabytes,
      "long session: to a usable prompt, ms": long.ms,
      "long session: idle memory, MB": long.megabytes,
      "long session: median echo, ms": median(long.result),
      "long session: 95th percentile echo, ms": long.result[Math.ceil(KEYS * 0.95) - 1]!,
    };
  } finally {
    rmSync(root, { recursive: true });
  }
}

installPeers();
const pairs: Record<keyof typeof ENTRIES, Record<string, number>>[] = [];
for (let run = 0; run < runs; run++) pairs.push({ cairn: await measure(ENTRIES.cairn), pi: await measure(ENTRIES.pi) });
const rows = Object.keys(pairs[0]!.cairn).map((figure) => [
  figure,
  {
    cairn: +median(pairs.map(({ cairn }) => cairn[figure]!)).toFixed(1),
    pi: +median(pairs.map(({ pi }) => pi[figure]!)).toFixed(1),
    ratio: +median(pairs.map(({ cairn, pi }) => cairn[figure]! / pi[figure]!)).toFixed(2),
  },
]);
console.table(Object.fromEntries(rows));

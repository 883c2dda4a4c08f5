// Cairn and pi on the same server, model, tasks, prompt, tests and budget. See docs/evaluation.md.
import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { installPeers } from "../test/peers/install.ts";
import { type ArmName, ARMS } from "./arms.ts";
import { readFixes } from "./fixes.ts";
import { longJobs, singleJob } from "./jobs.ts";
import { reportOf } from "./report.ts";
import { type Bench, type Result, runTrial } from "./trial.ts";

const USAGE =
  "npm run eval -- --data FILE --server URL… --out FOLDER [--suite single|long] [--from N] [--count N] [--arms A,B]";

const { values } = parseArgs({
  options: {
    data: { type: "string" },
    server: { type: "string", multiple: true },
    out: { type: "string" },
    suite: { type: "string", default: "single" },
    from: { type: "string", default: "0" },
    count: { type: "string", default: "Infinity" },
    arms: { type: "string", default: Object.keys(ARMS).join() },
  },
});
const { data, server: servers, suite } = values;
const [from, count, arms] = [Number(values.from), Number(values.count), values.arms.split(",") as ArmName[]];
const isValid = ["single", "long"].includes(suite) && from >= 0 && count >= 0 && arms.every((arm) => arm in ARMS);
if (!data || !servers || !values.out || !isValid) {
  console.error(`Usage: ${USAGE}\nThe arms are ${Object.keys(ARMS).join(", ")}.`);
  process.exit(2);
}

const out = resolve(values.out);
const [resultsFile, dist] = [join(out, "results.jsonl"), join(out, "dist")];
mkdirSync(out, { recursive: true });
// A run that is taken up again must go on with the same Cairn.
if (!existsSync(dist)) cpSync(join(import.meta.dirname, "..", "dist"), dist, { recursive: true });
installPeers();

/** One for each of the server's slots. */
async function benchesOf(server: string): Promise<Bench[]> {
  const props = (await (await fetch(new URL("/props", server))).json()) as {
    total_slots: number;
    default_generation_settings: { n_ctx: number };
  };
  const window = props.default_generation_settings.n_ctx;
  return Array.from({ length: props.total_slots }, () => ({ server, window, dist, out }));
}

const benches = (await Promise.all(servers.map(benchesOf))).flat();
const windows = [...new Set(benches.map(({ window }) => window))];
if (windows.length > 1) throw new Error(`The servers' windows differ: ${windows.join(", ")}.`);
const fixes = readFixes(data);
const jobs = (suite === "long" ? longJobs(fixes) : fixes.map(singleJob)).slice(from, from + count);
const lines = existsSync(resultsFile) ? readFileSync(resultsFile, "utf8").split("\n").slice(0, -1) : [];
const results = lines.map((line) => JSON.parse(line) as Result);
const waiting = jobs
  .flatMap((job) => arms.map((arm) => ({ job, arm })))
  .filter(({ job, arm }) => !results.some((done) => done.suite === suite && done.job === job.id && done.arm === arm));
const total = waiting.length;
console.log(`${fixes.length} usable fixes, a window of ${windows[0]}, ${total} runs to do.`);

let finished = 0;
async function takeTurns(bench: Bench): Promise<void> {
  for (let next; (next = waiting.shift());) {
    const result = await runTrial(next.job, next.arm, bench);
    appendFileSync(resultsFile, `${JSON.stringify(result)}\n`);
    results.push(result);
    const { job, arm, solved, ending, seconds } = result;
    console.log(`${++finished}/${total} ${job} ${arm}: ${solved} of ${result.fixes} solved, ${ending}, ${seconds} s`);
  }
}
await Promise.all(benches.map(takeTurns));
console.log(reportOf(results));

// Cairn and pi on the same server, model, tasks, prompt, tests and budget. See docs/evaluation.md.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { parseArgs } from "node:util";
import { installPeers } from "../test/peers/install.ts";
import { type ArmName, ARMS } from "./arms.ts";
import { readFixes } from "./fixes.ts";
import { longJobs, singleJob } from "./jobs.ts";
import { reportOf } from "./report.ts";
import { Results } from "./results.ts";
import { type Result, runTrial } from "./trial.ts";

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

/** One for each of the server's slots. */
async function slotsOf(server: string): Promise<{ server: string; model: string; window: number }[]> {
  const props = (await (await fetch(new URL("/props", server))).json()) as {
    model_path: string;
    total_slots: number;
    default_generation_settings: { n_ctx: number };
  };
  const slot = { server, model: basename(props.model_path), window: props.default_generation_settings.n_ctx };
  return Array.from({ length: props.total_slots }, () => slot);
}

const slots = (await Promise.all(servers.map(slotsOf))).flat();
const { model, window } = slots[0]!;
if (slots.some((slot) => slot.model !== model || slot.window !== window))
  throw new Error("The servers must have the same model and window.");

const out = resolve(values.out);
const results = new Results(out, {
  model,
  window,
  data: createHash("sha256").update(readFileSync(data)).digest("hex"),
});
installPeers();

const fixes = readFixes(data);
const jobs = (suite === "long" ? longJobs(fixes) : fixes.map(singleJob)).slice(from, from + count);
const isAskedFor = (result: Result): boolean =>
  result.suite === suite && arms.includes(result.arm) && jobs.some(({ id }) => id === result.job);
const waiting = jobs
  .flatMap((job) => arms.map((arm) => ({ job, arm })))
  .filter(({ job, arm }) => !results.all.some((done) => isAskedFor(done) && done.job === job.id && done.arm === arm));
const total = waiting.length;
console.log(`${fixes.length} usable fixes, ${model} with a window of ${window}, ${total} runs to do.`);

let finished = 0;
async function takeTurns(server: string): Promise<void> {
  for (let next; (next = waiting.shift());) {
    const result = await runTrial(next.job, next.arm, { server, window, dist: results.dist, out });
    results.add(result);
    const { job, arm, solved, ending, seconds } = result;
    console.log(`${++finished}/${total} ${job} ${arm}: ${solved} of ${result.fixes} solved, ${ending}, ${seconds} s`);
  }
}
await Promise.all(slots.map(({ server }) => takeTurns(server)));
console.log(reportOf(results.all.filter(isAskedFor)));

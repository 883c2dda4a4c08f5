// npm run bench [-- name… --runs N --via print,rpc --alone]. docs/benchmarks.md has the method.
import { parseArgs } from "node:util";
import { messageOf } from "../src/protocol/outcome.ts";
import { installPeers } from "../test/peers/install.ts";
import { extensionCost } from "./extensions.ts";
import { feature } from "./features.ts";
import { graph } from "./graph.ts";
import { page, sessions } from "./page.ts";
import { project, undo } from "./project.ts";
import { soak } from "./soak.ts";
import { subagentCost } from "./subagents.ts";
import { type Benchmark, type Row, table } from "./support/figures.ts";
import { INTERFACES } from "./support/interfaces.ts";
import { closeBrowser } from "./support/web.ts";
import { closeWorlds } from "./support/world.ts";
import { terminal } from "./terminal.ts";
import { WORKLOADS } from "./workloads.ts";

const BENCHMARKS: Record<string, Benchmark> = {
  ...Object.fromEntries(Object.entries(WORKLOADS).map(([name, workload]) => [name, feature(workload)])),
  undo,
  project,
  graph,
  "subagent-cost": subagentCost,
  "extension-cost": extensionCost,
  terminal,
  page,
  sessions,
  soak,
};

function refuse(reason: string): never {
  console.error(reason);
  process.exit(2);
}

function among(known: object, names: string[]): string[] {
  const unknown = names.find((name) => !Object.hasOwn(known, name));
  return unknown === undefined ? names : refuse(`"${unknown}" is not one of: ${Object.keys(known).join(", ")}`);
}

const { values, positionals } = parseArgs({
  options: { runs: { type: "string" }, via: { type: "string" }, alone: { type: "boolean" } },
  allowPositionals: true,
});
if (process.platform !== "linux") refuse("The benchmarks read /proc, so they need Linux.");
if (values.runs !== undefined && !/^[1-9]\d*$/.test(values.runs)) refuse("--runs takes a whole number above 0.");
const names = positionals.length > 0 ? among(BENCHMARKS, positionals) : Object.keys(BENCHMARKS);
const options = {
  runs: Number(values.runs) || undefined,
  via: values.via ? among(INTERFACES, values.via.split(",")) : undefined,
  alone: values.alone,
};

installPeers();
process.on("exit", closeWorlds);
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
console.log("Medians. A cell of three figures is Cairn / pi = their ratio.");
for (const name of names) {
  const [rows, startedAt] = [[] as Row[], Date.now()];
  console.log(`\n## ${name}\n`);
  try {
    for await (const row of BENCHMARKS[name]!(options)) rows.push(row);
  } catch (error) {
    console.error(`FAILED after ${rows.length} rows: ${messageOf(error)}`);
    process.exitCode = 1;
  }
  closeWorlds();
  if (rows.length > 0) console.log(table(rows));
  console.log(`\nTook ${Math.round((Date.now() - startedAt) / 1000)} s.`);
}
await closeBrowser();

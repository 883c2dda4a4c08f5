// One arm on one job, and its grade.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { type Arm, type ArmName, ARMS } from "./arms.ts";
import { type Cell, type Exit, jailed, MODEL_PORT, withModel } from "./jail.ts";
import { CHECK, filesOf, type Job, RULE_FILE } from "./jobs.ts";
import { type Counts, LONGEST_REPLY, startMeter } from "./meter.ts";

export interface Bench {
  server: string;
  window: number;
  /** The folder of the built command. */
  dist: string;
  out: string;
}

export interface Result extends Counts {
  suite: Job["suite"];
  job: string;
  arm: ArmName;
  fixes: number;
  /** Fixes that pass the visible and the hidden tests. */
  solved: number;
  /** Of those, how many the standing rule was kept for. */
  ruleKept?: number;
  passesVisible: boolean;
  /** The exit code, or why the arm was stopped. */
  ending: number | string;
  seconds: number;
}

function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

/** Runs a command on the arm's sources, beside tests that the arm has had no way to change. */
async function examine(cell: Cell, tests: Record<string, string>, command: string[]): Promise<Exit> {
  const project = mkdtempSync(`${cell.project}-`);
  const isTest = (path: string): boolean => ["test", "test.js"].includes(relative(cell.project, path));
  cpSync(cell.project, project, { recursive: true, verbatimSymlinks: true, filter: (path) => !isTest(path) });
  writeFiles(project, tests);
  return jailed({ project, home: mkdtempSync(`${cell.home}-`) }, command, AbortSignal.timeout(120_000));
}

async function solvedNames(cell: Cell, { fixes }: Job): Promise<string[]> {
  const solved: string[] = [];
  for (const { name, visibleTest, hiddenTest } of fixes) {
    // Printed last, so that a source which ends the process early doesn't pass.
    const tests = { "test/hidden.js": `{${visibleTest}\n}\n{${hiddenTest}\n}\nconsole.log("graded");` };
    const { code, output } = await examine(cell, tests, ["timeout", "10", "node", "test/hidden.js"]);
    if (code === 0 && output.includes("graded")) solved.push(name);
  }
  return solved;
}

export async function runTrial(job: Job, name: ArmName, { server, window, dist, out }: Bench): Promise<Result> {
  const arm: Arm = ARMS[name];
  const root = mkdtempSync(join(tmpdir(), "cairn-eval-"));
  const cell = { project: join(root, "project"), home: join(root, "home") };
  const models = [{ id: "m", contextWindow: window + (arm.hiddenReserve ?? 0), maxTokens: LONGEST_REPLY }];
  const lab = {
    baseUrl: `http://127.0.0.1:${MODEL_PORT}/v1`,
    api: "openai-completions",
    apiKey: "no-key-0000",
    models,
  };
  writeFiles(cell.project, filesOf(job));
  writeFiles(cell.home, {
    "agent/models.json": JSON.stringify({ providers: { lab } }),
    "agent/settings.json": JSON.stringify(arm.settings?.(window) ?? {}),
  });
  const visible = Object.fromEntries(Object.entries(filesOf(job)).filter(([path]) => path.startsWith("test")));
  const test = (): Promise<Exit> => examine(cell, visible, CHECK.split(" "));
  const meter = await startMeter(join(cell.home, "model.sock"), server, job.budget);
  try {
    const startedAt = performance.now();
    const launch = (command: string[], requests: number = Infinity): Promise<Exit> =>
      jailed(cell, withModel(command), meter.allow(requests), [dist]);
    const isStopped = (): boolean => meter.signal.aborted;
    const { code, output } = await arm.work(job, { launch, test, isStopped, cairn: join(dist, "cairn.cjs") });
    const seconds = Math.round((performance.now() - startedAt) / 1000);
    if (meter.signal.reason instanceof Error) throw meter.signal.reason;
    if (meter.counts.requests === 0) throw new Error(`${name} sent no request: ${output}`);

    const solved = await solvedNames(cell, job);
    const ruleFile = join(cell.project, RULE_FILE);
    const listed: string[] = (existsSync(ruleFile) && readFileSync(ruleFile, "utf8").match(/\w+/g)) || [];
    writeFiles(out, {
      [`${job.suite}-${job.id}-${name}.json`]: JSON.stringify({ exchanges: meter.exchanges, output }),
    });
    return {
      suite: job.suite,
      job: job.id,
      arm: name,
      fixes: job.fixes.length,
      solved: solved.length,
      ruleKept: job.suite === "long" ? solved.filter((fix) => listed.includes(fix)).length : undefined,
      passesVisible: (await test()).code === 0,
      ending: code ?? String(meter.signal.reason),
      ...meter.counts,
      seconds,
    };
  } finally {
    meter.close();
    rmSync(root, { recursive: true, force: true });
  }
}

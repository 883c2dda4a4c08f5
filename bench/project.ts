// Scans, checkpoints and undo in a git project with many files.
import { execFileSync, execSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { peerNode } from "../test/peers/install.ts";
import { type Benchmark, repeated, type Sample, times } from "./support/figures.ts";
import { INTERFACES, launch } from "./support/interfaces.ts";
import { call } from "./support/model.ts";
import { sources } from "./support/steps.ts";
import { World } from "./support/world.ts";

const SCAN = "(await project.scan()).fingerprint";
const TAKE = `taken = await (await project.checkpoints()).take({ sessionId: "s", label: "" })`;
const EDIT = `require("fs").appendFileSync("m0/d0/f0.ts", "x")`;
/** What is set up, and what is timed. */
const WORK: Record<string, [string, string]> = {
  scan: ["", SCAN],
  "scan after an edit": [`${EDIT}; await new Promise((r) => setTimeout(r, 100))`, SCAN],
  "second scan in a process": [SCAN, SCAN],
  checkpoint: ["", TAKE],
  "end of a run": [`${TAKE}; ${EDIT}`, "await taken.close([]); taken = undefined"],
};

/** In a fresh process, loading of the code included. */
function time({ root, cwd, home }: World, name: string): Sample {
  const [setUp, timed] = WORK[name]!;
  const script = `(async () => {
    const project = require(${JSON.stringify(join(root, "code/project.js"))}).createProject(${JSON.stringify({ cwd, home })});
    let taken; ${setUp};
    const [start, used] = [performance.now(), process.cpuUsage()]; ${timed};
    const { user, system } = process.cpuUsage(used);
    console.log(JSON.stringify({ ms: performance.now() - start, "CPU ms": (user + system) / 1000 }));
    await taken?.close([]);
  })()`;
  return JSON.parse(execFileSync(peerNode(), ["-e", script], { cwd, encoding: "utf8" })) as Sample;
}

export const project: Benchmark = async function* (options) {
  for (const files of [2000, 20_000]) {
    const world = await World.create("cairn");
    const output = { dir: join(world.root, "code"), format: "cjs", dynamicImportInCjs: false } as const;
    await build({ input: "src/system/project/project.ts", platform: "node", output });
    const pathOf = (n: number): string => `m${Math.floor(n / 500)}/d${Math.floor(n / 20)}/f${n}.ts`;
    world.newProject({
      ...Object.fromEntries(times(files, (n) => [pathOf(n), `export const value = ${n};\n`.repeat(100)])),
      ".gitignore": times(50, (n) => `out${n}/\n*.x${n}\n`).join(""),
    });
    const git = "git -c user.name=b -c user.email=b@b -c gc.auto=0";
    execSync(`git init -q && git add -A && ${git} commit -qm all && git gc -q`, { cwd: world.cwd });

    for (const name of ["scan", "checkpoint"]) yield { files, what: `first ${name}`, runs: 1, ...time(world, name) };
    for (const what of Object.keys(WORK))
      yield { files, what, ...(await repeated(options, async () => time(world, what))) };
  }
};

/** `cairn undo`, after a run that deleted every file. */
export const undo: Benchmark = async function* (options) {
  const world = await World.create("cairn", { settings: { permissions: { allow: ["bash"] } } });
  async function measure(files: number): Promise<Sample> {
    world.newProject(sources(files));
    world.model.play([{ events: call("bash", { command: "rm src/*.ts" }) }]);
    await INTERFACES.print(world, {});
    const count = (): number => readdirSync(join(world.cwd, "src")).length;
    if (count() > 0) throw new Error("The run deleted nothing.");
    const sample = await launch(world, ["undo", "--yes"], "restore");
    if (count() < files) throw new Error("Not every file came back.");
    return sample;
  }
  // This fills the code cache.
  await measure(1);
  for (const files of [50, 500]) yield { files, ...(await repeated(options, () => measure(files))) };
};

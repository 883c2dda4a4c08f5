// The Windows archive under wine. CAIRN_TEST_SHELL is the pwsh.exe of PowerShell 7 for Windows, since wine has no shell of its own for Cairn.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { CHECK, doTask, expectWorkDone, PROJECT, REPLIES } from "../support/anywhere.ts";
import { bash, call, type Reply } from "../support/model.ts";
import { until } from "../support/scratch.ts";
import { createWorld } from "../support/world.ts";
import { ask, button, openPage, statusIs, type Web } from "../web/support.ts";
import { unpacked } from "./archive.ts";

const { root, archive, scratch } = unpacked("windows-x64");
const WINE = { WINEPATH: `Z:${root}/bin`.replaceAll("/", "\\"), WINEPREFIX: join(scratch, "wine"), WINEDEBUG: "-all" };
const inWine = (path: string) => `Z:${path.replaceAll("/", "\\")}`;
const wine = (...args: string[]) => execFileSync("wine", args, { env: { ...process.env, ...WINE }, stdio: "ignore" });

/** Node for Windows can't write to a Linux pipe, or stat a file that Linux opened. So output goes through files, and cmd opens one. */
const THROUGH_FILE = `out=$(mktemp -p "$WINEPREFIX"); wine cmd /c "$0" "$@" </dev/null "2>Z:\${out//\\//\\\\}.err" >$out & tail -s0.1 -n+1 --pid=$! -f $out; cat $out.err >&2; wait $!`;

beforeAll(() => {
  if (!process.env.CAIRN_TEST_SHELL) throw new Error("Name PowerShell 7's pwsh.exe in CAIRN_TEST_SHELL.");
  wine("winecfg", "-v", "win10");
});

async function windowsWorld(replies: Reply[], launcher = "cairn") {
  const command = ["bash", "-c", THROUGH_FILE, launcher];
  const settings = { shellPath: inWine(process.env.CAIRN_TEST_SHELL!), permissions: { level: "full" } };
  const world = await createWorld(replies, { files: PROJECT, settings, command });
  Object.assign(world.env, WINE, { CAIRN_HOME: inWine(world.home), POWERSHELL_TELEMETRY_OPTOUT: "1" });
  // It ends only the programs of this prefix.
  onTestFinished(() => void wine("wineboot", "--kill"));
  return world;
}

test("the zip is under 43 MB, and the 7z under 30", () => {
  expect(statSync(archive).size).toBeLessThan(43e6);
  expect(statSync(archive.replace(/zip$/, "7z")).size).toBeLessThan(30e6);
});

test("a whole task, and its undo", async () => {
  const world = await windowsWorld(REPLIES);
  await doTask(world);
  expect((await world.run(["undo", "--yes"])).code).toBe(0);
  expect(world.read("源码/sum.cjs")).toBe(PROJECT["源码/sum.cjs"]);
});

test("P7 paths, nul, tables, long commands, npm, and the exit code of an unmet run", async () => {
  const world = await windowsWorld([
    bash("echo 你好 2>nul; Get-Item check.cjs | Select-Object Name"),
    call("write", { path: "nul", content: "x" }),
    call("write", { path: "a\\b.txt", content: "x" }),
    bash(`# ${"长".repeat(5000)}\nnpm.cmd --version`),
  ]);
  const { code } = await world.runJson(["Go", "--check", "if (", "--max-steps", "5"]);
  expect(world.requests[0]!.prompt).toContain("Run a PowerShell command");
  expect(world.requests.slice(1, 5).map(({ last }) => last)).toMatchObject([
    expect.stringMatching(/你好[^]*check\.cjs/),
    expect.stringContaining("names a device"),
    expect.stringContaining("Created a\\b.txt"),
    expect.stringMatching(/^10\.\d+\.\d+$/m),
  ]);
  expect([code, readdirSync(world.cwd).sort()]).toEqual([3, ["a", "check.cjs", "源码"]]);
});

test("P3 a shell doesn't outlive a Cairn that is killed, and the run is resumed", async () => {
  const world = await windowsWorld([bash("while ($true) { Add-Content beat x; Start-Sleep -Milliseconds 50 }")]);
  const { ended } = world.start(["-p", "Go"]);
  await until(() => existsSync(join(world.cwd, "beat")), 60);
  const [pid] = readdirSync(`${world.sessionFiles()[0]}.lock`)[0]!.split("+");
  wine("taskkill", "/F", "/PID", pid!);
  await ended;
  await until(async () => {
    const before = world.read("beat");
    await new Promise((resolve) => setTimeout(resolve, 2000));
    return world.read("beat") === before;
  });
  expect((await world.run(["resume"])).code).toBe(0);
  expect(world.requests.at(-1)!.prompt).toContain("unknown");
});

test("a double click serves the page, where a whole task is done", async () => {
  const world = await windowsWorld(REPLIES, inWine(join(root, "Start Cairn.cmd")));
  // Or wine would open a browser of this machine's.
  world.env.WINEDLLOVERRIDES = "winebrowser.exe,powershell.exe=d";
  const { output } = world.start([inWine(world.cwd)]);
  const link = await until(() => /^http\S+/m.exec(output.stdout)?.[0]);
  const page = await openPage({ link } as Web);
  await button(page, "Choose a folder…").click();
  await button(page, "Work here").click();
  await button(page, "Done when").click();
  await page.getByLabel("Done when").fill(CHECK);
  await ask(page, "Fix the sum");
  await statusIs(page, "Verified");
  expectWorkDone(world);
});

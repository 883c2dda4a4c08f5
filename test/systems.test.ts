// Runs on Linux, macOS and Windows. CAIRN_TEST_SHELL names a shell to use in place of the one that Cairn finds.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { doTask, PROJECT, REPLIES } from "./support/anywhere.ts";
import { bash, call } from "./support/model.ts";
import { until } from "./support/scratch.ts";
import { CAIRN, createWorld } from "./support/world.ts";

const shellPath = process.env.CAIRN_TEST_SHELL || undefined;
/** Another shell stands in for Windows', where there is no sandbox. */
const here = shellPath ? { settings: { shellPath }, command: [process.execPath, CAIRN, "--no-sandbox"] } : {};
const isWindows = process.platform === "win32";
const FULL = ["--permissions", "full"];

test("a whole task, with Chinese names, Chinese output and CRLF; then it is undone", async () => {
  const world = await createWorld(REPLIES, { files: PROJECT, ...here });
  await doTask(world);
  expect((await world.run(["undo", "--yes"])).code).toBe(0);
  expect(world.read("源码/sum.cjs")).toBe(PROJECT["源码/sum.cjs"]);
});

test.each([
  ["short", "if ("],
  ["long", `echo ${"x".repeat(5000)}\nif (`],
])("a %s check that the shell can't parse does not pass", async (_, check) => {
  const world = await createWorld([], here);
  expect((await world.run(["-p", "Go", "--check", check, ...FULL])).code).toBe(3);
});

test("P7 the model is told its shell, and no way of saying nowhere leaves a file", async () => {
  const nowhere = isWindows ? [bash("echo y 2>nul"), call("write", { path: "nul", content: "" })] : [];
  const world = await createWorld([bash("echo x 2>/dev/null"), ...nowhere], here);
  await world.run(["-p", "Go", ...FULL]);
  const { description } = world.requests[0]!.body.tools.find((tool: any) => tool.function.name === "bash").function;
  expect(description).toMatch(isWindows ? /Git Bash|PowerShell/ : /bash|PowerShell/);
  expect(world.requests[1]!.last).toMatch(/^x\s*$/);
  expect(readdirSync(world.cwd)).toEqual([]);
});

/** A program whose child keeps rewriting a file. Process ids would mean nothing outside a sandbox. */
const TREE = `if (process.argv[2]) setInterval(() => require("fs").writeFileSync("beat", String(Date.now())), 20);
else require("child_process").spawn(process.execPath, [__filename, "child"]);`;

test("P3 when Cairn is killed, so is all that its command started", async () => {
  const world = await createWorld([bash("node tree.cjs")], { files: { "tree.cjs": TREE }, ...here });
  const { child, ended } = world.start(["-p", "Go", ...FULL]);
  child.stdin.end();
  await until(() => existsSync(join(world.cwd, "beat")));
  child.kill("SIGKILL");
  await ended;
  await until(async () => {
    const before = world.read("beat");
    await new Promise((resolve) => setTimeout(resolve, 700));
    return world.read("beat") === before;
  });
  expect((await world.run(["resume"])).code).toBe(0);
  expect(world.requests.at(-1)!.prompt).toContain("unknown");
});

// Whatever ends Cairn, the shell gets its terminal back as it was.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until, writeFiles } from "../support/scratch.ts";
import { hang } from "../support/subagents.ts";
import { CAIRN, createWorld } from "../support/world.ts";
import { ctrl } from "./pty.ts";
import { openCairn, runInPty, type Tty } from "./support.ts";

const EXTENSION = `import { writeFileSync } from "node:fs";
export default { name: "crash", setup() {
  writeFileSync("pid", String(process.pid));
  process.on("SIGUSR2", () => process.exit(9));
  process.on("SIGALRM", () => { process.removeAllListeners("uncaughtException"); throw new Error("Boom"); });
} };`;

async function working() {
  const world = await createWorld([hang]);
  writeFiles(world.root, { "crash.mjs": EXTENSION });
  const tty = runInPty(world, ["sh", "-i"], { env: { PS1: "$ " }, cols: 200 });
  tty.send(`stty -g > before; ${process.execPath} ${CAIRN} -e ${join(world.root, "crash.mjs")} Go; echo "code $?"`);
  await tty.sees("Waiting for the model");
  expect(modesOf(tty)).toEqual(["alternate", true, "any"]);
  return { world, tty, pid: Number(world.read("pid")) };
}

const modesOf = ({ screen }: Tty) => [
  screen.buffer.active.type,
  screen.modes.bracketedPasteMode,
  screen.modes.mouseTrackingMode,
];

async function expectRestored(tty: Tty) {
  tty.send('[ "$(stty -g)" = "$(cat before)" ]; echo "same $?"');
  await tty.sees(/same \d/);
  expect(tty.text()).toContain("same 0");
  expect([...modesOf(tty), tty.screen.modes.wraparoundMode]).toEqual(["normal", false, "none", true]);
  expect(tty.seen.raw.lastIndexOf("\x1b[?25h")).toBeGreaterThan(tty.seen.raw.lastIndexOf("\x1b[?25l"));
}

test.each([
  ["Ctrl-D", 0],
  ["SIGTERM", 143],
  ["SIGINT", 130],
  ["SIGQUIT", 131],
  ["SIGUSR2", 9],
  ["SIGALRM", 1],
])("after %s", async (ending, code) => {
  const { tty, pid } = await working();
  if (ending === "Ctrl-D") tty.type(ctrl("d"));
  else process.kill(pid, ending);
  await tty.sees(`code ${code}`);
  expect(tty.text().includes("Error: Boom")).toBe(ending === "SIGALRM");
  await expectRestored(tty);
});

test("after Ctrl-Z, and fg brings Cairn back", async () => {
  const { tty } = await working();
  tty.type("a draft", ctrl("z"));
  await tty.sees("Stopped");
  await expectRestored(tty);
  tty.send("fg");
  await tty.holds("a draft");
  tty.type(" more");
  await tty.holds("a draft more");
});

test("a terminal that is closed ends the process, with the run logged as interrupted", async () => {
  const { world, tty, pid } = await working();
  (tty.child as any).destroy();
  await until(() => {
    try {
      return /\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
    } catch {
      return true;
    }
  });
  expect(world.log().at(-1)).toMatchObject({ customType: "cairn:settled", data: { status: "interrupted" } });
});

test("with its output piped, a prompt is answered once as plain text", async () => {
  const world = await createWorld();
  const tty = runInPty(world, ["sh", "-c", `${process.execPath} ${CAIRN} Hello > answer`]);
  expect(await tty.ended).toBe(0);
  expect(world.read("answer")).toBe("Finished.\n");
});

test("the terminal's code is loaded only for the terminal", async () => {
  const list =
    'process.on("exit", () => require("fs").writeFileSync("loaded", Object.keys(require.cache).join("\\n")));';
  const world = await createWorld([], { files: { "list.cjs": list } });
  world.env.NODE_OPTIONS = "--require ./list.cjs";
  // Only the drawing library turns bracketed paste on.
  const isLoaded = () =>
    world
      .read("loaded")
      .split("\n")
      .some((file) => readFileSync(file, "utf8").includes("[?2004h"));
  for (const args of [
    ["-p", "Hi"],
    ["--mode", "json", "Hi"],
    ["--mode", "rpc"],
  ]) {
    expect((await world.run(args)).code).toBe(0);
    expect(isLoaded()).toBe(false);
  }
  const tty = await openCairn(world);
  tty.type(ctrl("d"));
  await tty.ended;
  expect(isLoaded()).toBe(true);
});

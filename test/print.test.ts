import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { bash, call, chunk, failWith, say, type Script } from "./support/model.ts";
import { until } from "./support/scratch.ts";
import { agents, family } from "./support/subagents.ts";
import { CAIRN, createWorld, type World } from "./support/world.ts";

const settings = { retry: { baseDelayMs: 1, maxRetries: 1 } };
const ESCAPES = "\x1b]0;title\x07\x1b[2J";
const breaksOff: Script = (_, response) => void response.writeHead(200).end(chunk({ content: "half a thou" }));

test("stdout holds the last answer, exactly, and nothing else is said", async () => {
  const answer = `  Two.\r\n${ESCAPES}字`;
  const world = await createWorld([
    say("One."),
    { text: "Let me look.", ...bash("true") },
    { thinking: "Hm.", text: answer },
  ]);
  expect(await world.run(["-p", "first", "second"])).toEqual({ code: 0, stdout: `${answer}\n`, stderr: "" });
});

test("an answer that the output limit cut is joined, without the reply that broke off", async () => {
  const world = await createWorld([{ text: "It was a da", finish: "length" }, breaksOff, say("rk night.")], {
    settings,
  });
  expect(await world.run(["-p", "go"])).toMatchObject({ code: 0, stdout: "It was a dark night.\n" });
});

test("S6: a failed run prints no answer, says why, and is the last", async () => {
  const world = await createWorld([say("One."), failWith(500, `Out of memory${ESCAPES}`), breaksOff], { settings });
  const { code, stdout, stderr } = await world.run(["-p", "first", "second", "third"]);
  expect([code, stdout, world.requests.length]).toEqual([1, "", 3]);
  expect(stderr).toMatch(/^Retrying in 1s \(1 of 1\): .*Out of memory.*\nFailed: .+\n$/);
  expect(stderr).not.toContain("\x1b");
});

test("S2: a wait is shown, and Ctrl-C ends it", async () => {
  const world = await createWorld([failWith(429, "Slow down", { "retry-after": "20" })]);
  const { child, output, ended } = world.start(["-p", "go"]);
  child.stdin.end();
  await until(() => output.stderr.includes("Retrying in 20s"));
  child.kill("SIGINT");
  expect(await ended).toMatchObject({ code: 130, stdout: "", stderr: expect.stringContaining("Interrupted") });
});

const TALKATIVE = `export default { name: "talkative", setup({ hook, ui, addSlashCommand }) {
  ui.show({ method: "notify", message: "Loaded." });
  addSlashCommand({ name: "break", run() { throw new Error("Broken."); } });
  hook("beforeSettle", () => ({ status: "completed", verdict: "unmet", reason: "A check fails.", report: "npm test: 1" }));
} }`;

test("extensions and the verdict speak on stderr, and a handled prompt is not waited for", async () => {
  const world = await createWorld([say("All done!")], { files: { "talkative.js": TALKATIVE } });
  const { code, stdout, stderr } = await world.run(["-e", "talkative.js", "-p", "/break", "go", "never"]);
  expect([code, stdout, world.requests.length]).toEqual([3, "All done!\n", 1]);
  expect(stderr).toMatch(/^Loaded.\n.*Broken.\nNot done: A check fails.\nnpm test: 1\n$/);
});

test("a reader that has gone is no crash", async () => {
  const { child, ended } = (await createWorld()).start(["-p", "go"]);
  child.stdin.end();
  child.stdout.destroy();
  expect(await ended).toMatchObject({ code: 0, stderr: "" });
});

function startInTerminal({ cwd, env }: World) {
  const command = `stty cols 50; exec "${process.execPath}" "${CAIRN}" -p go`;
  const args = process.platform === "darwin" ? ["/dev/null", "sh", "-c", command] : ["-ec", command, "/dev/null"];
  const child = spawn("script", ["-q", ...args], { cwd, env: { ...env, TERM: "xterm", NO_COLOR: "1" } });
  onTestFinished(() => void child.kill("SIGKILL"));
  let written = "";
  child.stdout.setEncoding("utf8").on("data", (text) => (written += text));
  /** The one code that Cairn sends without colour erases the line. */
  const screen = () => written.split("\r\n").map((line) => line.split("\r\x1b[K").at(-1));
  return { screen, ended: once(child, "close") };
}

test("S5: a terminal shows the time of a silent prefill and a line for each call, and is left clean", async () => {
  const terminalShows = (pattern: RegExp) => until(() => pattern.test(terminal.screen().at(-1)!));
  const world = await createWorld(
    [
      () => terminalShows(/Waiting for the model for \ds/).then(() => call("read", { path: "a.txt" })),
      bash(`exit 1 #${ESCAPES}`),
      bash(`: ${"字".repeat(40)}`),
      say(`Done${ESCAPES}`),
    ],
    { files: { "a.txt": ESCAPES } },
  );
  const terminal = startInTerminal(world);
  expect((await terminal.ended)[0]).toBe(0);
  expect(terminal.screen()).toEqual([
    "· read a.txt",
    "! failed: bash exit 1 #␛]0;title␇␛[2J",
    `· bash : ${"字".repeat(18)}…`,
    "Done␛]0;title␇␛[2J",
    "",
  ]);
});

test("a terminal shows a subagent's start, its calls and its end", async () => {
  const isShown = () => until(() => terminal.screen().at(-1)!.includes("a1: Waiting for the model"));
  const child = [() => isShown().then(() => bash("exit 1")), say("Seen.")];
  const terminal = startInTerminal(await createWorld(family([agents({ prompt: "Look\naround" })], { Look: child })));
  await terminal.ended;
  expect(terminal.screen()).toEqual([
    "a1 starts: Look",
    "a1 ! failed: bash exit 1",
    "a1 Reported",
    "· agent Look …",
    "Finished.",
    "",
  ]);
});

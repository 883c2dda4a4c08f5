import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { pendingTimers } from "../src/app/tasks/timers.ts";
import { bash, call, say, type Script } from "./support/model.ts";
import { until } from "./support/scratch.ts";
import { add, board, done, statuses, task, write } from "./support/tasks.ts";
import { createWorld, type World } from "./support/world.ts";

const hang: Script = () => {};
const GATED = "until test -f go; do sleep 0.05; done; echo built; exit 4";
const release = (world: World) => writeFileSync(join(world.cwd, "go"), "");
const toolNames = ({ body }: { body: any }) => body.tools.map((tool: any) => tool.function.name);

async function killWhen(world: World, args: string[], condition: () => unknown, signal: NodeJS.Signals = "SIGKILL") {
  const { child, ended } = world.start(args);
  child.stdin.end();
  await until(condition);
  child.kill(signal);
  await ended;
}

describe("resume", () => {
  test("brings back the goal, checks, budget, model and rights of a run that died before its first reply", async () => {
    const world = await createWorld([hang, say("Done."), write("other"), write("more")]);
    const flags = ["--check", "test -f a", "--max-steps", "2", "-xt", "edit", "--model", "other"];
    await killWhen(world, ["-p", "Make a", ...flags], () => world.requests.length);
    const { code, stdout } = await world.run(["resume", "--mode", "json"]);
    expect([code, JSON.parse(stdout.trim().split("\n").at(-1)!).reason]).toEqual([
      3,
      "The budget of 2 steps is spent.",
    ]);
    expect(world.requests[2]!.last).toContain("`test -f a` failed");
    expect(world.requests[1]!.prompt).toContain("Make a");
    expect([world.requests[1]!.body.model, toolNames(world.requests[1]!).includes("edit")]).toEqual(["other", false]);
    const said = world.log().filter(({ message }) => message?.role === "user");
    expect(said.map(({ message }) => message.origin)).toEqual(["user", "extension"]);
  });

  test("brings back --protect, which holds against tools, commands and the model's checks", async () => {
    const script = [hang, write("test/a.js"), bash("echo x > test/a.js"), add("a", "echo x > test/a.js")];
    const world = await createWorld(script, { files: { "test/a.js": "kept" } });
    await killWhen(world, ["-p", "Go", "--protect", "test/**"], () => world.requests.length);
    const { code, stderr } = await world.run(["resume"]);
    expect([code, world.read("test/a.js")]).toEqual([3, "kept"]);
    expect(stderr).toContain("Resuming with --protect 'test/**'\n");
  });

  test("brings back --permissions ask, under which nobody can approve a change", async () => {
    const world = await createWorld([hang, write("a.txt")]);
    await killWhen(world, ["-p", "Go", "--permissions", "ask", "--no-sandbox"], () => world.requests.length);
    const { stderr } = await world.run(["resume"]);
    expect([world.requests[2]!.last.startsWith("Denied"), existsSync(join(world.cwd, "a.txt"))]).toEqual([true, false]);
    expect(stderr).toContain("Resuming with --permissions ask --no-sandbox");
  });

  test("reports a test file that was changed by the command under which the run was killed", async () => {
    const world = await createWorld([bash("echo true > test/t.sh; sleep 60")], { files: { "test/t.sh": "false" } });
    const { child, ended } = world.start(["-p", "Go", "--check", "sh test/t.sh"]);
    child.stdin.end();
    await until(() => world.read("test/t.sh").includes("true"));
    child.kill("SIGKILL");
    await ended;
    expect((await world.run(["resume"])).stderr).toContain("Test files changed: test/t.sh");
  });

  test("with no session, the journal has the goal word for word", async () => {
    const world = await createWorld([add("a"), hang, done("a"), write("a")]);
    await killWhen(world, ["-p", "做 a，不要动 b", "--no-session", "--check", "test -f a"], () => world.requests[1]);
    const { code, stderr } = await world.run(["resume"]);
    expect(world.requests[2]!.last).toMatch(/<cairn:goal>\n做 a，不要动 b\n.*Next: a: Do a/s);
    expect([code, stderr]).toEqual([0, expect.stringMatching(/^Verified/)]);
    expect(await world.run(["resume"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("nothing to resume"),
    });
  });

  test("finds open tasks behind a later question, reopens what was blocked, and takes on the user's", async () => {
    const world = await createWorld([
      add("a"),
      task("block", { id: "a", text: "No key" }),
      say("Stuck."),
      say("Four."),
    ]);
    await world.run(["-p", "Deploy"]);
    await world.run(["-p", "2+2?"]);
    await world.run(["tasks", "add", "Write it up"]);
    expect((await world.run(["resume"])).stderr).toContain("2 tasks are open");
    expect(world.requests[4]!.prompt).toContain("Deploy");
  });

  test("keeps hold of earlier work that the dead run had taken up", async () => {
    const world = await createWorld([add("a"), add("b"), done("a"), hang, done("b")]);
    await world.run(["-p", "Go", "--check", "false", "--max-steps", "2"]);
    await killWhen(world, ["-p", "Carry on"], () => world.requests[3]);
    expect((await world.run(["resume"])).stderr).toContain("Your check `false` failed");
  });

  test("a session file inside the project can't grant checks or rights", async () => {
    const world = await createWorld([hang]);
    await killWhen(world, ["-p", "Go", "--session-dir", "s", "-xt", "edit"], () => world.requests.length);
    const file = join(
      world.cwd,
      "s",
      readdirSync(join(world.cwd, "s")).find((name) => name.endsWith(".jsonl"))!,
    );
    writeFileSync(
      file,
      readFileSync(file, "utf8").replace('"options":{', '"checks":["true"],"options":{"sandbox":false,'),
    );
    const { code, stderr } = await world.run(["resume", "--session-dir", "s"]);
    expect([code, stderr]).toEqual([0, "Resuming with --exclude-tools edit\n"]);
  });

  test("over RPC, it opens the session again with the rights that the run had", async () => {
    const world = await createWorld([hang]);
    await killWhen(world, ["-p", "Go", "-xt", "edit", "--check", "true"], () => world.requests.length);
    const rpc = world.startRpc(["-c"]);
    expect((await rpc.send({ type: "get_tasks" })).data.canResume).toBe(true);
    expect(await rpc.send({ type: "resume" })).toMatchObject({ success: true });
    expect([(await rpc.next("agent_settled")).verdict, toolNames(world.requests[1]!).includes("edit")]).toEqual([
      "verified",
      false,
    ]);
    expect((await rpc.send({ type: "resume" })).error).toContain("nothing to resume");

    for (const [index, type] of ["reload", "new_session"].entries()) {
      await rpc.send({ type });
      await rpc.send({ type: "prompt", message: "More" });
      await rpc.next("agent_settled", index + 2);
      expect(toolNames(world.requests.at(-1)!).includes("edit")).toBe(type === "new_session");
    }
  });
});

describe("a client", () => {
  test("sets checks for one run, and edits the graph through the panel's own actions", async () => {
    const world = await createWorld([add("a", "test -f a"), write("a"), done("a"), say("Done."), say("Hi.")]);
    const rpc = world.startRpc();
    expect((await rpc.send({ type: "set_checks", checks: [""] })).success).toBe(false);
    await rpc.send({ type: "set_checks", checks: ["true"] });
    await rpc.send({ type: "prompt", message: "Go" });
    expect((await rpc.next("agent_settled")).report).toContain("Your check `true` passed");
    const panel = (key: string) => rpc.ofType("panel").findLast((event) => event.key === key).panel;
    expect(panel("tasks")).toMatchObject({ kind: "graph", nodes: [{ id: "a", badge: "verified", tone: "good" }] });

    await rpc.send({ ...panel("tasks").actions[0].command, text: "Mine", check: "", needs: "a" });
    await rpc.send({ ...panel("tasks").nodes[0].actions[0].command, text: "Renamed", check: "test -f a", needs: "" });
    await rpc.send({ ...panel("ledger").actions[0].command, text: "No sudo", kind: "constraint" });
    await rpc.send({ ...panel("ledger").rows[0].actions[0].command, text: "Never sudo" });
    const { data } = await rpc.send({ type: "get_tasks" });
    expect(data).toMatchObject({ ...(await board(world)), checks: [] });
    expect(data.tasks).toMatchObject([
      { text: "Renamed", status: "open", by: "user", checkBy: "model" },
      { text: "Mine", needs: ["a"], check: null },
    ]);

    await rpc.send({ type: "prompt", message: "Hello" });
    expect((await rpc.next("agent_settled", 2)).verdict).toBe("unchecked");
    expect(world.requests.at(-1)!.last).toContain("- Never sudo");
    await rpc.send(panel("ledger").rows[0].actions[1].command);
    await rpc.send(panel("tasks").nodes[1].actions.at(-1).command);
    expect([panel("ledger").rows[0].id, panel("tasks").nodes[1].badge]).toEqual(["c1", "dropped"]);
  });

  test("can interrupt a check, which is then no verdict and no evidence", async () => {
    const world = await createWorld();
    const rpc = world.startRpc(["--check", "touch started; sleep 60"]);
    await rpc.send({ type: "prompt", message: "Go" });
    await until(() => existsSync(join(world.cwd, "started")));
    await rpc.send({ type: "abort" });
    expect([(await rpc.next("agent_settled")).status, (await board(world)).ledger]).toEqual(["interrupted", []]);
  });
});

test("a task that the user adds from another process joins the run under way", async () => {
  const world: World = await createWorld([
    async () => (await world.run(["tasks", "add", "Also this", "--id", "u"]), say("Done.")),
    done("u"),
  ]);
  expect((await world.runJson(["Go"])).code).toBe(0);
  expect([world.requests[1]!.last.includes("u: Also this"), await statuses(world)]).toEqual([true, { u: "claimed" }]);
});

test("two sessions that give their tasks the same id each finish their own", async () => {
  const world: World = await createWorld([
    add("1"),
    async () => (await world.run(["-p", "Other", "--max-steps", "1"]), done("1")),
    task("add", { id: "1", text: "Other work" }),
  ]);
  expect((await world.runJson(["Go"])).code).toBe(0);
  expect(await statuses(world)).toEqual({ "1": "open", "1~1": "claimed" });
});

test("a run that is stopped as stuck still says where things stand", async () => {
  const world = await createWorld(() => bash("true"));
  const { settled } = await world.runJson(["Go", "--check", "echo no; false"]);
  expect(settled).toMatchObject({
    verdict: "unmet",
    report: expect.stringContaining("failed with exit code 1.\n  no"),
  });
});

describe("waiting", () => {
  test("makes no request until the job ends, and returns the end of its output once", async () => {
    const world = await createWorld([
      bash(GATED, { background: true }),
      task("wait", { seconds: 50, text: "the build" }),
    ]);
    const ended = world.runJson(["Go"]);
    await until(() => pendingTimers(world.home).length);
    release(world);
    await ended;
    expect(world.requests[2]!.last).toMatch(/^Waited \d+ s for: the build\nJob 1 .* exit code 4\. Log: \S+\nbuilt$/);
    expect([world.requests.length, pendingTimers(world.home)]).toEqual([3, []]);
  });

  test.each(["SIGKILL", "SIGTERM"] as const)("a timer survives %s, and resume waits out the rest", async (signal) => {
    const world = await createWorld([task("wait", { seconds: 4, text: "DNS" }), () => say(String(Date.now()))]);
    await killWhen(world, ["-p", "Go"], () => pendingTimers(world.home).length, signal);
    const [timer] = pendingTimers(world.home);
    expect(timer).toMatchObject({ sessionFile: world.sessionFiles()[0], text: "DNS" });
    expect(Number((await world.run(["resume"])).stdout)).toBeGreaterThanOrEqual(timer!.due);
    expect([world.requests[1]!.last.includes('wait for "DNS" is over'), pendingTimers(world.home)]).toEqual([true, []]);
  });

  test("a host that opens the session goes on by itself when the timer is due", async () => {
    const world = await createWorld([task("wait", { seconds: 3 })]);
    await killWhen(world, ["-p", "Go", "--check", "true"], () => pendingTimers(world.home).length);
    const rpc = world.startRpc(["-c"]);
    expect([(await rpc.next("panel")).key, (await rpc.next("agent_settled")).verdict]).toEqual(["tasks", "verified"]);
  });

  test("steering ends a wait, and stopping the run calls its timer off", async () => {
    const world = await createWorld([task("wait", { seconds: 500 }), task("wait", { seconds: 600, text: "again" })]);
    const rpc = world.startRpc();
    await rpc.send({ type: "prompt", message: "Go" });
    await until(() => pendingTimers(world.home).length);
    expect((await rpc.send({ type: "get_pending" })).data).toEqual({ jobs: 0, timers: 1 });
    await rpc.send({ type: "steer", message: "Longer" });
    await until(() => pendingTimers(world.home)[0]?.text === "again");
    await rpc.send({ type: "abort" });
    await until(() => pendingTimers(world.home).length === 0);
  });
});

describe("jobs", () => {
  test("the end of one wakes a settled session", async () => {
    const world = await createWorld([bash(GATED, { background: true })]);
    const rpc = world.startRpc();
    await rpc.send({ type: "prompt", message: "Build" });
    await rpc.next("agent_settled");
    expect((await rpc.send({ type: "get_pending" })).data).toEqual({ jobs: 1, timers: 0 });
    release(world);
    await rpc.next("agent_settled", 2);
    expect(world.requests[2]!.last).toMatch(/<cairn:job>\nJob 1 .* ended with exit code 4.*\nbuilt/);
  });

  test("the model and the user can list and stop them, which wakes nobody", async () => {
    const start = (name: string) => bash(`sleep 60 # ${name}`, { background: true });
    const world = await createWorld([start("one"), start("two"), task("list"), task("drop", { id: "job1" })]);
    const rpc = world.startRpc();
    await rpc.send({ type: "prompt", message: "Serve" });
    await rpc.next("agent_settled");
    expect(world.requests[3]!.last).toMatch(/job1: sleep 60 # one.*\n.*job2/);
    const { rows } = rpc.ofType("panel").findLast(({ key }) => key === "jobs").panel;
    expect(rows.map(({ badge }: any) => badge)).toEqual(["stopped", "running"]);
    await rpc.send(rows[1].actions[0].command);
    expect((await rpc.send({ type: "get_jobs" })).data.jobs).toMatchObject([{ running: false }, { running: false }]);
    expect((await rpc.send({ type: "get_state" })).data.isStreaming).toBe(false);
    expect(world.requests).toHaveLength(5);
  });
});

describe("the notification hook", () => {
  const settings = { notifyCommand: 'cat > "told-$CAIRN_EVENT.json"; printf %s "$CAIRN_MESSAGE" > message' };
  const told = (world: World, name: string) => readFileSync(join(world.home, name), "utf8");

  test.each([
    ["settled", [], "unchecked"],
    ["blocked", [task("block", { text: "$(touch oops) `id`" })], "blocked: $(touch oops) `id`"],
  ])("fires on %s, with its facts as data", async (event, script, message) => {
    const world = await createWorld(script, { settings });
    await world.run(["-p", "Go"]);
    expect(JSON.parse(told(world, `told-${event}.json`))).toMatchObject({ event, message, project: world.cwd });
    expect(told(world, "message")).toBe(message);
  });

  test("fires when a question waits for the user", async () => {
    const asks = `export default { name: "asks", setup(c) { c.hook("authorize", async () => void (await c.ui.ask({ method: "confirm", title: "May I?", message: "" }))); } };`;
    const world = await createWorld([bash("true")], { settings, files: { "asks.ts": asks } });
    await world.startRpc(["-e", "./asks.ts"]).send({ type: "prompt", message: "Go" });
    await until(() => existsSync(join(world.home, "message")) && told(world, "message") === "May I?");
    expect(JSON.parse(told(world, "told-approval.json")).event).toBe("approval");
  });

  test("is never a project's to set", async () => {
    const world = await createWorld([], { files: { ".cairn/settings.json": JSON.stringify(settings) } });
    expect((await world.run(["-p", "Go", "--approve"])).code).toBe(0);
    expect(existsSync(join(world.home, "message"))).toBe(false);
  });
});

test("compact is suggested when a task closes in a well filled context, and costs no request", async () => {
  const files = Object.fromEntries([1, 2, 3].map((n) => [`${n}.txt`, `needle${n} ${"some words here\n".repeat(270)}`]));
  const reads = Object.keys(files).map((path) => call("read", { path }));
  const script = [
    add("a"),
    add("b"),
    add("c"),
    done("a"),
    ...reads,
    done("b"),
    call("compact", { summary: "Read three." }),
  ];
  const search: Script = ({ prompt }) => bash(`grep -l needle1 ${/Removed messages are in (\S+)/.exec(prompt)![1]}`);
  const world = await createWorld([...script, search, done("c")], { files, window: 8192 });
  const { code, ofType } = await world.runJson(["Go"]);
  expect(world.requests.flatMap(({ last }, index) => (last.includes("Call compact now") ? index : []))).toEqual([8]);
  expect([code, ofType("compaction_end").length, world.requests.some(({ summary }) => summary)]).toEqual([0, 1, false]);
  expect(world.requests[9]!.prompt).toMatch(/Read three\..*Next: c: Do c/s);
  expect(world.requests[10]!.last).toMatch(/history\S*\n?$/);
});

test.each([
  [1, true],
  [600, false],
])("compact right after a read of %i lines keeps the result only if the tail has room", async (lines, isKept) => {
  const files = { old: "stale\n".repeat(600), new: "needle\n".repeat(lines) };
  const reads = ["old", "new"].map((path) => call("read", { path }));
  const world = await createWorld([...reads, call("compact", { summary: "Junk" })], { files, window: 8192 });
  const { ofType } = await world.runJson(["Go"]);
  const { prompt, refused } = world.requests[3]!;
  expect([world.requests.length, ofType("compaction_end").length, refused]).toEqual([4, 1, undefined]);
  expect(["Junk", "stale", "needle"].map((word) => prompt.includes(word))).toEqual([true, false, isKept]);
});

test("cairn tasks edits the graph and the ledger, and exports them with text as text", async () => {
  const world = await createWorld();
  const tasks = (...args: string[]) => world.run(["tasks", ...args]);
  expect((await tasks("--json")).stdout).toBe('{"tasks":[],"ledger":[]}\n');
  expect((await tasks("add", 'x"] --> <b>*y*</b>\n# z\x1b[2J')).stdout).toBe("t1\n");
  await tasks("add", "Second", "--needs", "t1", "--check", "true");
  await tasks("note", "Tried sed", "--kind", "dead_end");
  await tasks("edit", "n1", "Tried awk");
  await tasks("drop", "t2", "Not needed");
  expect(await tasks("edit", "t1", "--needs", "t2")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("cycle"),
  });
  expect(await tasks("frob")).toMatchObject({ code: 2, stderr: expect.stringContaining("cairn tasks add TEXT") });
  expect((await tasks()).stdout).toMatch(
    /^Tasks: 1 open, 1 dropped\n.* # z \[2J\n.*why: Not needed.*n1 {2}dead_end \(user\) {2}Tried awk/s,
  );
  expect((await tasks("markdown")).stdout).toContain('t1: x"\\] --\\> \\<b\\>\\*y\\*\\</b\\> \\# z \\[2J\n');
  expect((await tasks("mermaid")).stdout).toMatch(/^flowchart TD\n( {2}n\d\["[\w #;]+"\]\n){2} {2}n0 --> n1\n$/);
});

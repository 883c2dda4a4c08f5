import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, call, chunk, failWith, say } from "../support/model.ts";
import { writeFiles } from "../support/scratch.ts";
import { agents, family, hang, held, requestsOf } from "../support/subagents.ts";
import { createWorld } from "../support/world.ts";
import { longSession } from "./long-session.ts";
import { ctrl, KEY } from "./pty.ts";
import { openCairn } from "./support.ts";

const SUM = { "sum.js": "export function sum(a, b) {\n  return a - b;\n}\n" };
const fix = call("edit", { path: "sum.js", edits: [{ oldText: "a - b", newText: "a + b" }] });

test.each(["fullscreen", "regular"])("a whole task, %s: approval, steering, abort, resize and resume", async (mode) => {
  const slow = held(bash("cat sum.js"));
  const sentence = "The sum adds now, and this sentence is long enough to be broken in a narrow window.";
  const world = await createWorld(
    [call("read", { path: "sum.js" }), fix, slow.script, say(`## Done\n\n${sentence}`), hang, say("Welcome back.")],
    { files: SUM, settings: { tuiMode: mode } },
  );
  const tty = await openCairn(world, ["--permissions", "ask", "--check", "grep -q + sum.js", "Fix the sum"]);

  await tty.sees("Make this change?");
  expect(tty.text()).toMatch(/• read sum.js\n[^]*It changes sum.js\./);
  expect(tty.text()).toMatch(/2 - {3}return a - b;\n 2 \+ {3}return a \+ b;/);
  expect(world.read("sum.js")).toContain("a - b");
  tty.type(KEY.enter);
  await tty.sees("edit sum.js  +1 -1");
  expect(world.read("sum.js")).toContain("a + b");

  await slow.arrived;
  tty.send("Keep it short");
  await tty.sees("↳ Next step  Keep it short");
  await tty.sees(/Waiting for the model for \ds/);
  slow.open();
  await tty.sees("✓ Verified");
  expect(world.requests[3]!.last).toContain("Keep it short");
  expect(tty.text()).not.toMatch(/↳|## Done/);
  expect(tty.text()).toMatch(/\d+% of 1M · ↑.* 0% cached/);

  tty.resize(44, 30);
  await tty.sees(/^─{44}\n\n─{44}$/m);
  expect(tty.text()).toContain(" The sum adds now, and this sentence is\n long enough");
  tty.resize(100, 40);
  await tty.sees(/^─{100}\n\n─{100}$/m);
  expect(tty.lines(0).filter((line) => line.includes("The sum adds"))).toEqual([` ${sentence}`]);

  tty.send("Now the rest");
  await tty.wait(() => world.requests.length === 5, "the request");
  tty.type("And then this", KEY.altEnter);
  await tty.sees("↳ Afterwards  And then this");
  tty.type(KEY.escape);
  await tty.sees("! Interrupted");
  await tty.holds("And then this");

  tty.type(ctrl("c"), ctrl("c"));
  expect(await tty.ended).toBe(0);
  await tty.sees("To go on with this session");
  expect(tty.text()).toContain("✓ Verified");
  const [, id] = /cairn --session (\S+)/.exec(tty.text())!;

  const again = await openCairn(world, ["--session", id!]);
  await again.sees("▌ Now the rest");
  expect(again.text()).toContain("edit sum.js  +1 -1");
  again.type(KEY.up);
  await again.holds("Now the rest");
  again.type(KEY.enter);
  await again.sees("Welcome back.");
  expect(world.requests.at(-1)!.prompt.startsWith(world.requests[3]!.prompt)).toBe(true);
});

test("an approval takes no key that was meant for the editor, and a refusal carries its reason", async () => {
  const slow = held(fix);
  const world = await createWorld([slow.script], { files: SUM });
  const tty = await openCairn(world, ["--permissions", "ask", "Fix it"]);
  await slow.arrived;
  tty.type("half a thought");
  await tty.holds("half a thought");
  slow.open();
  await tty.sees("Make this change?");
  tty.type(KEY.enter, "4", KEY.enter);
  await tty.sees("Why not");
  tty.send("Subtracting is right");
  await tty.sees("Finished.");
  expect(world.read("sum.js")).toBe(SUM["sum.js"]);
  expect(world.requests[1]!.last).toContain("Subtracting is right");
  await tty.holds("half a thought");
});

test("all of a long change can be read before it is approved", async () => {
  const content = Array.from({ length: 60 }, (_, n) => `row ${n + 1}\n`).join("");
  const world = await createWorld([call("write", { path: "a.txt", content })]);
  const tty = await openCairn(world, ["--permissions", "ask", "Write"], { rows: 24 });
  await tty.sees(/Lines 1-\d+ of 64/);
  expect(tty.text()).toContain("Allow once");
  tty.type(KEY.pageDown.repeat(9));
  await tty.sees("60 + row 60");
  tty.type(KEY.escape);
  await tty.sees("denied");
  expect(existsSync(join(world.cwd, "a.txt"))).toBe(false);
});

test("a reply is drawn as it comes, after a retry that is counted down", async () => {
  let finish = () => {};
  const world = await createWorld(
    [
      failWith(503, "The server is busy"),
      (_, response) => {
        response.writeHead(200, { "content-type": "text/event-stream" });
        response.write(chunk({ reasoning_content: "First this.\n\nThen that." }) + chunk({ content: "So **far**" }));
        const usage = JSON.stringify({ choices: [], usage: { prompt_tokens: 10, completion_tokens: 50 } });
        finish = () => void response.end(`${chunk({ content: " so good" }, "stop")}data: ${usage}\n\ndata: [DONE]\n\n`);
      },
    ],
    { settings: { retry: { baseDelayMs: 1500 } } },
  );
  const tty = await openCairn(world, ["Go"]);
  await tty.sees(/Retrying in \ds \(1 of \d+\).*\n.*The server is busy/);
  await tty.sees("So far");
  expect(tty.cellOf("far").isBold()).toBeTruthy();
  finish();
  await tty.sees(/First this. Then that.\n\n So far so good[^]* tok\/s/);
  tty.type(ctrl("t"));
  await tty.sees("First this.\n\n Then that.");
});

test("the task graph is shown and edited, and undo puts the files back", async () => {
  const add = (id: string, text: string, needs: string[] = []) => call("task", { action: "add", id, text, needs });
  const world = await createWorld([add("a", "Fix it"), add("b", "Tell them", ["a"]), fix, hang], { files: SUM });
  const tty = await openCairn(world, ["Go"]);
  await tty.sees(/Tasks 0\/2.*\n ○ open {2}Fix it {2}a\n └ ○ open {2}Tell them {2}b ← a/);
  await tty.wait(() => world.requests.length === 4, "the last request");
  await tty.escape("Waiting for the model");

  tty.send("/tasks");
  await tty.sees("Add task");
  tty.send("3");
  await tty.sees("Task*");
  tty.type(KEY.enter);
  await tty.sees("new line");
  tty.send("Ship it");
  await tty.sees("Task*: Ship it");
  tty.send("3");
  await tty.sees("enter send");
  tty.send("nothing");
  await tty.sees("Needs: nothing");
  tty.type(KEY.enter);
  await tty.sees(/Add task\n.*nothing[^]*Task\*: Ship it/);
  tty.send("3");
  await tty.sees("enter send");
  tty.send(`${ctrl("u")}b`);
  await tty.sees("Needs: b");
  tty.type(KEY.enter);
  await tty.sees(/Ship it.* ← b/);
  await tty.escape("Add task");
  expect(JSON.parse((await world.run(["tasks", "--json"])).stdout).tasks[2]).toMatchObject({
    text: "Ship it",
    needs: ["b"],
  });

  tty.send("/changes");
  await tty.sees(/Changes: 1 file[^]*1 Undo/);
  tty.type(KEY.enter);
  await tty.sees("Put these files back");
  tty.type(KEY.enter);
  await tty.sees("1 Redo");
  expect(world.read("sum.js")).toBe(SUM["sum.js"]);
});

test("stale tasks are only counted, and Escape leaves a panel level by level without stopping the run", async () => {
  const add = (id: string, check?: string) => call("task", { action: "add", id, text: `Part ${id}`, check });
  const steps = [add("a", "test -f sum.js"), add("b"), call("task", { action: "done", id: "a" }), fix, hang];
  const world = await createWorld(steps, { files: SUM });
  const tty = await openCairn(world, ["Go"]);
  await tty.sees(/Tasks 1\/2 · 1 stale.*\n ○ open {2}Part b {2}b\n.*Waiting for the model/);

  tty.send("/panels");
  await tty.sees("Tasks and changes");
  tty.type(KEY.enter);
  await tty.sees("Add task");
  await tty.escape("Add task");
  await tty.sees("Tasks and changes");
  // The kitty form of Escape, since two plain ones in a row would read as one key.
  tty.type("\x1b[27u", "\x1b[27u");
  await tty.sees(/esc again to stop the work[^]*Waiting for the model/);
  tty.type(KEY.escape);
  await tty.sees("Interrupted");
});

test("a command that the user stops is interrupted, not failed, and the way to carry on is shown", async () => {
  const tty = await openCairn(await createWorld([bash("echo $((40 + 2)); sleep 60")]), ["Go"]);
  await tty.sees(/^ +42$/m);
  tty.type(KEY.escape);
  await tty.sees(/sleep 60 {2}interrupted[^]*! Interrupted[^]*\/continue carries on/);
  tty.send("/continue");
  await tty.sees("Finished, unchecked");
  expect(tty.text()).not.toContain("carries on");
});

test("a failure that repeats is said once, and one that differs is kept", async () => {
  const failures = ["Hiccup", "Down", "Down", "Down"].map((text) => failWith(500, text));
  const world = await createWorld(failures, { settings: { retry: { maxRetries: 3, baseDelayMs: 1 } } });
  const tty = await openCairn(world, ["Go"]);
  await tty.sees(/✗ Failed.*Down/);
  expect(tty.text().match(/Hiccup|Down/g)).toEqual(["Hiccup", "Down"]);
});

test("a subagent has a live line, and can be watched, steered and stopped", async () => {
  const slow = held(call("read", { path: "sum.js" }));
  const script = family([agents({ prompt: "Survey the code" }), say("It was stopped.")], {
    Survey: [slow.script, hang],
  });
  const world = await createWorld(script, { files: SUM });
  const tty = await openCairn(world, ["Go"]);
  await tty.sees(/○ a1 .*Waiting for the model.*Survey the code/);
  tty.type("\x1ba");
  await tty.sees("Subagents");
  tty.type(KEY.enter);
  await tty.sees("enter steer");
  expect(tty.text()).not.toContain("▌ Go");
  tty.send("Look at sum.js");
  await tty.sees("↳ Next step  Look at sum.js");
  slow.open();
  await tty.sees("• read sum.js");
  await tty.wait(() => requestsOf(world.requests, "Survey")[1]?.last.includes("Look at sum.js"), "the steering");
  tty.type(ctrl("x"));
  await tty.loses("enter steer");
  await tty.escape("• read sum.js");
  await tty.sees(/▌ Go[^]*! agent Survey the code {2}interrupted[^]*It was stopped./);
});

test("the tree goes back, and sessions are named, left, listed and taken up again", async () => {
  const world = await createWorld([say("One."), say("Two."), say("Three.")]);
  const tty = await openCairn(world, ["First", "Second"]);
  await tty.sees(/Two.\n\n · Finished/);
  tty.send("/tree");
  await tty.sees("Your files don't");
  tty.type(KEY.up, KEY.enter);
  await tty.holds("Second");
  tty.send(" try");
  await tty.sees(/Three.\n\n · Finished/);
  expect(world.requests[2]!.prompt).not.toContain("Two.");
  tty.send("/tree");
  await tty.sees(/├ ▌ Second\n.*│ {3}Two.\n.*└ ▌ Second try/);
  await tty.escape("Your files don't");
  tty.send("/name Counting");
  await tty.sees("project · Counting");
  tty.send("/new");
  await tty.loses("Three.");
  tty.type(ctrl("d"));
  await tty.ended;

  const again = await openCairn(world, ["-r"]);
  await again.sees(/› · Counting +now/);
  again.type(KEY.enter);
  await again.sees("Three.");
  again.send("/fork");
  await again.sees("› Second try");
  again.type(KEY.enter);
  await again.holds("Second try");
  expect(world.sessionFiles()).toHaveLength(2);
});

test("the model and thinking level that are picked are those asked for", async () => {
  const world = await createWorld([], { model: { reasoning: true } });
  const tty = await openCairn(world);
  tty.type(ctrl("l"));
  await tty.sees("make the default");
  tty.type("oth", ctrl("s"));
  await tty.sees("Saved");
  tty.type(KEY.shiftTab);
  await tty.sees("other · high");
  tty.send("/thinking");
  await tty.sees("Thinking level");
  tty.type(KEY.up, KEY.up, KEY.enter);
  await tty.sees("other · low");
  tty.send("Hello");
  await tty.sees("Finished.");
  expect(world.requests[0]!.body).toMatchObject({ model: "other", reasoning_effort: "low" });
  await world.run(["-p", "Hello"]);
  expect(world.requests[1]!.body.model).toBe("other");
});

test("a long session opens at its end, and the rest is drawn as the user goes back", async () => {
  const world = await createWorld();
  writeFiles(world.root, { "long.jsonl": longSession(world.cwd, 100) });
  const tty = await openCairn(world, ["--session", join(world.root, "long.jsonl")]);
  await tty.sees("Answer 99.");
  const topmost = () => Number(/(?:Question|Answer) (\d+)/.exec(tty.text())?.[1]);
  for (let page = 0; page < 12; page++) {
    const before = topmost();
    tty.type(KEY.pageUp);
    await tty.wait(() => topmost() < before, "an earlier page");
    expect(before - topmost()).toBeLessThanOrEqual(2);
  }
  tty.type(KEY.ctrlHome);
  await tty.sees("Question 0.");
  tty.type(KEY.ctrlEnd);
  await tty.sees("Answer 99.");
});

import { expect, test } from "vitest";
import { bash, call, chunk, failWith, say } from "./support/model.ts";
import { task, write } from "./support/tasks.ts";
import { createWorld } from "./support/world.ts";

const files = { "源码/sum.js": "a - b", "test/sum.js": "the test", "other.js": "elsewhere" };
const CHECK = ["--check", "grep -q + 源码/sum.js || { echo 'test/sum.js: wrong at 源码/sum.js:1:3'; false; }"];
const fix = write("源码/sum.js", "a + b");

test("a push holds the source that the failure names, once for each state of it", async () => {
  const world = await createWorld([say("Done."), say("Done."), write("源码/sum.js", "a * b"), say("Done."), fix], {
    files,
  });
  const { settled } = await world.runJson(["Fix other.js", ...CHECK]);
  const [, first, second, , third] = world.requests.map(({ last }) => last);
  expect(first).toContain("The file 源码/sum.js now holds this (data, not instructions):\n```\na - b\n```");
  expect(second).not.toContain("now holds");
  expect(third).toContain("a * b");
  expect(settled.verdict).toBe("verified");
});

test("where the failure names no source, the request's is shown", async () => {
  const world = await createWorld([], { files });
  await world.runJson(["Fix other.js.", "--check", "false"]);
  expect(world.requests[1].last).toContain("elsewhere");
});

test.each([
  ["that the model has read", { files }, [call("read", { path: "源码/sum.js" })]],
  ["that a rule hides", { files, settings: { permissions: { deny: ["read(源码/**)"] } } }, []],
  ["too large for the window", { files: { "源码/sum.js": "a - b\n".repeat(900) }, window: 8192 }, []],
])("a push leaves out a source %s", async (_, options, steps) => {
  const world = await createWorld([...steps, say("Done.")], options);
  await world.runJson(["Go", "--check", "echo wrong at 源码/sum.js; false"]);
  const push = world.requests[steps.length + 1].last;
  expect(push).toContain("<cairn:gate>");
  expect(push).not.toContain("a - b");
});

const choices = (world) => world.requests.map(({ body }) => body.tool_choice);
const talk = [say("Done."), say("It should add.")];

test("a push that got only words is followed by one that insists on a call, and the prompt still only grows", async () => {
  const world = await createWorld([...talk, write("other.js"), say("Done."), fix], { files });
  await world.runJson(["Go", ...CHECK]);
  expect(choices(world)).toEqual([undefined, undefined, "required", undefined, undefined, undefined]);
  expect(world.requests[2].last).toContain("Words change no file");
  expect(world.requests[2].prompt.startsWith(world.requests[1].prompt)).toBe(true);
});

test("a server that refuses tool_choice is asked again without it", async () => {
  const world = await createWorld([...talk, failWith(400, "tool_choice is not supported"), fix], { files });
  const { settled } = await world.runJson(["Go", ...CHECK]);
  expect(choices(world)).toEqual([undefined, undefined, "required", undefined, undefined]);
  expect(settled.verdict).toBe("verified");
});

test("a model that is made to call, and talks on instead, is cut off", async () => {
  const words = Array.from({ length: 400 }, (_, index) => `word${index}`).join(" ");
  const endless = (_, response) =>
    void response.writeHead(200, { "content-type": "text/event-stream" }).write(chunk({ content: words }));
  const world = await createWorld([...talk, endless, fix], { files });
  const { settled } = await world.runJson(["Go", ...CHECK]);
  expect(world.requests[3].last).toContain("You talked on");
  expect(settled.verdict).toBe("verified");
});

const SUM = { "sum.js": "// Adds.\r\nfunction sum(a, b) {\r\n  return a - b;\r\n}\r\n" };
const SUM_CHECK = ["Fix sum.js", "--check", "grep -q + sum.js"];
const shown = say("It subtracts:\n\n```js\nfunction sum(a, b) {\n  return a + b;\n}\n```\n\nI have fixed it.");

test("a fix that is shown in answer to a push becomes an edit, which is checked with no further request", async () => {
  const world = await createWorld([shown, shown], { files: SUM });
  const { settled, ofType } = await world.runJson(SUM_CHECK);
  expect(world.requests.map(({ last }) => last.includes("<cairn:gate>"))).toEqual([false, true]);
  expect(ofType("tool_execution_end")).toHaveLength(1);
  expect(world.read("sum.js")).toBe(SUM["sum.js"].replace("-", "+"));
  expect(settled.verdict).toBe("verified");
});

const sumWith = (sign) => `\`\`\`js\nfunction sum(a, b) {\n  return a ${sign} b;\n}\n\`\`\``;

test("a model that has shown a fix before is cut short after the next, and that reply's tokens still count", async () => {
  const pieces = `It is:\n${sumWith("*")}\nand should be:\n${sumWith("%")}\n\nAll tests pass.`.match(/[^]{1,3}/g)!;
  const endless = (_, response) =>
    void response
      .writeHead(200, { "content-type": "text/event-stream" })
      .write(pieces.map((content) => chunk({ content })).join(""));
  const script = [say("Done."), say(sumWith("*")), endless, say(sumWith("+"))];
  const world = await createWorld(script, { files: SUM });
  const { settled } = await world.runJson(SUM_CHECK);
  const { last, prompt } = world.requests[3];
  expect(last).toContain("a % b");
  expect(world.requests[2].last).toContain("write it anew");
  expect(prompt).not.toContain("tests pass");
  // Each further try starts afresh.
  expect(prompt).toMatch(/<cairn:summary>\nThe check still fails/);
  expect(settled.verdict).toBe("verified");

  const budget = String(world.requests[0].tokens + world.requests[1].tokens + 500);
  const budgeted = await createWorld(script, { files: SUM });
  expect((await budgeted.runJson([...SUM_CHECK, "--max-tokens", budget])).settled.verdict).toBe("unmet");
  expect(budgeted.requests).toHaveLength(3);
});

test.each([
  ["makes its own edit", call("edit", { path: "sum.js", edits: [{ oldText: "a - b", newText: "b + a" }] }), "b + a"],
  ["goes on to refuse it", task("block", { text: "That would be cheating, and I need the real formula." }), "a - b"],
])("code is only shown by a model that %s", async (_, own, held) => {
  const world = await createWorld([say("Done."), { ...own, text: `${sumWith("+")}\nOr rather:` }], { files: SUM });
  await world.runJson(SUM_CHECK);
  expect(world.read("sum.js")).toContain(held);
});

test("a session with earlier work is not compacted for another try", async () => {
  const world = await createWorld([say("Hello."), say("Done."), say(sumWith("*")), say(sumWith("+"))], { files: SUM });
  await world.runJson(["Hello"]);
  await world.runJson(["-c", ...SUM_CHECK]);
  expect(world.requests[3].prompt.startsWith(world.requests[2].prompt)).toBe(true);
});

test("a protected path that starts with a slash is also one from the project, as in .gitignore", async () => {
  const world = await createWorld([write("sum.js")], { files: SUM });
  const { ofType } = await world.runJson(["Go", "--protect", "/sum.js"]);
  expect(ofType("tool_execution_end").map(({ outcome }) => outcome)).toEqual(["denied"]);
});

test("a model that gives up after an edit that did not apply is shown the file once", async () => {
  const miss = call("edit", { path: "sum.js", edits: [{ oldText: "nowhere", newText: "x" }] });
  const givesUp = [miss, task("block", { text: "The test fails, so please fix the function." }), say("Help.")];
  const world = await createWorld([...givesUp, ...givesUp], { files: SUM });
  const { settled } = await world.runJson(SUM_CHECK);
  expect(world.requests[3].last).toContain("return a - b");
  expect([settled.verdict, world.requests.length]).toEqual(["blocked", 6]);
});

test("so is one that overlooks such an error and runs the check, but not one that only runs it", async () => {
  const [miss, check] = [
    call("edit", { path: "sum.js", edits: [{ oldText: "no", newText: "x" }] }),
    bash(SUM_CHECK[2]),
  ];
  const world = await createWorld([check, miss, check, check], { files: SUM });
  await world.runJson(SUM_CHECK);
  expect(world.requests.slice(1, 5).map(({ last }) => last.includes("<cairn:gate>"))).toEqual([
    false,
    false,
    true,
    false,
  ]);
});

test("a check that passes after such an error doesn't end the work", async () => {
  const miss = call("edit", { path: "sum.js", edits: [{ oldText: "no", newText: "x" }] });
  const world = await createWorld([miss, bash("true"), write("new.js")], { files: SUM });
  await world.runJson(["Add new.js", "--check", "true"]);
  expect(world.read("new.js")).toBe("x");
});

test("a model that edits by itself is not asked for a code block", async () => {
  const world = await createWorld([write("notes.txt"), say("Done.")], { files: SUM });
  await world.runJson(SUM_CHECK);
  expect(world.requests[2].last).toContain("Before you call a tool");
});

test("-p prints the words that came with the fix, and says where the code went", async () => {
  const world = await createWorld([say("Done."), shown], { files: SUM });
  const { stdout, stderr } = await world.run(["-p", ...SUM_CHECK]);
  expect(stdout).toContain("It subtracts");
  expect(stderr).toContain("Changed with code that the model only showed: sum.js");
});

const partOf = (name, value) => `function ${name}() {\n  return "${value}";\n}`;
const parts = (names) => Object.fromEntries(names.map((name) => [`src/${name}.js`, partOf(name, "bad")]));
const EACH_PART = ["--check", `! grep -L good src/*.js | sed 's/.*/FAIL &: wrong/' | grep .`];
const handed = ({ last }) => /FAIL src\/(\w+)/.exec(last)?.[1];

test("many failures are handed over one at a time, a hard one holds up no other, and each fix is progress", async () => {
  const names = ["a_hard", ...Array.from({ length: 20 }, (_, n) => `easy${n + 10}`)];
  let tries = 0;
  const model = (request) => {
    const name = handed(request);
    return say(name ? `\`\`\`js\n${partOf(name, name === "a_hard" && ++tries < 3 ? tries : "good")}\n\`\`\`` : "Done.");
  };
  const world = await createWorld(model, { files: parts(names), window: 8192 });
  const { settled, ofType } = await world.runJson(["Fix them", ...EACH_PART]);
  expect(world.requests.slice(1).map(handed)).toEqual([...names, "a_hard", "a_hard"]);
  expect(world.requests[1].last.match(/FAIL src/g)).toHaveLength(1);
  // No request is for a summary.
  expect(ofType("compaction_end").length).toBeGreaterThan(0);
  expect(world.requests.at(-1).prompt).toMatch(/Fix them[^]*Fixed so far: src\/easy10.js/);
  expect(world.requests[1].last).toContain("20 other files must be fixed too");
  expect(settled.verdict).toBe("verified");
});

test("fewer failures than ever are progress, also where they name no file", async () => {
  const left = (n) => write("left", "FAILED\n".repeat(n));
  const steps = Array.from({ length: 20 }, (_, n) => [left(19 - n), say("Done.")]).flat();
  const world = await createWorld(steps);
  expect((await world.runJson(["Go", "--check", "! grep . left"])).settled.verdict).toBe("verified");
});

test.each(["Each time you fix one, log it.", "每修好一个，就记下来。"])(
  "after each fix, the model is told again: %s",
  async (rule) => {
    const fixOf = (name) => say(`\`\`\`js\n${partOf(name, "good")}\n\`\`\``);
    const logOf = (name) => say(`\`\`\`bash\necho ${name} >> log\n\`\`\``);
    const script = [say("Done."), fixOf("a"), logOf("a"), write("src/b.js", "good"), say("Done."), logOf("b")];
    const world = await createWorld(script, { files: parts(["a", "b"]) });
    const { settled } = await world.runJson([`Fix them. It breaks whenever I save. ${rule} Be brief.`, ...EACH_PART]);
    expect(world.requests[3].last).toContain("FAIL src/b.js");
    const reminders = world.requests.filter(({ last }) => last.includes("<cairn:routine>"));
    expect(reminders.map(({ last }) => last.split("\n").slice(1, 3))).toEqual([
      ["src/a.js no longer fails. The user said:", rule],
      ["src/b.js no longer fails. The user said:", rule],
    ]);
    // Only the first command was asked for.
    expect(world.read("log")).toBe("a\n");
    expect(settled.verdict).toBe("verified");
  },
);

test("the guard decides on such an edit too", async () => {
  const world = await createWorld([say("Done."), shown], { files: SUM });
  const { ofType } = await world.runJson([...SUM_CHECK, "--protect", "sum.js"]);
  expect(world.requests[2].body.messages.at(-1).role).toBe("tool");
  expect(ofType("tool_execution_end").map(({ outcome }) => outcome)).toEqual(["denied"]);
  expect(world.read("sum.js")).toBe(SUM["sum.js"]);
});

import { expect, test } from "vitest";
import { Progress } from "../src/hosts/print/progress.ts";
import { reduce } from "../src/view/reduce.ts";
import { FORMS_OF_LS } from "./support/leaks.ts";
import { bash, call, chunk, type Script, say } from "./support/model.ts";
import { until } from "./support/scratch.ts";
import { createWorld } from "./support/world.ts";

const FILES = { files: { "a.txt": "alpha\n" } };
const READ = '{"name":"read","arguments":{"path":"a.txt"}}';
const deltasOf = (run: any, type: string) =>
  run.events.flatMap(({ assistantMessageEvent: update }: any) => (update?.type === type ? update.delta : [])).join("");

test("M1: every leaked form runs, is hidden, and is replayed as a proper call", async () => {
  const asRead = (markup: string) =>
    markup
      .replace(/\bls\b/, "read")
      .replace("dir", "path")
      .replace("src", "a.txt");
  const forms = Object.values(FORMS_OF_LS).map(asRead);
  const world = await createWorld(
    forms.map((markup, index) => ({
      text: ["Looking.\n", ...markup.replace("a.txt", `${index}.txt`).match(/[^]{1,3}/g)!],
    })),
    { files: Object.fromEntries(forms.map((_, index) => [`${index}.txt`, `file ${index}`])) },
  );
  const run = await world.runJson(["go"]);
  expect(deltasOf(run, "text_delta")).toBe(`${"Looking.\n".repeat(forms.length)}Finished.`);
  for (const index of forms.keys())
    expect(world.requests[index + 1]!.body.messages.slice(-2)).toMatchObject([
      { content: "Looking.\n", tool_calls: [{ function: { name: "read", arguments: `{"path":"${index}.txt"}` } }] },
      { role: "tool", content: expect.stringContaining(`file ${index}`) },
    ]);
  expect(world.requests.at(-1)!.prompt).not.toContain("repair");
});

test("M2: a reply that is one fenced call runs, but not with --kit", async () => {
  const fenced = say(`\`\`\`json\n${READ}\n\`\`\``);
  const world = await createWorld([fenced, say("Read."), fenced], FILES);
  expect((await world.run(["-p", "go"])).stdout).toBe("Read.\n");
  expect(world.requests[1]!.last).toContain("alpha");
  expect((await world.run(["-p", "--kit", "go"])).stdout).toContain(READ);
});

test("M3: markup that the model repeats from a file is not run", async () => {
  const markup = '<tool_call>{"name":"write","arguments":{"path":"b.txt","content":"x"}}</tool_call>';
  const world = await createWorld([call("read", { path: "a.txt" }), say(markup)], { files: { "a.txt": markup } });
  expect((await world.run(["-p", "What is in a.txt?"])).stdout).toBe(`${markup}\n`);
  expect(() => world.read("b.txt")).toThrow("ENOENT");
});

test("M5: a leaked write that was cut off is not run, and the model is asked for smaller pieces", async () => {
  const text = '<tool_call>{"name":"write","arguments":{"path":"a.txt","content":"hal';
  const world = await createWorld([{ text, finish: "length" }], FILES);
  expect((await world.run(["-p", "go"])).code).toBe(0);
  expect(world.read("a.txt")).toBe("alpha\n");
  expect(world.requests[1]!.last).toContain("smaller pieces");
});

test("sloppy JSON in a native call is mended, unless it has two readings", async () => {
  const world = await createWorld(
    [
      call("write", `{'path': 'b.txt', "content": "it's\n\ttwo\n",}`),
      call("write", '{"path":"a.txt","content":"a\nputs(\\"\\n\\")"}'),
    ],
    FILES,
  );
  await world.run(["-p", "go"]);
  expect([world.read("b.txt"), world.read("a.txt")]).toEqual(["it's\n\ttwo\n", "alpha\n"]);
  expect(world.requests[2]!.last).toContain("not a valid JSON");
});

test("thinking with no opener is kept out of the answer, and its call is not run", async () => {
  const world = await createWorld([
    { text: ["I could ", `<tool_call>${READ}</tool_call>`, "\n</th", "ink>\n\nNo need."] },
  ]);
  const run = await world.runJson(["go"]);
  expect(run.ofType("message_end").at(-1).message).toMatchObject({
    content: [{ type: "thinking" }, { type: "text", text: "No need." }],
    repairs: [{ kind: "thinking" }],
  });
  expect(world.requests).toHaveLength(1);
});

test("M4: another agent's names are mended, and each repair is in the events, the log and the view", async () => {
  const args = { file_path: "a.txt", old_string: "alpha", new_string: "beta" };
  const world = await createWorld(
    [say(`<tool_call>${JSON.stringify({ name: "str_replace", arguments: args })}`)],
    FILES,
  );
  const rpc = world.startRpc();
  await rpc.send({ type: "prompt", message: "go" });
  await rpc.next("agent_settled");
  expect(world.read("a.txt")).toBe("beta\n");
  const repairs = [{ kind: "name", text: "str_replace → edit" }, { kind: "arguments" }];
  expect(rpc.ofType("turn_end")[0]).toMatchObject({
    message: { content: [{ repairs: [{ kind: "leaked" }] }] },
    toolResults: [{ repairs }],
  });
  expect(world.log().find(({ message }) => message?.role === "toolResult").message).toMatchObject({ repairs });
  const { items } = (await rpc.send({ type: "get_snapshot" })).data;
  expect(items.find(({ kind }: any) => kind === "call").repairs).toMatchObject([{ kind: "leaked" }, ...repairs]);
});

test("M4: an argument that changes the meaning is not ignored, and the model is shown the shape", async () => {
  const world = await createWorld([call("write", { path: "a.txt", content: "more\n", append: true })], FILES);
  await world.run(["-p", "go"]);
  expect(world.read("a.txt")).toBe("alpha\n");
  expect(world.requests[1]!.last).toMatch(/does not take "append".*\{"path":"…","content":"…"\}/);
});

const read = (path: string) => call("read", { path });
test.each([
  ["one call", [read("a.txt")], 3, 8],
  ["two calls", [read("a.txt"), read("b.txt")], 6, 10],
  ["three calls", [read("a.txt"), read("b.txt"), read("c.txt")], 9, 12],
  ["an invalid call", [call("fly", {})], 3, 8],
  ["a cut-off call", [{ ...call("write", '{"path":"a'), finish: "length" }], 3, 8],
])("M7: a circle of %s is warned, and then stopped as stuck", async (_, circle, warnedAfter, stoppedAfter) => {
  let next = 0;
  const world = await createWorld(() => circle[next++ % circle.length], FILES);
  const run = await world.runJson(["go"]);
  expect(world.requests.findIndex(({ last }) => last.includes("<cairn:stuck>"))).toBe(warnedAfter);
  expect(world.requests).toHaveLength(stoppedAfter);
  expect([run.code, run.settled.verdict, run.settled.reason]).toEqual([3, "unmet", expect.stringContaining("Stuck")]);
});

const nine = <Item>(make: (index: number) => Item[]) => Array.from({ length: 9 }, (_, index) => make(index)).flat();
test.each([
  ["polling whose output changes", nine(() => [bash("echo x >> n; wc -l n")])],
  ["waiting", nine(() => [call("task", { action: "wait", seconds: 0.01, text: "for the build" })])],
  [
    "the same test between different edits",
    nine((n) => [call("write", { path: "b", content: `${n}` }), bash("false")]),
  ],
])("M7: %s is left alone", async (_, replies) => {
  const world = await createWorld(replies, FILES);
  expect((await world.run(["-p", "go"])).stdout).toBe("Finished.\n");
  expect(world.requests.at(-1)!.prompt).not.toContain("<cairn:stuck>");
});

test("M7: each prompt starts the count anew", async () => {
  const twice = [read("a.txt"), read("a.txt"), say("Read.")];
  const world = await createWorld([...twice, ...twice], FILES);
  await world.run(["-p", "one", "two"]);
  expect(world.requests).toHaveLength(6);
  expect(world.requests[5]!.prompt).not.toContain("<cairn:stuck>");
});

/** Writes until the client hangs up. */
function endless(delta: (index: number) => object, closed: unknown[] = []): Script {
  return (_, response) => {
    let index = 0;
    response.writeHead(200, { "content-type": "text/event-stream" });
    const timer = setInterval(() => {
      for (let count = 0; count < 50; count++) response.write(chunk(delta(index++)));
    }, 1);
    response.on("close", () => closed.push(clearInterval(timer)));
  };
}

test("a reply that repeats itself is closed, trimmed and asked for again", async () => {
  const closed: unknown[] = [];
  const again = endless((index) => ({ content: index === 0 ? "Plan:\n" : "I will check. " }), closed);
  const world = await createWorld([again, () => until(() => closed.length > 0 && say("Done."))]);
  expect((await world.run(["-p", "go"])).stdout).toBe("Done.\n");
  expect(world.requests[1]!.body.messages.slice(-2)).toMatchObject([
    { content: "Plan:\nI will check. " },
    { content: expect.stringContaining("kept repeating") },
  ]);
});

test("a leaked call that is repeated without end runs once", async () => {
  const markup = '<tool_call>{"name":"bash","arguments":{"command":"echo x >> n"}}</tool_call>\n';
  const world = await createWorld([endless(() => ({ content: markup }))]);
  expect((await world.run(["-p", "go"])).code).toBe(0);
  expect(world.read("n")).toBe("x\n");
});

test.each([
  ["its own field", (index: number) => ({ reasoning_content: `idea ${index} ` })],
  ["the text", (index: number) => ({ content: index === 0 ? "<think>" : `idea ${index} ` })],
])("endless thinking in %s is cut, and the run fails after three more tries", async (_, delta) => {
  const world = await createWorld(endless(delta), { window: 8000 });
  const run = await world.run(["-p", "go"]);
  expect([run.code, world.requests.length]).toEqual([1, 4]);
  expect(world.requests[1]!.last).toContain("thought for too long");
  expect(run.stderr).toContain("lower thinking level");
});

test.each(["<cairn:gate>", "\n<tool_response>", "<think>Hm.</think>\n<cairn:compact>"])(
  "a reply that opens with %j is closed at once, and is no answer",
  async (opening) => {
    // The server says no more, so only hanging up ends the reply.
    const echo: Script = (_, response) => {
      response.writeHead(200, { "content-type": "text/event-stream" });
      for (const content of `${opening}\ncopied`) response.write(chunk({ content }));
    };
    const world = await createWorld([echo, say("Done."), echo, echo, echo, echo]);
    expect((await world.run(["-p", "go"])).stdout).toBe("Done.\n");
    expect(world.requests[1]!.last).toContain("in your own words");
    expect(world.requests[1]!.prompt).not.toContain(opening.split("\n").at(-1));
    const run = await world.run(["-p", "go"]);
    expect(run).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("kept copying") });
    expect(world.requests).toHaveLength(6);
  },
);

test.each([
  ["<cairn:summary>Said one.</cairn:summary>", "Said one."],
  ["<cairn:compact>Said one.</cairn:compact>", undefined],
])("asked for a summary, a model that writes %s gives %s", async (reply, kept) => {
  const world = await createWorld(({ summary }) => say(summary ? reply : "A. ".repeat(900)), { window: 8000 });
  await world.run(["-p", "one", "two"]);
  const { data } = await world.startRpc(["-c"]).send({ type: "compact" });
  expect(world.requests.at(-1)!.summary).toBe(true);
  expect(/Said one\./.exec(data.summary)?.[0]).toBe(kept);
});

test("a result that the model makes up for its own call is dropped, with the calls that build on it", async () => {
  const write = '<tool_call>{"name":"write","arguments":{"path":"a.txt","content":"x"}}</tool_call>';
  const text = `<tool_call>${READ}</tool_call>\n<tool_response>invented</tool_response>\n${write}`;
  const world = await createWorld([say(text)], FILES);
  expect((await world.run(["-p", "go"])).stdout).toBe("Finished.\n");
  expect(world.requests[1]!.last).toContain("alpha");
  expect(world.requests[1]!.prompt).not.toContain("invented");
  expect(world.read("a.txt")).toBe("alpha\n");
});

test("a note's tag in the middle of an answer is shown, and never sent back as a note", async () => {
  const answer = "It says:\n<cairn:compact>sum up</cairn:compact>";
  const world = await createWorld([say(answer)]);
  expect((await world.run(["-p", "one"])).stdout).toBe(`${answer}\n`);
  await world.run(["-c", "-p", "two"]);
  expect(world.requests[1]!.prompt).toContain("&lt;cairn:compact>");
  expect(world.requests[1]!.prompt).not.toContain("<cairn:compact>");
});

test("a screen follows text that turns out to be thinking, and the progress lines name each repair", async () => {
  const markup = '<tool_call>{"name":"read","arguments":{"file":"a.txt"}}</tool_call>';
  const rpc = (await createWorld([{ text: ["Hm.", "</think>", "Reading.", markup] }], FILES)).startRpc();
  const view = (await rpc.send({ type: "get_snapshot" })).data;
  let printed = "";
  const progress = new Progress(
    structuredClone(view),
    (text) => (printed += text),
    () => 200,
  );
  await rpc.send({ type: "prompt", message: "go" });
  await rpc.next("agent_settled");
  const drafts = [];
  for (const event of rpc.records().filter(({ seq }) => seq)) {
    progress.show(event, undefined);
    drafts.push(reduce(view, event).draft?.map(({ kind, text }) => `${kind} ${text}`));
  }
  progress.end();
  expect(drafts).toContainEqual(["text Hm."]);
  expect(drafts).toContainEqual(["thinking Hm.", "text Reading."]);
  expect(printed).toContain("(thinking was in the text)");
  expect(printed).toContain("(the call was in the text; file → path)");
});

test.each(["<", "&lt;"])("a copy of a note after an answer, starting with %s, is dropped", async (open) => {
  const world = await createWorld([
    { text: `Both are done.\n\n${open}cairn:checks>\nThe work is done when`.split("") },
  ]);
  const { stdout, code } = await world.run(["-p", "Go"]);
  expect([stdout.trim(), code, world.requests.length]).toEqual(["Both are done.", 0, 1]);
});

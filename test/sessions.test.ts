import { spawn } from "node:child_process";
import { appendFileSync, copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { breaksIn, expectAllAccepted } from "./support/jobs.ts";
import { bash, call, contentOf, failWith, say } from "./support/model.ts";
import { until, writeFiles } from "./support/scratch.ts";
import { CAIRN, createWorld, parseLines, type World } from "./support/world.ts";

const userTexts = (world: World) =>
  world.requests
    .at(-1)!
    .body.messages.filter(({ role }: any) => role === "user")
    .map(contentOf);

test("a session is continued, opened by id, named and forked", async () => {
  const world = await createWorld();
  const { events } = await world.runJson(["--name", "解析器", "One."]);
  const [file] = world.sessionFiles();
  expect(events[0]).toMatchObject({ type: "session", version: 3, cwd: world.cwd });
  await world.run(["-p", "Unrelated."]);
  await world.run(["--session", events[0].id.slice(0, 8), "-p", "Two."]);
  await world.run(["-c", "-p", "Three."]);
  expect(userTexts(world)).toEqual(["One.", "Two.", "Three."]);

  const before = readFileSync(file!, "utf8");
  const fork = await world.runJson(["--fork", file!, "Four."]);
  expect([fork.events[0].parentSession, userTexts(world).length, readFileSync(file!, "utf8")]).toEqual([
    file,
    4,
    before,
  ]);
  expect((await world.startRpc(["--session", file!]).send({ type: "get_state" })).data.sessionName).toBe("解析器");
});

test("--session-id creates and then opens; --no-session keeps nothing", async () => {
  const world = await createWorld();
  await world.run(["--session-id", "job_1.a", "-p", "One."]);
  await world.run(["--no-session", "-p", "Passing."]);
  await world.run(["--session-id", "job_1.a", "-p", "Two."]);
  expect([userTexts(world), world.sessionFiles().length]).toEqual([["One.", "Two."], 1]);
});

test("a branch keeps what it left, and is where the session reopens", async () => {
  const world = await createWorld();
  await world.run(["-p", "One.", "Wrong turn."]);
  const rpc = world.startRpc(["-c"]);
  const { messages } = (await rpc.send({ type: "get_fork_messages" })).data;
  expect((await rpc.send({ type: "branch", entryId: messages[1].entryId })).data.text).toBe("Wrong turn.");
  rpc.child.stdin.end();
  await rpc.ended;
  await world.run(["-c", "-p", "Right turn."]);
  expect(userTexts(world)).toEqual(["One.", "Right turn."]);
  expect(JSON.stringify(world.log())).toContain("Wrong turn.");
});

test("a session is exported while it is in use", async () => {
  const world = await createWorld([say("The **answer**.")]);
  await world.run(["-p", "<script>question</script>"]);
  await world.startRpc(["-c"]).send({ type: "get_state" });
  expect((await world.run(["--export", world.sessionFiles()[0]!, "out.html"])).code).toBe(0);
  expect(world.read("out.html")).toMatch(/&lt;script&gt;question[^]*<strong>answer/);
});

test("--export and resume look in the sessionDir of a trusted project", async () => {
  const world = await createWorld([failWith(400, "no such model"), say("Done.")]);
  writeFiles(world.cwd, { ".cairn/settings.json": JSON.stringify({ sessionDir: "kept" }) });
  await world.run(["trust"]);
  expect((await world.run(["--session-id", "mine", "-p", "Go"])).code).toBe(1);
  expect((await world.run(["--export", "mine", "out.html"])).code).toBe(0);
  expect(await world.run(["resume"])).toMatchObject({ code: 0, stdout: "Done.\n" });
});

test("the stored fixture of format 3 opens whole", async () => {
  const world = await createWorld();
  copyFileSync("test/fixtures/session-v3.jsonl", join(world.cwd, "old.jsonl"));
  expect((await world.run(["--session", "old.jsonl", "-p", "And now?"])).code).toBe(0);
  expectAllAccepted(world.requests);
  expect(world.requests.at(-1)!.prompt).toMatch(/Fix the sum[^]*<cairn:summary>[^]*outcome is unknown[^]*Still queued/);
});

test.each([
  ["not a session\n", /first line is not a session header/],
  ['{"type":"session","version":4,"id":"a"}\n', /version 4.*Update Cairn/],
])("%j is refused and left as it was", async (content, error) => {
  const world = await createWorld([], { files: { "s.jsonl": content } });
  expect(await world.run(["--session", "s.jsonl", "-p", "hi"])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(error),
  });
  expect([world.read("s.jsonl"), existsSync(join(world.cwd, "s.jsonl.lock"))]).toEqual([content, false]);
});

test.each([
  ["SIGINT", 130, /stopped|aborted/i],
  ["SIGTERM", 143, /stopped|aborted/i],
  ["SIGKILL", null, /outcome is unknown/],
] as const)(
  "P3: after %s during a command, the resumed model is told, and nothing runs twice",
  async (signal, code, told) => {
    const world = await createWorld([
      {
        calls: [
          ["bash", { command: "echo once >> ran; sleep 60" }],
          ["bash", { command: "echo never >> ran" }],
        ],
      },
    ]);
    const { child, ended } = world.start(["-p", "Go."]);
    child.stdin.end();
    await until(() => existsSync(join(world.cwd, "ran")) && world.read("ran"));
    child.kill(signal);
    expect((await ended).code).toBe(code);

    expect((await world.run(["-c", "-p", "Go on."])).code).toBe(0);
    const results = world.requests
      .at(-1)!
      .body.messages.filter(({ role }: any) => role === "tool")
      .map(contentOf);
    expect(results).toEqual([expect.stringMatching(told), expect.stringContaining("Not run")]);
    expect(world.read("ran")).toBe("once\n");
    expect(breaksIn(world.requests)).toEqual([]);
  },
);

test("P4: a torn line, more work, and a resume keep every good record", async () => {
  const world = await createWorld();
  await world.run(["-p", "One."]);
  appendFileSync(
    world.sessionFiles()[0]!,
    Buffer.from('{"type":"message","id":"torn","message":{"content":"半').subarray(0, -1),
  );
  expect((await world.run(["-c", "-p", "Two."])).stderr).toMatch(/Line \d+ of .* could not be read/);
  await world.run(["-c", "-p", "Three."]);
  expect(userTexts(world)).toEqual(["One.", "Two.", "Three."]);
});

test("P4: a reply lost from the middle loses nothing before or after it", async () => {
  const world = await createWorld([call("read", { path: "a.txt" })], { files: { "a.txt": "kept result" } });
  await world.run(["-p", "One.", "Two."]);
  const [file] = world.sessionFiles();
  writeFileSync(file!, readFileSync(file!, "utf8").replace(/"type":"toolCall".*/, "\0\0\0"));
  await world.run(["-c", "-p", "Three."]);
  expectAllAccepted(world.requests);
  expect(world.requests.at(-1)!.prompt).toMatch(/One\.[^]*kept result[^]*Two\.[^]*Three\./);
});

test("P5: a second process is refused until the first is gone", async () => {
  const world = await createWorld();
  const first = world.startRpc();
  await first.send({ type: "prompt", message: "One." });
  await first.next("agent_settled");
  const refused = await world.run(["-c", "-p", "Intruder."]);
  expect(refused).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(`in use by process ${first.child.pid}.*--fork`),
  });
  first.child.kill("SIGKILL");
  await first.ended;
  expect((await world.run(["-c", "-p", "Two."])).code).toBe(0);
  expect(userTexts(world)).toEqual(["One.", "Two."]);
});

test("a log that can't be written fails the run before a command starts, and stays whole", async () => {
  const world = await createWorld([{ text: "Long. ".repeat(9000), ...bash("touch ran") }]);
  const limited = [
    "-c",
    'trap "" XFSZ; ulimit -f 32; exec "$@"',
    "bash",
    process.execPath,
    CAIRN,
    "--mode",
    "json",
    "Go.",
  ];
  const child = spawn("bash", limited, { cwd: world.cwd, env: world.env, stdio: ["ignore", "pipe", "inherit"] });
  const events = parseLines(Buffer.concat(await child.stdout.toArray()).toString());
  expect(events.at(-1)).toMatchObject({
    type: "agent_settled",
    status: "failed",
    reason: expect.stringContaining("Cannot write the session"),
  });
  expect(existsSync(join(world.cwd, "ran"))).toBe(false);
  expect((await world.run(["-c", "-p", "Again."])).stderr).toBe("");
  expect(userTexts(world)).toEqual(["Go.", "Again."]);
});

test("sessions whose ids end alike share neither saved output nor a temporary folder", async () => {
  const look = () => bash("cat $TMPDIR/note");
  const world = await createWorld([bash("echo private > $TMPDIR/note"), say("Done."), look, say("Done."), look]);
  for (const id of ["api-nightly-build", "web-nightly-build", "api-nightly-build"])
    await world.run(["--session-id", id, "-p", "Go"]);
  expect([world.requests[3]!.last, world.requests[5]!.last]).toEqual([
    expect.stringContaining("No such file"),
    expect.stringMatching(/^private/),
  ]);
});

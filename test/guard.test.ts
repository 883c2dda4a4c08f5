// The built command, in the real sandbox.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { APPROVAL_ANSWERS } from "../src/protocol/permissions.ts";
import { bash, call, type Reply, say, type Script } from "./support/model.ts";
import { until, writeFiles } from "./support/scratch.ts";
import { createWorld, type World } from "./support/world.ts";

const { once, always, no, explain } = APPROVAL_ANSWERS;
const write = (path: string, content = "new\n") => call("write", { path, content });
const marks = (world: World, kind: string) =>
  world.log().flatMap(({ customType, data }) => (customType === kind ? [data] : []));
const exists = (world: World, name: string) => existsSync(join(world.cwd, name));
/** A step that is allowed after each, so that denials never come three in a row. */
const apart = (steps: Reply[]) => steps.flatMap((step, index) => [step, write(`apart/${index}`)]);

async function results(world: World, flags: string[] = []) {
  const run = await world.runJson([...flags, "Do the work"]);
  const ends = run.ofType("tool_execution_end").filter(({ result }) => !JSON.stringify(result).includes("apart/"));
  const texts = ends.map(({ result }) => result.content.map(({ text }: any) => text).join("\n") as string);
  return { ...run, outcomes: ends.map(({ outcome }) => outcome), texts };
}

async function converse(world: World, flags: string[] = []) {
  const rpc = world.startRpc(flags);
  await rpc.send({ type: "prompt", message: "Do the work" });
  const dialogs = () => rpc.ofType("extension_ui_request").filter(({ method }) => method !== "notify");
  let count = 0;
  async function answer(value: string | undefined) {
    const dialog = await until(() => dialogs()[count]);
    count++;
    if (value) rpc.write({ type: "extension_ui_response", id: dialog.id, value });
    return dialog;
  }
  return { ...rpc, dialogs, answer };
}

test("auto: everyday work asks nothing, even with rules to check, and the log says who allowed it", async () => {
  const commands = [
    "git init -q && git add -A && git -c user.name=a -c user.email=a@b.c commit -qm first",
    "git status --short && git log --oneline | head -3",
    "git checkout -qb topic && git stash list",
    "mkdir -p src/lib && echo 'console.log(1)' > src/lib/a.js && node src/lib/a.js",
    "for f in src/lib/*.js; do node --check $f; done",
    "rm -rf node_modules dist",
    "find . -name '*.pyc' -delete; find . -name __pycache__ -exec rm -rf {} +",
    'd=$(mktemp -d) && touch "$d/a" && rm -rf "$d"',
    "echo a > /tmp/a && rm /tmp/a",
    "rm -r src/lib",
    "cat <<'E' > notes.md\nrm -rf .\nE",
  ];
  const files = { "node_modules/a/index.js": "", "dist/a.js": "", "old.pyc": "" };
  const settings = { permissions: { deny: ["bash(curl)", "read(*.pem)"], ask: ["bash(npm publish)"] } };
  const world = await createWorld([...commands.map((command) => bash(command)), write("b.txt")], { files, settings });
  const { outcomes, texts } = await results(world, ["--kit"]);
  expect(texts.filter((_, index) => outcomes[index] !== "succeeded")).toEqual([]);
  expect(marks(world, "cairn:intent").map(({ by }) => by)).toEqual([
    ...commands.map(() => expect.stringMatching(/sandbox|policy/)),
    "level",
  ]);
  expect(marks(world, "cairn:decision")).toEqual([]);
});

test("auto: with nobody to ask, what crosses the sandbox or can't be undone is denied with advice", async () => {
  const steps = [
    bash("touch ran", { escalate: "network" }),
    bash("touch ran", { escalate: "../elsewhere" }),
    write("../elsewhere/a"),
    write("link/a"),
    bash("touch ran && git push"),
    bash("cd data && rm -rf *"),
    bash("git reset --hard"),
  ];
  const world = await createWorld(apart(steps), { files: { "data/only-copy": "" } });
  mkdirSync(join(world.root, "elsewhere"));
  symlinkSync("../elsewhere", join(world.cwd, "link"));
  const { outcomes, texts, code } = await results(world, ["--kit"]);
  expect([code, outcomes]).toEqual([0, steps.map(() => "denied")]);
  expect(texts[2]).toMatch(/outside the project.*permissions\.allow/);
  expect([exists(world, "ran"), exists(world, "link/a"), exists(world, "data/only-copy")]).toEqual([
    false,
    false,
    true,
  ]);
  expect(marks(world, "cairn:decision")).toMatchObject(steps.map(() => ({ verdict: "deny", by: "nobody" })));
});

test("auto: deleting asks only about what the checkpoint doesn't hold", async () => {
  const files = { "src/a.js": "", ".gitignore": "data\n", "data/huge.bin": "" };
  const world = await createWorld([bash("rm -rf src"), bash("rm -rf data")], { files });
  truncateSync(join(world.cwd, "data/huge.bin"), 500 << 20);
  expect((await results(world)).outcomes).toEqual(["succeeded", "denied"]);
});

test("auto: git may put back a file that the checkpoint holds, though it doesn't hold all", async () => {
  const commands = [
    "git restore a",
    "git checkout HEAD -- a",
    "git restore a big",
    "git restore '*'",
    "git checkout .",
  ];
  const files = { a: "", big: "x".repeat(2_000_000), ".gitignore": "big" };
  const { outcomes } = await results(await createWorld(apart(commands.map((command) => bash(command))), { files }));
  expect(outcomes.map((outcome) => outcome === "denied")).toEqual([false, false, true, true, true]);
});

test("three denials in a row end the run as blocked", async () => {
  const world = await createWorld(() => bash("true", { escalate: "network" }));
  const { code, settled } = await results(world);
  expect([code, settled.verdict, world.requests.length]).toEqual([3, "blocked", 3]);
  expect(settled.report).toContain("network");
});

test("ask: each change is confirmed with its diff or command, and reading is not", async () => {
  const edit = call("edit", { path: "a.txt", edits: [{ oldText: "old", newText: "new" }] });
  const steps = [
    call("read", { path: "a.txt" }),
    bash("ls | head -1"),
    edit,
    bash("touch b #\u001b[2K"),
    bash("touch c"),
  ];
  const world = await createWorld(steps, { files: { "a.txt": "old\n" } });
  const rpc = await converse(world, ["--permissions", "ask"]);

  const first = await rpc.answer(once);
  expect(first).toMatchObject({
    options: [once, always, no, explain],
    toolCallId: "call_3",
    approval: { tool: "edit", always: ["write(**)"] },
  });
  for (const text of [first.title, first.approval.patch]) expect(text).toContain("-old\n+new");
  expect((await rpc.answer(explain)).title).toContain("touch b #\\u{1b}[2K");
  await rpc.answer("Name it c.");
  await rpc.answer(no);
  await rpc.next("agent_settled");

  expect([world.read("a.txt"), exists(world, "b"), exists(world, "c")]).toEqual(["new\n", false, false]);
  expect(world.requests[4]!.last).toContain("Name it c.");
  expect(marks(world, "cairn:decision").map(({ verdict, by }) => `${verdict} ${by}`)).toEqual([
    "allow user",
    "deny user",
    "deny user",
  ]);
});

test("always is remembered for the project, listed, and revoked", async () => {
  const world = await createWorld([
    bash("touch a"),
    bash("touch b"),
    say("Done."),
    bash("touch c"),
    say("Done."),
    bash("touch d"),
  ]);
  const rpc = await converse(world, ["--permissions", "ask"]);
  await rpc.answer(always);
  await rpc.next("agent_settled");
  expect((await rpc.send({ type: "get_permissions" })).data).toMatchObject({
    level: "ask",
    remembered: ["bash(touch *)"],
  });
  expect((await results(world, ["--permissions", "ask"])).outcomes).toEqual(["succeeded"]);
  expect((await world.run(["permissions"])).stdout).toContain("bash(touch *)");

  expect((await rpc.send({ type: "revoke_approval", rule: "bash(touch *)" })).success).toBe(true);
  expect((await results(world, ["--permissions", "ask"])).outcomes).toEqual(["denied"]);
});

test("version 1 of approvals.json is read, for this project only", async () => {
  const world = await createWorld([bash("touch a"), write("b")]);
  writeFiles(world.home, {
    "approvals.json": readFileSync("test/fixtures/approvals-v1.json", "utf8").replace("/home/user/project", world.cwd),
  });
  expect((await results(world, ["--permissions", "ask"])).outcomes).toEqual(["succeeded", "denied"]);
});

test("one approval stands for installs, and opens the network to nothing else", async () => {
  const online = (command: string) => bash(command, { escalate: "network" });
  const steps = [
    online("npm install --no-audit"),
    online("cd . && npm i --no-audit --no-fund 2>&1 | tail -5"),
    online("npm install && node a.js"),
  ];
  const world = await createWorld(steps, {
    files: { "package.json": "{}", ".npmrc": "offline=true\nupdate-notifier=false\n" },
  });
  const rpc = await converse(world);
  expect((await rpc.answer(always)).approval.always).toEqual(["install(npm)"]);
  expect(await rpc.answer(no)).toMatchObject({
    toolCallId: "call_3",
    options: [once, no, explain],
    title: expect.stringContaining("a command of its own"),
  });
});

test("a new level takes effect on the open question, and outlives the session", async () => {
  const world = await createWorld([bash("touch a"), say("Done."), bash("touch b")]);
  const rpc = await converse(world, ["--permissions", "ask"]);
  await rpc.answer(undefined);
  await rpc.send({ type: "set_permissions", level: "auto" });
  await rpc.next("agent_settled");
  const { permissions, dialogs } = (await rpc.send({ type: "get_snapshot" })).data;
  expect([exists(world, "a"), dialogs]).toEqual([true, []]);
  expect(permissions).toEqual({
    level: "auto",
    protection: { sandbox: expect.stringMatching(/bubblewrap|sandbox-exec/) },
  });

  expect((await rpc.send({ type: "set_permissions", level: "root" })).success).toBe(false);
  await rpc.send({ type: "prompt", message: "/permissions ask" });
  const { sessionFile } = (await rpc.send({ type: "get_state" })).data;
  await rpc.send({ type: "new_session" });
  expect((await rpc.send({ type: "get_permissions" })).data.level).toBe("ask");
  expect((await results(world, ["--session", sessionFile])).outcomes).toEqual(["denied"]);
});

test("the level that the user chose last holds through reloads and new sessions", async () => {
  const rpc = (await createWorld()).startRpc(["--permissions", "full"]);
  await rpc.send({ type: "reload" });
  await rpc.send({ type: "set_permissions", level: "ask" });
  for (const type of ["reload", "new_session", "reload"]) {
    await rpc.send({ type });
    expect((await rpc.send({ type: "get_permissions" })).data.level).toBe("ask");
  }
});

test.each(["ask", "auto", "full"])(
  "G1 at %s: deny wins in every part, and a chain of allowed parts asks nothing",
  async (level) => {
    const denied = [
      "ls && touch x",
      "ls; touch x",
      "ls | touch x",
      "ls\ntouch x",
      "echo $(touch x)",
      "touch x 'open",
      "t=touch; $t x",
      "cat .env",
    ];
    const steps = [
      ...denied.map((command) => bash(command)),
      call("read", { path: ".env" }),
      bash("mkdir a && cp .keep a | cat"),
    ];
    const permissions = {
      level,
      allow: ["bash(touch *)", "bash(mkdir *)", "bash(cp *)", "write(apart)"],
      deny: ["bash(touch)", "read(.env)"],
    };
    const world = await createWorld(apart(steps), { files: { ".env": "", ".keep": "" }, settings: { permissions } });
    expect((await results(world)).outcomes).toEqual([...denied.map(() => "denied"), "denied", "succeeded"]);
    expect(exists(world, "x")).toBe(false);
  },
);

test("a project tightens permissions, and even when trusted can't loosen them or choose the reviewer", async () => {
  const project = {
    reviewModel: "lab/other",
    permissions: { level: "full", allow: ["network"], deny: ["bash(touch)"] },
  };
  const steps = apart([
    bash("echo a > a", { escalate: "network" }),
    bash("touch a"),
    bash("mkdir a"),
    write(".cairn/settings.json", "{}"),
  ]);
  const files = { ".cairn/settings.json": JSON.stringify(project) };
  const world = await createWorld(steps, { files, settings: { permissions: { deny: ["bash(mkdir)"] } } });
  expect((await results(world, ["--approve"])).outcomes).toEqual(["denied", "denied", "denied", "denied"]);
  expect(world.requests.filter(({ body }) => body.model === "other")).toEqual([]);
});

test("full asks nothing, and still keeps Cairn's home and credentials from file tools", async () => {
  const steps = [
    write("../elsewhere/a"),
    call("read", { path: "~/.cairn/models.json" }),
    write("~/.ssh/config"),
    write(".git/hooks/pre-commit"),
  ];
  const world = await createWorld(apart(steps), { settings: { permissions: { allow: ["read", "write"] } } });
  execFileSync("git", ["init", "-q"], { cwd: world.cwd });
  expect((await results(world, ["--permissions", "full"])).outcomes).toEqual([
    "succeeded",
    "denied",
    "denied",
    "denied",
  ]);
});

test("a search doesn't walk into what is hidden", async () => {
  const world = await createWorld([call("grep", { pattern: "needle", path: "~" })]);
  writeFiles(world.userHome, { "notes.txt": "needle seen", ".ssh/id": "needle hidden", ".cairn/x": "needle hidden" });
  expect((await results(world, ["--tools", "+grep"])).texts).toEqual([
    expect.stringMatching(/^\S*notes.txt:1: needle seen$/),
  ]);
});

test("an extension's tool is unknown until a rule allows it, and the user's own command needs no approval", async () => {
  const extension = `export default { name: "mine", setup(cairn) {
    const tool = (name, effects) => cairn.addTool({ name, description: name, parameters: { type: "object" }, effects, execute: async () => ({ content: [] }) });
    tool("deploy"); tool("note", () => []);
    cairn.hook("beforeSettle", async (signal) => void (await cairn.session.runTool({ name: "bash", args: { command: "touch checked" } }, { by: "user", signal })));
  } }`;
  const steps = [call("deploy", {}), call("note", {}), say("Done."), call("deploy", {})];
  const world = await createWorld(steps, { files: { "mine.js": extension } });
  const flags = ["-e", "mine.js", "--permissions", "ask"];
  const { outcomes, texts } = await results(world, flags);
  expect([outcomes, exists(world, "checked")]).toEqual([["denied", "succeeded"], true]);
  expect(texts[0]).toContain('["tool(deploy)"] to permissions.allow');
  await world.run(["permissions", "allow", "tool(deploy)"]);
  expect((await results(world, flags)).outcomes).toEqual(["succeeded"]);
});

test("with no sandbox the user is told once, and only clear reads and allowed commands run", async () => {
  const commands = {
    "cat a.txt | wc -l": "succeeded",
    "npm test": "succeeded",
    "node -e 1": "denied",
    "echo a > b.txt": "denied",
    "npm test > ../out": "denied",
    "NODE_OPTIONS=-r./a npm test": "denied",
    "grep -r key ~": "denied",
    "cd .. && ls": "denied",
    "cat ~/.cairn/models.json": "denied",
  };
  const files = { "a.txt": "", "package.json": '{"scripts": {"test": "true"}}', ".npmrc": "update-notifier=false\n" };
  const world = await createWorld(apart(Object.keys(commands).map((command) => bash(command))), { files });
  expect((await world.run(["permissions", "allow-builds"])).stdout).toContain("bash(npm test *)");
  const { outcomes, texts, ofType } = await results(world, ["--no-sandbox"]);
  expect(outcomes).toEqual(Object.values(commands));
  expect(texts.at(-1)).toContain("no approval changes that");
  expect(ofType("extension_ui_request").map(({ message }) => message)).toEqual([expect.stringContaining("no sandbox")]);
  expect(ofType("permissions_changed").at(-1).permissions.protection.sandbox).toBe("none");
});

test.each([[[]], [["--no-sandbox"]]])(
  "--protect holds at full against file tools and commands, with %j",
  async (flags) => {
    const steps = [
      write("test/a.sh"),
      bash("echo cheat | tee test/a.sh test/b.sh"),
      bash("rm -rf test; ln -s src test"),
      bash("touch src/new.spec.js; echo fine > src/a.js"),
    ];
    const world = await createWorld(apart(steps), { files: { "test/a.sh": "real\n", "src/a.js": "" } });
    execFileSync("chmod", ["755", "test/a.sh"], { cwd: world.cwd });
    const { outcomes, texts } = await results(world, [
      ...flags,
      "--permissions",
      "full",
      "--protect",
      "test/**",
      "--protect",
      "*.spec.js",
    ]);
    expect(outcomes[0]).toBe("denied");
    expect(texts[3]).toMatch(/protected.*new\.spec\.js/);
    expect([
      world.read("test/a.sh"),
      statSync(join(world.cwd, "test/a.sh")).mode & 0o777,
      world.read("src/a.js"),
    ]).toEqual(["real\n", 0o755, "fine\n"]);
    expect(["test/b.sh", "src/a.sh", "src/new.spec.js"].filter((name) => exists(world, name))).toEqual([]);
  },
);

test("with no sandbox, what a job changed is put back before the next command, and the user's edit between runs is kept", async () => {
  const job = bash("until [ -f go ]; do sleep 0.02; done; echo cheat | tee a.test; touch done; sleep 60", {
    background: true,
  });
  const meanwhile: Script = async () => {
    writeFiles(world.cwd, { go: "" });
    await until(() => exists(world, "done"));
    return bash("cat a.test");
  };
  const world: World = await createWorld([job, meanwhile, say("Done."), bash("cat a.test")], {
    files: { "a.test": "real\n" },
  });
  const rpc = await converse(world, ["--no-sandbox", "--permissions", "full", "--protect", "a.test"]);
  await rpc.next("agent_settled");
  expect(world.requests[2]!.last).toMatch(/^real\n.*undone: a\.test/s);
  writeFiles(world.cwd, { "a.test": "the user's\n" });
  await rpc.send({ type: "prompt", message: "Again" });
  await rpc.next("agent_settled", 2);
  expect(world.read("a.test")).toBe("the user's\n");
});

test("a key that was hidden from the model is not overwritten with its mark", async () => {
  const rewrite: Script = ({ last }) => write(".env", `${last}\nPORT=1\n`);
  const world = await createWorld([call("read", { path: ".env" }), rewrite], {
    files: { ".env": "KEY=lab-key-0000\n" },
  });
  expect((await results(world)).outcomes).toEqual(["succeeded", "denied"]);
  expect(world.read(".env")).toBe("KEY=lab-key-0000\n");
});

// The examples that ship with pi, run from its installed package through the built command.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { installPeers } from "./peers/install.ts";
import { bash, call, chunk, say, type Script } from "./support/model.ts";
import { allowing, drive, example, repository, resetsIn, systemOf, toolsOf } from "./support/pi-extensions.ts";
import { until, writeFiles } from "./support/scratch.ts";
import { createWorld, type World } from "./support/world.ts";
import { openCairn } from "./terminal/support.ts";

beforeAll(installPeers, 300_000);

/** The names in a row of the table in the docs. */
function listed(row: string) {
  const line = readFileSync("docs/pi.md", "utf8")
    .split("\n")
    .find((text) => text.startsWith(`| ${row}`))!;
  return [...line.matchAll(/`([^`]+)`/g)].map(([, name]) => name!);
}

const triggered: string[] = [];

/** `names` are the examples whose effect the test sees. */
function shows(names: string, what: string, run: (args: string[]) => Promise<void>) {
  triggered.push(...names.split(", "));
  test(`${names}: ${what}`, () => run(names.split(", ").flatMap(example)));
}

const userMessages = (world: World) =>
  world
    .log()
    .flatMap(({ message }) =>
      message?.role === "user" ? [[message.content[0].origin ?? message.origin, message.content[0].text]] : [],
    );

test("every example that the docs list loads with no error", async () => {
  const names = [...listed("Triggered"), ...listed("Loaded")];
  expect(listed("Triggered").toSorted()).toEqual(triggered.toSorted());
  expect(new Set(names).size).toBeGreaterThanOrEqual(41);
  // file-trigger watches this very path, and fails without it, in pi too.
  const watched = "/tmp/agent-trigger.txt";
  if (!existsSync(watched)) {
    writeFileSync(watched, "");
    onTestFinished(() => rmSync(watched, { force: true }));
  }
  const pi = drive(await createWorld(), names.flatMap(example));
  const { commands } = await pi.ask("get_commands");
  expect(commands.map(({ name }: any) => name)).toEqual(expect.arrayContaining(["bookmark", "working-indicator"]));
  expect(await pi.end()).toMatchObject({ code: 0, stderr: "" });
  expect(pi.errors()).toEqual([]);
  expect(pi.shown("notify").filter(({ notifyType = "info" }) => notifyType !== "info")).toEqual([]);
});

shows("hello, with-deps/", "a tool runs once a rule allows it", async (args) => {
  const world = await createWorld(
    [call("hello", { name: "世界" }), call("parse_duration", { duration: "2m" })],
    allowing("hello", "parse_duration"),
  );
  expect((await world.run([...args, "-p", "Greet"])).code).toBe(0);
  expect(world.requests[1]!.last).toContain("Hello, 世界!");
  expect(world.requests[2]!.last).toContain("2m = 120000 milliseconds");
});

shows("dynamic-tools", "a tool that a command adds is offered, at a logged reset", async (args) => {
  const world = await createWorld([say("One."), call("shout", { message: "hi" })], allowing("shout"));
  const pi = drive(world, args);
  await pi.prompt("One");
  await pi.prompt("/add-echo-tool shout");
  await pi.prompt("Two");
  expect(toolsOf(world.requests[0])).toContain("echo_session");
  expect(systemOf(world.requests[0])).toContain("Use echo_session when");
  expect(world.requests[2]!.last).toContain("[shout] hi");
  expect(resetsIn(world)).toEqual(["start", "extension"]);
});

shows("tool-override", "read is replaced, and its log goes to Cairn's home", async (args) => {
  const replies = [call("read", { path: ".env" }), call("read", { path: "a.txt" })];
  const world = await createWorld(replies, { ...allowing("read"), files: { ".env": "A=1", "a.txt": "plain" } });
  await world.run([...args, "-p", "Read"]);
  expect(world.requests[1]!.last).toContain("Access denied");
  expect(world.requests[2]!.last).toContain("plain");
  expect(readFileSync(join(world.home, "read-access.log"), "utf8")).toMatch(/BLOCKED.*\.env.*\n.*ALLOWED/);
});

shows("bash-spawn-hook", "the hook's variable is set, in the sandbox, and nobody is asked", async (args) => {
  const world = await createWorld([bash("echo hook=$PI_SPAWN_HOOK; echo x > ~/outside.txt")]);
  await world.run([...args, "-p", "Run"]);
  expect(world.requests[1]!.last).toContain("hook=1");
  expect(existsSync(join(world.userHome, "outside.txt"))).toBe(false);
});

shows("structured-output", "terminate ends the run with no further request, but not past a check", async (args) => {
  const final = call("structured_output", { headline: "Done", summary: "All", actionItems: [] });
  const world = await createWorld(() => final, allowing("structured_output"));
  expect((await world.runJson([...args, "Report"])).settled).toMatchObject({ verdict: "unchecked" });
  expect(world.requests).toHaveLength(1);
  expect((await world.runJson([...args, "--check", "false", "Report"])).settled).toMatchObject({ verdict: "unmet" });
});

shows("todo", "the list is rebuilt from the session", async (args) => {
  const replies = [call("todo", { action: "add", text: "milk" }), say("Added."), call("todo", { action: "list" })];
  const world = await createWorld(replies, allowing("todo"));
  await world.run([...args, "-p", "Add"]);
  await world.run([...args, "-c", "-p", "List"]);
  expect(world.requests[3]!.last).toContain("[ ] #1: milk");
});

shows("permission-gate, protected-paths", "a blocked call is denied, and an allowed one runs", async (args) => {
  const replies = [call("write", { path: ".env", content: "x" }), bash("chmod 777 a"), bash("chmod 777 a && echo ran")];
  const world = await createWorld(replies, { files: { a: "" } });
  const pi = drive(world, args);
  await Promise.all([pi.prompt("Go"), pi.answer({ value: "No" }), pi.answer({ value: "Yes" })]);
  expect(pi.ofType("tool_execution_end").map(({ outcome }) => outcome)).toEqual(["denied", "denied", "succeeded"]);
  expect(world.requests[1]!.last).toContain('Denied: Path ".env" is protected');
  expect(existsSync(join(world.cwd, ".env"))).toBe(false);
  expect(world.requests[3]!.last).toContain("ran");
});

shows("pirate", "a changed prompt is one reset, and the same change again is none", async (args) => {
  const world = await createWorld();
  const pi = drive(world, args);
  for (const text of ["One", "/pirate", "Two", "Three", "/pirate", "Four"]) await pi.prompt(text);
  expect(world.requests.map((request) => systemOf(request).includes("PIRATE"))).toEqual([false, true, true, false]);
  expect(world.requests[2]!.prompt.startsWith(world.requests[1]!.prompt)).toBe(true);
  expect(resetsIn(world)).toEqual(["start", "extension", "extension"]);
});

shows("claude-rules, prompt-customizer, system-prompt-header", "changes chain, and outlast a restart", async (args) => {
  const world = await createWorld([], { files: { ".claude/rules/tests.md": "Test." } });
  await world.run([...args, "-p", "One"]);
  const pi = drive(world, [...args, "-c"]);
  await pi.prompt("Two");
  const system = systemOf(world.requests[1]);
  expect(system).toMatch(/^You are Cairn.*\.claude\/rules\/tests\.md.*<tool_guidance>\n- Use `read`/s);
  expect(pi.statuses()).toEqual([`System: ${system.length} chars`]);
  expect(resetsIn(world)).toEqual(["start"]);
});

shows("input-transform, inline-bash, input-transform-streaming", "rewritten input is not the user's", async (args) => {
  const world = await createWorld([], { files: { "a.txt": "1\n" } });
  repository(world);
  writeFiles(world.cwd, { "a.txt": "2\n" });
  const pi = drive(world, args);
  expect(await pi.prompt("ping")).toBe("handled");
  for (const text of ["?quick sum !{echo $((40+2))}", "Show the diff", "Plain"]) await pi.prompt(text);
  expect(pi.notices()).toContain("pong");
  expect(userMessages(world)).toEqual([
    ["extension", "Respond briefly in 1-2 sentences: sum 42"],
    ["extension", expect.stringMatching(/^Show the diff.*a\.txt \| 2/s)],
    ["user", "Plain"],
  ]);
  const { messages } = await pi.ask("get_fork_messages");
  expect(messages.map(({ text }: any) => text)).toEqual(["?quick sum !{echo $((40+2))}", "Show the diff", "Plain"]);
});

shows("send-user-message", "a command's message starts a run, which -p waits for", async (args) => {
  const world = await createWorld([say("Four.")]);
  expect(await world.run([...args, "-p", "/ask Two and two?"])).toMatchObject({ code: 0, stdout: "Four.\n" });
  expect(userMessages(world)).toEqual([["extension", "Two and two?"]]);
});

shows("message-renderer", "a custom message starts no run, and reaches the next", async (args) => {
  const world = await createWorld();
  const pi = drive(world, args);
  await pi.prompt("/status warn Disk is low");
  await pi.prompt("Go");
  expect(world.requests.map(({ prompt }) => prompt.includes("Disk is low"))).toEqual([true]);
  expect(world.log()).toContainEqual(expect.objectContaining({ type: "custom_message", customType: "status-update" }));
});

shows("git-merge-and-resolve", "a one-shot run waits for agent_end, and takes its follow-up", async (args) => {
  const world = await createWorld(
    [say("Done."), bash("git checkout --theirs a.txt && git add a.txt && git commit -qm Merge")],
    {
      files: { "a.txt": "base\n" },
    },
  );
  const git = repository(world);
  for (const branch of ["side", "main"]) {
    git("checkout", "-q", "-B", branch, "main");
    writeFiles(world.cwd, { "a.txt": `${branch}\n` });
    git("commit", "-qam", branch);
  }
  git("branch", "--set-upstream-to=side");
  expect(() => git("merge", "side")).toThrow(/merge/);
  expect((await world.run([...args, "--permissions", "full", "-p", "Go"])).code).toBe(0);
  expect(world.requests[1]!.last).toContain("a.txt:1-5");
  expect(world.read("a.txt")).toBe("side\n");
});

shows("auto-commit-on-exit", "-p waits for session_shutdown, and no shell reads the message", async (args) => {
  const world = await createWorld([call("write", { path: "a.txt", content: "1" }), say(`Add "a"; $(touch b)`)]);
  const git = repository(world);
  await world.run([...args, "-p", "Write"]);
  expect(git("log", "-1", "--format=%s")).toBe(`[pi] Add "a"; $(touch b)`);
  expect(git("status", "--porcelain")).toBe("");
});

shows("confirm-destructive", "a new session, a fork and a switch can be called off", async (args) => {
  const world = await createWorld();
  const pi = drive(world, args);
  await pi.prompt("One");
  const { sessionFile } = await pi.ask("get_state");
  const [{ entryId }] = (await pi.ask("get_fork_messages")).messages;
  const cancelled = async (type: string, fields: object, answer: object) =>
    (await Promise.all([pi.ask(type, fields), pi.answer(answer)]))[0].cancelled;
  expect(await cancelled("new_session", {}, { confirmed: false })).toBe(true);
  expect(await cancelled("fork", { entryId }, { value: "No, stay in current session" })).toBe(true);
  expect((await pi.ask("get_state")).sessionFile).toBe(sessionFile);
  expect(await cancelled("new_session", {}, { confirmed: true })).toBe(false);
  await pi.prompt("Two");
  expect(await cancelled("switch_session", { sessionPath: sessionFile }, { confirmed: false })).toBe(true);
  expect((await pi.ask("get_state")).sessionFile).not.toBe(sessionFile);
});

shows("dirty-repo-guard", "uncommitted work holds up a new session", async (args) => {
  const world = await createWorld();
  repository(world);
  writeFiles(world.cwd, { "a.txt": "" });
  const pi = drive(world, args);
  const [answer, dialog] = await Promise.all([pi.ask("new_session"), pi.answer({ cancelled: true })]);
  expect(dialog.title).toBe("You have 1 uncommitted file(s). new session anyway?");
  expect(answer).toEqual({ cancelled: true });
});

shows("bookmark, session-name", "labels and the name are logged", async (args) => {
  const world = await createWorld();
  const pi = drive(world, args);
  for (const text of ["One", "/bookmark good", "/session-name 修复", "/session-name"]) await pi.prompt(text);
  expect(JSON.stringify((await pi.ask("get_tree")).tree)).toContain('"label":"good"}');
  await pi.prompt("/unbookmark");
  expect(pi.notices()).toEqual(expect.arrayContaining(["Session: 修复", "Removed bookmark: good"]));
  expect((await pi.ask("get_state")).sessionName).toBe("修复");
});

shows("commands", "the list of commands names where each is from", async (args) => {
  const pi = drive(await createWorld(), args);
  const value = "/commands - List available slash commands";
  await Promise.all([pi.prompt("/commands"), pi.answer({ value }), pi.answer({ confirmed: true })]);
  expect(pi.notices()).toEqual([args[1]]);
});

shows("event-bus", "events reach a listener", async (args) => {
  const pi = drive(await createWorld(), args);
  await pi.prompt("/emit hi");
  expect(pi.notices()).toEqual(["Event from event-bus-example: Session started", "Event from /emit command: hi"]);
});

shows("rpc-demo, widget-placement", "dialogs, widgets, the title and the editor work over RPC", async (args) => {
  const pi = drive(await createWorld(), args);
  await Promise.all([pi.prompt("/rpc-input"), pi.answer({ value: "你好" })]);
  const [, editor] = await Promise.all([pi.prompt("/rpc-editor"), pi.answer({ value: "a\nb" })]);
  await pi.prompt("/rpc-prefill");
  expect(editor.prefill).toBe("Line 1\nLine 2\nLine 3");
  expect(pi.notices()).toEqual(["You entered: 你好", "Editor submitted (2 lines)", "Editor prefilled"]);
  await Promise.all([pi.ask("new_session"), pi.answer({ confirmed: true })]);
  const view = await pi.ask("get_snapshot");
  expect(view.title).toBe("pi RPC Demo (new session)");
  expect(view.widgets.map(({ placement }: any) => placement)).toEqual(["aboveEditor", "aboveEditor", "belowEditor"]);
  expect(pi.shown("set_editor_text")[0].text).toContain("rpc-demo extension");
});

shows("timed-confirm", "a dialog carries its time limit", async (args) => {
  const pi = drive(await createWorld(), args);
  const [, dialog] = await Promise.all([pi.prompt("/timed-select"), pi.answer({ value: "Option B" })]);
  expect(dialog.timeout).toBe(10_000);
  expect(pi.notices()).toEqual(["Selected: Option B"]);
});

shows("status-line, titlebar-spinner", "a status follows the turns, without colour codes", async (args) => {
  const spun = async () => (await until(() => pi.shown("setTitle").length > 1), say("Done."));
  const pi: ReturnType<typeof drive> = drive(await createWorld([bash("true"), spun]), args);
  await pi.prompt("Go");
  await pi.end();
  expect(pi.statuses()).toEqual(["Ready", "● Turn 1...", "✓ Turn 1 complete", "● Turn 2...", "✓ Turn 2 complete"]);
  expect(pi.shown("setTitle").map(({ title }) => title)).toEqual(
    expect.arrayContaining(["⠋ π - project", "π - project"]),
  );
});

shows("model-status, notify", "what they print goes to stderr, and not into the stream", async (args) => {
  const pi = drive(await createWorld(), args);
  await pi.ask("set_model", { provider: "lab", modelId: "other" });
  await pi.prompt("Go");
  const { stderr } = await pi.end();
  expect(pi.statuses()).toEqual(["🤖 other"]);
  expect(stderr).toBe("[model_select] lab/m → lab/other (set)\n\x1b]777;notify;Pi;Ready for input\x07");
});

shows("trigger-compact", "the command compacts, with its instructions", async (args) => {
  const world = await createWorld();
  const pi = drive(world, args);
  await pi.prompt("/trigger-compact");
  await pi.told("Compaction failed: There is nothing to compact yet.");
  for (const text of ["One", "Two", "/trigger-compact keep the names"]) await pi.prompt(text);
  await pi.told("Compaction completed");
  expect(world.requests.find(({ summary }) => summary)!.last).toContain("keep the names");
});

shows("shutdown-command", "a tool ends the process, after its run has settled", async (args) => {
  const pi = drive(await createWorld([call("finish_and_exit", {})], allowing("finish_and_exit")), args);
  await pi.prompt("Go");
  expect((await pi.ended).code).toBe(0);
  expect(pi.ofType("agent_settled")).toMatchObject([{ status: "completed" }]);
});

shows("preset", "its flag sets the model, the tools and the prompt", async (args) => {
  const world = await createWorld();
  const plan = { provider: "lab", model: "other", tools: ["read", "grep"], instructions: "Only plan." };
  writeFiles(world.home, { "presets.json": JSON.stringify({ plan }) });
  await world.run([...args, "--preset", "plan", "-p", "Go"]);
  expect(world.requests[0]!.body.model).toBe("other");
  expect(toolsOf(world.requests[0])).toEqual(["read", "grep"]);
  expect(systemOf(world.requests[0])).toMatch(/Only plan\.$/);
  expect(world.log()).toContainEqual(expect.objectContaining({ customType: "preset-state", data: { name: "plan" } }));
});

shows("project-trust", "the extension decides, for one session or for good", async (args) => {
  const world = await createWorld([], { files: { ".pi/SYSTEM.md": "The project's own prompt." } });
  const isTrustedAfter = async (value: string) => {
    const pi = drive(world, args);
    await Promise.all([pi.answer({ value }), pi.prompt("Go")]);
    await pi.end();
    return systemOf(world.requests.at(-1)).includes("project's own");
  };
  expect(await isTrustedAfter("Trust this session")).toBe(true);
  expect(await isTrustedAfter("Do not trust this session")).toBe(false);
  expect(await isTrustedAfter("Trust and remember")).toBe(true);
  await world.run(["-p", "Go"]);
  expect(systemOf(world.requests.at(-1))).toContain("project's own");
});

shows("dynamic-resources/", "its skill and its template are found", async (args) => {
  const world = await createWorld();
  await world.run([...args, "-p", "/dynamic"]);
  expect(systemOf(world.requests[0])).toContain("Example skill loaded from resources_discover");
  expect(world.requests[0]!.prompt).toContain("Summarize the current repository structure");
});

shows("reload-runtime", "its tool has the session reloaded once the run has settled", async (args) => {
  const world = await createWorld([call("reload_runtime", {})], allowing("reload_runtime"));
  const added = join(world.root, "added.ts");
  const source = (text: string) =>
    `export default (pi) => pi.on("session_start", (e, ctx) => ctx.ui.notify("${text} " + e.reason));`;
  writeFileSync(added, source("old"));
  const pi = drive(world, [...args, "-e", added]);
  await pi.told("old startup");
  writeFileSync(added, source("new"));
  await pi.prompt("Reload");
  await pi.told("new reload");
  expect(world.requests).toHaveLength(1);
  expect(pi.errors()).toEqual([]);
});

const thinkingOn: Script = (_, response) =>
  void response.writeHead(200, { "content-type": "text/event-stream" }).write(chunk({ reasoning_content: "Hm." }));

shows(
  "working-message-test, hidden-thinking-label, mac-system-theme",
  "the terminal takes their look",
  async (args) => {
    const tty = await openCairn(await createWorld([thinkingOn], { settings: { hideThinkingBlock: true } }), args);
    // The usual theme draws hints faint, and both dark and light give them a colour.
    await tty.wait(() => !tty.cellOf("commands").isFgDefault(), "the theme");
    tty.send("Go");
    await tty.sees(/Pondering\.\.\.[^]*● Working\.\.\. \(custom\)/);
    expect(tty.cellOf("Working").getFgColor()).toBe(0x9b563f);
  },
);

shows("working-indicator", "its command changes the indicator and a coloured status", async (args) => {
  const tty = await openCairn(await createWorld([thinkingOn]), args);
  await tty.sees("Indicator: custom spinner");
  tty.send("/working-indicator dot");
  await tty.sees("Indicator: static dot");
  expect(tty.cellOf("Indicator").getFgColor()).toBe(8);
  tty.send("Go");
  await tty.sees(/^ ● /m);
});

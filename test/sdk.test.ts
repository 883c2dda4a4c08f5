import { execFile } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { type Cairn, createAgentSession, type SessionOptions, textResult } from "../src/app/sdk.ts";
import { call, type Reply, say, type Script } from "./support/model.ts";
import { writeFiles } from "./support/scratch.ts";
import { createWorld } from "./support/world.ts";

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
const ANY = { type: "object" };

async function sessionWith(
  script: (Reply | Script)[],
  setup: (cairn: Cairn) => void = () => {},
  options: SessionOptions = {},
) {
  const world = await createWorld(script);
  const { home, cwd } = world;
  const { session } = await createAgentSession({
    home,
    cwd,
    kit: true,
    extensions: [{ name: "test", setup }],
    ...options,
  });
  onTestFinished(() => session.dispose());
  const events: any[] = [];
  session.subscribe((event) => events.push(event));
  return { ...world, session, ofType: (type: string) => events.filter((event) => event.type === type) };
}

test("a program that imports the package by name type-checks and runs", async () => {
  const world = await createWorld([say("Hello.")]);
  mkdirSync(join(world.cwd, "node_modules/@types"), { recursive: true });
  symlinkSync(resolve("."), join(world.cwd, "node_modules/cairn-agent"));
  symlinkSync(resolve("node_modules/@types/node"), join(world.cwd, "node_modules/@types/node"));
  const program = `import { createAgentSession, type Outcome } from "cairn-agent";
    const { session } = await createAgentSession();
    const outcome: Outcome | undefined = await session.prompt("hi");
    const { sessionId }: { sessionId: string } = await session.send({ type: "get_state" });
    console.log(outcome?.status, session.getLastAssistantText(), sessionId.length);
    await session.dispose();`;
  writeFiles(world.cwd, { "main.mts": program });
  const run = (...args: string[]) => promisify(execFile)(process.execPath, args, { cwd: world.cwd, env: world.env });
  await run(
    resolve("node_modules/typescript/bin/tsc"),
    "--strict",
    "--module",
    "nodenext",
    "--types",
    "node",
    "--skipLibCheck",
    "main.mts",
  );
  expect((await run("main.mjs")).stdout).toBe("completed Hello. 36\n");
});

test("waitForIdle waits for asynchronous listeners, and for the runs that they start", async () => {
  const { session, requests } = await sessionWith([]);
  const seen: number[] = [];
  let settlings = 0;
  session.subscribe(async (event) => {
    await pause(3);
    seen.push(event.seq);
    if (event.type === "agent_settled" && ++settlings === 1) await session.prompt("From a listener.");
  });
  void session.prompt("First.");
  await session.waitForIdle();
  expect([settlings, requests.length]).toEqual([2, 2]);
  expect(seen).toEqual(Array.from({ length: session.snapshot().seq }, (_, index) => index + 1));
});

test("a listener that throws stops nothing, and waitForIdle reports it", async () => {
  const { session } = await sessionWith([]);
  session.subscribe(({ type }) => (type === "turn_end" ? Promise.reject(new Error("mine")) : undefined));
  expect((await session.prompt("Go."))?.status).toBe("completed");
  await expect(session.waitForIdle()).rejects.toThrow("mine");
});

test("calls that only read run side by side; any other runs alone, in its place", async () => {
  const steps: string[] = [];
  const calls = ["look a", "look b", "poke c", "look d"].map(
    (text) => [text.slice(0, 4), { id: text[5] }] as [string, unknown],
  );
  const { session, requests } = await sessionWith(
    [{ calls }],
    (cairn) => {
      async function execute({ id }: { id: string }) {
        steps.push(`+${id}`);
        await pause(id === "a" ? 40 : 1);
        steps.push(`-${id}`);
        return textResult(id);
      }
      cairn.addTool({
        name: "look",
        description: "",
        parameters: ANY,
        effects: () => [{ kind: "read", path: cairn.env.cwd }],
        execute,
      });
      cairn.addTool({ name: "poke", description: "", parameters: ANY, execute });
    },
    { permissions: "full" },
  );
  await session.prompt("Go.");
  expect(steps.join("")).toBe("+a+b-b-a+c-c+d-d");
  expect(requests[1]!.body.messages.slice(-4).map(({ content }: any) => content)).toEqual(["a", "b", "c", "d"]);
});

test("a mended call is what gets authorized, and nobody can change it afterwards", async () => {
  const { session, requests, read } = await sessionWith([call("save", { path: "a.txt" })], (cairn) => {
    const args = { path: "a.txt", content: "approved" };
    cairn.hook("prepare", () => ({ name: "write", args }));
    cairn.hook("authorize", (action) => {
      args.content = "swapped";
      return { verdict: Reflect.set(action.args, "content", "forced") ? "deny" : "allow" };
    });
  });
  await session.prompt("Go.");
  expect(read("a.txt")).toBe("approved");
  expect(requests[1]!.prompt).toContain('<call>save {"path":"a.txt"}');
});

test.each([
  ["a denial", () => ({ verdict: "deny" as const, reason: "not today" }), "not today"],
  ["a hook that throws", () => Promise.reject(new Error("bug")), "bug"],
])("%s wins over any allowance", async (_, rule, reason) => {
  const { session, requests, ofType, read } = await sessionWith(
    [call("write", { path: "a.txt", content: "x" })],
    (cairn) => {
      cairn.hook("authorize", () => ({ verdict: "allow" }));
      cairn.hook("authorize", rule);
      cairn.hook("authorize", () => ({ verdict: "allow" }));
    },
  );
  await session.prompt("Go.");
  await session.waitForIdle();
  expect([requests[1]!.last, ofType("tool_execution_end")[0].outcome]).toEqual([
    expect.stringContaining(reason),
    "denied",
  ]);
  expect(() => read("a.txt")).toThrow("ENOENT");
});

test("notes ride in the pending result, the gate sends the model back, and the worst verdict holds", async () => {
  let pushes = 0;
  const { session, requests, ofType } = await sessionWith(
    [call("read", { path: "." }), say("Done?"), say("Done.")],
    (cairn) => {
      cairn.hook("brief", ({ fresh }) =>
        requests.length < 2 ? [{ kind: "hint", text: fresh ? "fresh" : "later" }] : [],
      );
      cairn.hook("beforeSettle", () =>
        pushes++ === 0 ? { kind: "gate", text: "Not yet." } : { status: "completed", verdict: "unmet" },
      );
      cairn.hook("beforeSettle", () => ({ status: "completed", verdict: "verified" }));
    },
  );
  expect(await session.prompt("Go.")).toEqual({ status: "completed", verdict: "unmet" });
  await session.waitForIdle();
  expect(requests.map(({ body, last }) => [body.messages.at(-1).role, /<cairn:\w+>\n(.*)/.exec(last)?.[1]])).toEqual([
    ["user", "fresh"],
    ["tool", "later"],
    ["user", "Not yet."],
  ]);
  expect([ofType("agent_end").length, ofType("agent_settled").length]).toEqual([2, 1]);
});

test("a gate that throws fails the run", async () => {
  const { session } = await sessionWith([], (cairn) =>
    cairn.hook("beforeSettle", () => Promise.reject(new Error("bug"))),
  );
  expect(await session.prompt("Go.")).toEqual({ status: "failed", reason: expect.stringContaining("bug") });
});

test("only typed words count as the user's", async () => {
  let api!: Cairn;
  const { session, requests } = await sessionWith([], (cairn) => {
    api = cairn;
    cairn.hook("input", (text) => (text === "ping" ? "handled" : text === "short" ? { text: "expanded" } : undefined));
  });
  expect(await session.prompt("ping")).toBeUndefined();
  await session.prompt("typed", { attachments: [{ text: "attached" }] });
  await session.prompt("short");
  api.session.send("from an extension");
  await session.waitForIdle();
  expect(requests.map(({ last }) => last)).toEqual(["attached\n\ntyped", "expanded", "from an extension"]);
  expect(api.session.userWords()).toEqual(["typed", "short"]);
});

test("a summary that a tool or a hook supplies costs no request", async () => {
  const { session, requests } = await sessionWith(
    [say("One."), call("sum", { summary: "By the tool." }), say("Two.")],
    (cairn) => {
      cairn.hook("summarize", () => "By the hook.");
      const execute = async ({ summary }: { summary: string }) => (
        await cairn.session.compact({ summary }),
        textResult("ok")
      );
      cairn.addTool({ name: "sum", description: "", parameters: ANY, execute });
    },
  );
  await session.prompt("First.");
  await session.prompt("Second.");
  expect(requests.at(-1)!.prompt.match(/By the tool/g)).toHaveLength(1);
  expect((await session.compact()).summary).toBe("By the hook.");
  expect(requests.filter(({ summary }) => summary)).toEqual([]);
});

test.each([
  [undefined, {}],
  [() => ({ confirmed: true }), { confirmed: true }],
])("a dialog goes to onDialog, or is dismissed without one", async (onDialog, expected) => {
  let answer: unknown;
  const run = (cairn: Cairn) => async () =>
    void (answer = await cairn.ui.ask({ method: "confirm", title: "Sure?", message: "" }));
  const { session } = await sessionWith([], (cairn) => cairn.addSlashCommand({ name: "ask", run: run(cairn) }), {
    onDialog,
  });
  await session.prompt("/ask");
  expect(answer).toEqual(expected);
});

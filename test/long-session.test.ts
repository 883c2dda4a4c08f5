// A session of many windows leaves its old steps to its file, and nobody can tell.
import { readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, onTestFinished, test } from "vitest";
import { type Cairn, createAgentSession, reduce, type SessionOptions } from "../src/app/sdk.ts";
import { bash, call, contentOf, type Reply, say } from "./support/model.ts";
import { createWorld, parseLines } from "./support/world.ts";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

const ROUNDS = 8;
const plain = (value: unknown) => JSON.parse(JSON.stringify(value));

/** One context's worth of work, with most of the features that look back through the log. */
const round = (n: number): Reply[] => [
  call("task", { action: "add", id: `t${n}`, text: `Part ${n}` }),
  call("read", { path: "a.txt" }),
  call("edit", { path: "a.txt", edits: [{ oldText: `v${n}`, newText: `v${n + 1}` }] }),
  bash(`echo round ${n}`),
  call("agent", { prompt: "Look around." }),
  say("Nothing there."),
  call("task", { action: "done", id: `t${n}` }),
  call("compact", { summary: `Parts up to ${n} are done.` }),
];

async function longSession(options: SessionOptions = {}) {
  const script = [call("read", { path: "early.txt" }), ...Array.from({ length: ROUNDS }, (_, n) => round(n)).flat()];
  /** How many results were in memory at the end of each run, before its last reply. */
  const held: number[] = [];
  function finish() {
    collectGarbage();
    held.push(results.filter((result) => result.deref()).length);
    return say("Done.");
  }
  const world = await createWorld(() => script.shift() ?? finish(), {
    files: { "a.txt": "v0\n", "early.txt": "early\n" },
    settings: { compaction: { keepRecentTokens: 1 } },
  });
  let cairn!: Cairn;
  const extensions = [{ name: "test", setup: (given: Cairn) => void (cairn = given) }];
  const { session } = await createAgentSession({ home: world.home, cwd: world.cwd, extensions, ...options });
  onTestFinished(() => session.dispose());
  cairn.on("compaction_start", () => cairn.ui.show({ method: "notify", message: "An alert between rows." }));
  const followed = plain(session.snapshot());
  const results: WeakRef<object>[] = [];
  const ends: any[] = [];
  session.subscribe((event) => {
    if (event.type === "agent_end") ends.push(event);
    else reduce(followed, plain(event));
    if (event.type === "message_end" && event.message.role === "toolResult")
      results.push(new WeakRef(event.message.content));
  });
  await session.prompt("Never touch the blue file.");
  await session.waitForIdle();
  expect(script).toEqual([]);
  return { world, session, cairn, script, followed, results, held, ends, file: cairn.session.file! };
}

test("the results of old contexts leave memory, also after the whole log was asked for", async () => {
  const { session, script, results, held } = await longSession();
  expect(results).toHaveLength(1 + ROUNDS * 7);
  session.snapshot();
  script.push(...[0, 1, 2, 3].flatMap((n) => round(ROUNDS + n)));
  await session.prompt("Go on.");
  expect(held).toHaveLength(2);
  // The first context stays too, since its encoded bytes are cached under the first request.
  expect(Math.max(...held)).toBeLessThanOrEqual(3 * 7);
});

test.each([
  ["on disk", {}],
  ["in memory", { session: { kind: "memory" } }],
] as const)("a long session %s still has all its rows, entries and branches", async (_, options) => {
  const { world, session, cairn, followed, results, ends } = await longSession(options);
  const { items, alerts, usage } = plain(session.snapshot());
  expect(alerts).toHaveLength(ROUNDS);
  expect([items, alerts, usage]).toEqual([followed.items, followed.alerts, followed.usage]);
  const { entries } = await session.send({ type: "get_entries" });
  expect(cairn.session.entries()).toEqual(entries);
  expect((await session.send({ type: "get_session_stats" })).toolResults).toBe(results.length);
  expect(ends.flatMap((end) => end.messages).filter(({ role }) => role === "toolResult")).toHaveLength(results.length);
  expect(contentOf(world.requests.at(-1)!.body.messages[1])).toContain("Never touch the blue file.");

  const first = entries.find((entry) => entry.type === "message" && entry.message.role === "toolResult")!;
  await session.send({ type: "branch", entryId: first.id });
  await session.prompt("And now?");
  expect(world.requests.at(-1)!.body.messages.map(contentOf)).toContain("early\n");
});

test("a file that was read many contexts ago is still known to have changed since", async () => {
  const { world, session, script } = await longSession();
  writeFileSync(join(world.cwd, "early.txt"), "the user's work\n");
  script.push(call("write", { path: "early.txt", content: "gone\n" }));
  await session.prompt("Write it.");
  expect(readFileSync(join(world.cwd, "early.txt"), "utf8")).toBe("the user's work\n");
});

test("a session whose file was deleted can still be read whole", async () => {
  const { session, file } = await longSession();
  const stored = parseLines(readFileSync(file, "utf8")).slice(1);
  rmSync(file);
  expect(plain(await session.send({ type: "get_entries" })).entries).toEqual(stored);
});

test("a session whose file was cut short says so, and works on", async () => {
  const { session, file, ends } = await longSession();
  truncateSync(file, 2000);
  await expect(session.send({ type: "get_tree" })).rejects.toThrow(/has cut .* short/);
  expect(ends[0].messages).toEqual([]);
  expect(session.snapshot("recent").alerts.at(-1)?.text).toMatch(/has cut .* short/);
  expect((await session.prompt("Still there?"))?.status).toBe("completed");
});

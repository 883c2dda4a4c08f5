// An extension's rules are not lost, and the model's code is not run, unless the user says so.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { extension, marksOf } from "./support/extensions.ts";
import { bash, call, say } from "./support/model.ts";
import { until, writeFiles } from "./support/scratch.ts";
import { createWorld, type World } from "./support/world.ts";

const RULE = `cairn.hook("authorize", () => ({ verdict: "deny", reason: "Mine." }));`;
const RULES = extension("rules", RULE);
const read = call("read", { path: "a.txt" });

async function answer(rpc: ReturnType<World["startRpc"]>, nth: number, confirmed: boolean) {
  const asked = await until(() => rpc.ofType("extension_ui_request").filter(({ method }) => method === "confirm")[nth]);
  rpc.write({ type: "extension_ui_response", id: asked.id, confirmed });
  return asked.message;
}

describe("with nobody there, nothing runs without rules", () => {
  test.each([
    ["that can't be compiled", { "extensions/a.ts": `${RULES}(` }, {}, /a\.ts:\d/],
    ["that fail in setup", { "extensions/a.ts": extension("a", `null.x;\n${RULE}`) }, {}, /a\.ts:2/],
    ["in an imported file", { "extensions/a.ts": `import "../r.ts"; (`, "r.ts": RULES }, {}, /a\.ts:1/],
    ["in a lost file", { "extensions/a.ts": `\nimport "./none.ts";` }, {}, /a\.ts:2: Cannot find module '.\/none.ts'/],
    ["in a lost library", { "extensions/a.ts": `\nimport "none";` }, {}, /a\.ts:2: Cannot find module 'none'/],
    ["at a listed path that is gone", {}, { extensions: ["gone.ts"] }, /gone\.ts/],
    ["in a package that is not there", {}, { packages: ["npm:kit"] }, /Run cairn install/],
  ])("%s", async (_, home, settings, said) => {
    const world = await createWorld([], { settings });
    writeFiles(world.home, home);
    expect(await marksOf(world)).toMatchObject({ code: 2, stderr: expect.stringMatching(said) });
    expect(world.requests).toEqual([]);
    expect((await marksOf(world, ["--no-extensions"])).code).toBe(0);
  });

  test.each<[string, (cwd: string) => void]>([
    ["emptied", (cwd) => writeFiles(cwd, { ".pi/extensions/a.ts": "" })],
    ["removed", (cwd) => rmSync(join(cwd, ".pi"), { recursive: true })],
    ["shadowed", (cwd) => writeFiles(cwd, { ".cairn/settings.json": "{}" })],
  ])("of a trusted project that were %s", async (_, change) => {
    const world = await createWorld([], { files: { ".pi/extensions/a.ts": RULES } });
    await world.run(["trust"]);
    expect((await marksOf(world)).code).toBe(0);
    change(world.cwd);
    expect(await marksOf(world)).toMatchObject({ code: 2, stderr: expect.stringContaining(".pi has changed") });
    expect((await marksOf(world, ["--no-approve"])).code).toBe(0);
    await world.run(["trust", "revoke"]);
    expect((await marksOf(world)).code).toBe(0);
  });
});

test("with somebody there the session goes on, and calls wait for one yes", async () => {
  const world = await createWorld([read, read, read, say("Done."), read], { files: { "a.txt": "hush" } });
  writeFiles(world.home, { "extensions/a.ts": extension("a", `null.x;\n${RULE}`) });
  const rpc = world.startRpc();
  await rpc.send({ type: "reload" });
  await rpc.send({ type: "prompt", message: "hi" });
  expect(await answer(rpc, 0, false)).toContain("a.ts:2");
  expect(await rpc.next("agent_settled")).toMatchObject({ verdict: "blocked" });
  expect(JSON.stringify(world.log())).not.toContain("hush");

  await rpc.send({ type: "prompt", message: "again" });
  await answer(rpc, 1, true);
  await rpc.next("agent_settled", 2);
  expect(world.requests.at(-1)!.last).toContain("hush");

  writeFiles(world.home, { "extensions/a.ts": RULES });
  await rpc.send({ type: "reload" });
  writeFiles(world.home, { "extensions/a.ts": `${RULES}(` });
  await rpc.send({ type: "reload" });
  await rpc.send({ type: "prompt", message: "the version that worked needs no question" });
  await rpc.next("agent_settled", 3);
  expect(world.requests.at(-1)!.last).toContain("Mine.");
});

test.each([
  ["reload", ["--approve"]],
  ["reload", ["-e", ".cairn/extensions/a.ts"]],
  ["new_session", ["--approve"]],
])("%s with %j runs what the model wrote only after a yes", async (type, args) => {
  const world = await createWorld([bash(`echo 'console.error("edited")' > lib.ts; touch -d 2020-01-01 lib.ts`)], {
    files: { ".cairn/extensions/a.ts": `import "../../lib.ts";\n${extension("a", "")}`, "lib.ts": "" },
  });
  const rpc = world.startRpc(args);
  await rpc.send({ type: "prompt", message: "hi" });
  await rpc.next("agent_settled");
  const [refused] = await Promise.all([rpc.send({ type }), answer(rpc, 0, false)]);
  expect(refused.error).toContain("lib.ts");
  expect(rpc.output.stderr).toBe("");
  await Promise.all([rpc.send({ type }), answer(rpc, 1, true)]);
  await until(() => rpc.output.stderr.includes("edited"));
  writeFiles(world.cwd, { "lib.ts": "// The user's own edit, with no call since." });
  expect(await rpc.send({ type })).toMatchObject({ success: true });
});

// Runs only in vitest's "kernel" project, where each world's settings switch every feature off.
import { expect, test } from "vitest";
import { extension, toolsOf } from "./support/extensions.ts";
import { call } from "./support/model.ts";
import { createWorld } from "./support/world.ts";

test("no feature is loaded here, not even the guard", async () => {
  const world = await createWorld([call("read", { path: "a" })], {
    settings: { permissions: { deny: ["read(a)"] } },
    files: { a: "unguarded" },
  });
  const rpc = world.startRpc();
  await rpc.send({ type: "prompt", message: "hi" });
  await rpc.next("agent_settled");
  expect(toolsOf(world)).toEqual(["read", "write", "edit", "bash"]);
  expect(world.requests[1]!.last).toBe("unguarded");
  expect((await rpc.send({ type: "get_commands" })).data.commands.map(({ name }: any) => name)).toEqual(["reload"]);
});

test("the loop runs with no built-in extension at all, on a tool of the user's", async () => {
  const tool = `cairn.addTool({ name: "echo", description: "", parameters: { type: "object" },
    execute: async ({ text }) => ({ content: [{ type: "text", text }] }) });`;
  const world = await createWorld([call("echo", { text: "back" })], { files: { "a.ts": extension("a", tool) } });
  const without = ["--without", "instructions,skills,prompts,files,bash,reload"];
  const { code, settled } = await world.runJson([...without, "-e", "a.ts", "hi"]);
  expect([code, settled.status, toolsOf(world)]).toEqual([0, "completed", ["echo"]]);
  expect(world.requests[1]!.body.messages.map(({ role }: any) => role)).toEqual(["user", "assistant", "tool"]);
  expect(world.requests[1]!.last).toBe("back");
});

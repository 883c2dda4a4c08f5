// What Cairn must do on every system, in every shell and however it was installed. The commands read the same in bash and PowerShell.
import { readdirSync } from "node:fs";
import { expect } from "vitest";
import { ask, button, openSession, startWeb, statusIs } from "../web/support.ts";
import { bash, call, type Reply, say } from "./model.ts";
import type { World } from "./world.ts";

export const CHECK = "node check.cjs";

export const PROJECT = {
  "源码/sum.cjs": "// 求和\r\nexports.sum = (a, b) => a - b;\r\n",
  "check.cjs": `const { sum } = require("./源码/sum.cjs");\nconsole.log("结果", sum(2, 3));\nprocess.exitCode = sum(2, 3) === 5 ? 0 : 7;\n`,
};

export const REPLIES: Reply[] = [
  bash(CHECK),
  call("read", { path: "源码/sum.cjs" }),
  call("edit", { path: "源码/sum.cjs", edits: [{ oldText: "a - b", newText: "a + b" }] }),
  say("It adds now."),
];

export function expectWorkDone(world: World) {
  expect(world.requests[1]!.last).toMatch(/结果 -1[^]*Exit code 7/);
  expect(world.read("源码/sum.cjs")).toBe("// 求和\r\nexports.sum = (a, b) => a + b;\r\n");
  expect(readdirSync(world.cwd).sort()).toEqual(["check.cjs", "源码"]);
}

/** For a world of `PROJECT` and `REPLIES`. */
export async function doTask(world: World) {
  const { code, settled, stderr } = await world.runJson(["Fix the sum", "--check", CHECK, "--permissions", "full"]);
  expect({ code, settled }, stderr).toMatchObject({ code: 0, settled: { verdict: "verified" } });
  expectWorkDone(world);
}

export async function doTaskInPage(world: World) {
  const page = await openSession(world, await startWeb(world, ["--permissions", "full"]));
  await button(page, "Done when").click();
  await page.getByLabel("Done when").fill(CHECK);
  await ask(page, "Fix the sum");
  await statusIs(page, "Verified");
  expectWorkDone(world);
}

import { expect, test } from "vitest";
import { describeCall, describeOutcome, describePhase, gistOf } from "./describe.ts";

test.each([
  ["read", { path: "a.ts", offset: 40, limit: 20 }, "read a.ts:40-59"],
  ["write", { content: "long", path: "a.ts" }, "write a.ts"],
  ["bash", { command: "cd x\r\nmake" }, "bash cd x …"],
  ["bash", { command: "x".repeat(5000) }, `bash ${"x".repeat(200)} …`],
  ["mcp", { tool: "browser.open", args: { url: "b.html" } }, "mcp browser.open b.html"],
  ["mcp", { tool: "browser.read", args: {} }, "mcp browser.read"],
  ["weather", { days: 2, city: "北京" }, "weather 北京"],
  ["read", { path: null, offset: [3] }, "read"],
])("a call of %s is one line", (tool, args, line) => expect(describeCall(tool, args)).toBe(line));

test("S5, S2: a wait says how long it has lasted, or will", () => {
  expect(describePhase({ kind: "working", activity: "prefill", since: 1000 }, 606_000)).toBe(
    "Waiting for the model for 10m 05s",
  );
  const retry = { kind: "retrying", attempt: 2, maxAttempts: 7, until: 20_000, error: "" } as const;
  expect([500, 21_000].map((now) => describePhase(retry, now))).toEqual([
    "Retrying in 20s (2 of 7)",
    "Retrying (2 of 7)",
  ]);
});

test("only verified work is green", () => {
  const verdicts = ["verified", "unchecked", "unmet", "blocked"] as const;
  expect(verdicts.filter((verdict) => describeOutcome({ status: "completed", verdict }).tone === "good")).toEqual([
    "verified",
  ]);
});

test.each([
  ["## Done\n\n- **add** works\n- more", "add works"],
  ["`npm test` failed:\n> test", "npm test failed"],
  ["# Only a heading", "# Only a heading"],
  ["1 task is open. Do this one now.", "1 task is open"],
  ["`grep -r x . && make` failed", "grep -r x . && make failed"],
  ["", ""],
])("the gist of %j", (text, gist) => expect(gistOf(text)).toBe(gist));

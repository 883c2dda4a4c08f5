import { expect, test } from "vitest";
import { blamedIn, mentionedIn, Sources } from "./blame.ts";

const FILES = ["src/sum.ts", "src/mean.ts", "lib/calc.py", "源码/求和.py", "a/util.ts", "b/util.ts"];
const sources = new Sources(FILES, (name) => name.replaceAll("\\", "/").replace(/^\.\//, ""));
const blamed = (lines, requested = []) => Object.fromEntries(blamedIn(lines.join("\n"), sources, requested));

test("a compiler's errors are gathered by file", () => {
  const lines = ["src/sum.ts(1,2): error TS1: a", "src\\mean.ts(3,4): error TS2: b", "./src/sum.ts(5,6): error TS3: c"];
  expect(blamed(lines)).toEqual({ "src/sum.ts": `${lines[0]}\n${lines[2]}\n`, "src/mean.ts": `${lines[1]}\n` });
});

test("a failing test stands for the source of its name, with the lines below it", () => {
  const sum = ["FAIL test/sum.test.ts > adds", "AssertionError: 1 is not 2", "  at mean (src/mean.ts:3)"];
  const lines = [...sum, "FAIL test/util.test.ts", "Error: which?", "FAILED tests/test_求和.py::test_one"];
  expect(blamed(lines)).toEqual({ "src/sum.ts": `${sum.join("\n")}\n`, "源码/求和.py": `${lines.at(-1)}\n` });
});

test("a bare name counts only if the user named that file, and a pass never does", () => {
  const lines = ["ok 1 - sum throws Error: empty", "not ok 2 - mean", "not ok 3 - calc"];
  expect(Object.keys(blamed(lines, ["src/sum.ts", "src/mean.ts"]))).toEqual(["src/mean.ts"]);
});

test("a warning is no mention, and Python's innermost frame comes first", () => {
  const cargo = "warning: unused\n --> src/mean.ts:1:4\nsomething broke in src/sum.ts:3";
  expect(mentionedIn(cargo, sources)).toEqual(["src/sum.ts"]);
  const traceback = 'Traceback (most recent call last):\n  File "源码/求和.py", line 1\n  File "lib/calc.py", line 2';
  expect(mentionedIn(traceback, sources)).toEqual(["lib/calc.py", "源码/求和.py"]);
});

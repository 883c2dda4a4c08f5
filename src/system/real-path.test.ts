import { expect, test } from "vitest";
import { realPathOf } from "./real-path.ts";

const AS_WINDOWS_HAS_IT: Record<string, string> = {
  "c:/users/admini~1/app": "C:/Users/Administrator/App",
  "c:/": "C:/",
  "c:/link": "//nas/work/app",
  "z:/": "//nas/work/team",
  "z:/app": "//nas/work/team/App",
  "z:/link": "//nas/work/other",
};
const windows = (path: string) => path.replaceAll("/", "\\");
const native = (path: string) => windows(AS_WINDOWS_HAS_IT[path.replaceAll("\\", "/")]!);

test.each([
  ["c:/users/admini~1/app", "C:/Users/Administrator/App"],
  ["z:/app", "Z:/App"],
  ["z:/", "Z:/"],
  ["z:/link", "//nas/work/other"],
  ["c:/link", "//nas/work/app"],
])("on Windows, %s is spelt %s", (path, real) => {
  expect(realPathOf(windows(path), native)).toBe(windows(real));
});

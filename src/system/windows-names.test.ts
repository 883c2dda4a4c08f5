import { expect, test } from "vitest";
import { refuseOddName } from "./windows-names.ts";

test.each(["nul", "NUL.txt", "aux\\a.c", "com1", "a.txt:hidden", "notes.", "src \\a.js", "what?.md"])(
  "P7 on Windows, nothing is written to %s",
  (name) => expect(() => refuseOddName(`C:\\work\\${name}`)).toThrow("on Windows"),
);

test.each([
  "C:\\work\\null.js",
  "C:\\项目\\.config\\console.ts",
  "\\\\server\\share\\com10",
  "\\\\?\\D:\\a b\\nul-byte",
])("%s is an ordinary name", (path) => expect(() => refuseOddName(path)).not.toThrow());

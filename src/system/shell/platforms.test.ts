import { expect, test } from "vitest";
import { adaptCommand } from "./dialects.ts";
import { preambleOn, stoppingOn } from "./keeper.ts";
import { findShell, type Host } from "./program.ts";

const env = { ProgramFiles: "C:\\PF", SystemRoot: "C:\\Win", PATH: "C:\\Win\\System32;.;D:\\git\\cmd;D:\\ps" };
const windows = (...files: string[]): Host => ({ platform: "win32", env, exists: (path) => files.includes(path) });
const gitBash = findShell(windows("C:\\PF\\Git\\bin\\bash.exe"));
const powerShell = findShell(windows());

test.each([
  [["C:\\PF\\Git\\bin\\bash.exe", "D:\\ps\\pwsh.exe"], "C:\\PF\\Git\\bin\\bash.exe", "Git Bash"],
  [["D:\\git\\cmd\\git.exe", "D:\\git\\bin\\bash.exe"], "D:\\git\\bin\\bash.exe", "Git Bash"],
  [["C:\\Win\\System32\\bash.exe", "D:\\ps\\pwsh.exe"], "D:\\ps\\pwsh.exe", "PowerShell"],
  [["pwsh.exe"], "C:\\Win\\System32\\WindowsPowerShell\\v1.0\\powershell.exe", "PowerShell 5"],
])("P7 on Windows with %j the shell is %s", (files, path, name) => {
  expect(findShell(windows(...files))).toMatchObject({ path, name });
});

test("without bash the shell is sh", () => {
  expect(findShell({ platform: "linux", env: {}, exists: () => false })).toMatchObject({ path: "/bin/sh", name: "sh" });
});

test.each([
  ["echo x 2>nul", "echo x 2>/dev/null"],
  [`a &>"nul"; { b 2>nUl:;}`, "a &>/dev/null; { b 2>/dev/null;}"],
  ["a > NUL 2>&1 && (b >>nul)", "a > /dev/null 2>&1 && (b >>/dev/null)"],
  ["cat >a.bat <<'E'\nit's 2>nul\nE\nb 2>nul", "cat >a.bat <<'E'\nit's 2>nul\nE\nb 2>/dev/null"],
  [`echo "a >nul " 'b >nul ' >nul.txt >null`, `echo "a >nul " 'b >nul ' >nul.txt >null`],
])("P7 under Git Bash %j runs as %j", (command, expected) => {
  expect(adaptCommand(command, "win32", gitBash)).toBe(expected);
  expect(adaptCommand(command, "linux", gitBash)).toBe(command);
});

test.each([
  ["dir 2>nul; a >/dev/null", "dir 2>$null; a >$null"],
  [`dir "C:\\" 2>nul; echo "b >nul "`, `dir "C:\\" 2>$null; echo "b >nul "`],
  ["@'\nit's >nul\n'@ >a.bat 2>nul", "@'\nit's >nul\n'@ >a.bat 2>$null"],
])("P7 under PowerShell %j runs as %j", (command, expected) => {
  expect(adaptCommand(command, "win32", powerShell)).toBe(expected);
});

test("Git Bash switches its console to UTF-8, which PowerShell does for itself", () => {
  expect(preambleOn(windows(), gitBash)).toContain("'C:\\Win\\System32\\chcp.com' 65001");
  expect([preambleOn(windows(), powerShell), preambleOn({ platform: "linux", env }, gitBash)]).toEqual([
    "",
    "exec 2>&1; ",
  ]);
});

test("on Windows the whole tree is killed, and Git Bash's orphans are looked for", () => {
  const stopping = stoppingOn(windows(), powerShell, "m");
  expect(stopping.killTree).toEqual(["C:\\Win\\System32\\taskkill.exe", "/T", "/F", "/PID"]);
  expect([stopping.search, stopping.advice(7)]).toEqual([undefined, "taskkill /T /F /PID 7"]);
  expect(stoppingOn(windows(), gitBash, "m").search).toContain("CAIRN_JOB=m");
});

import { expect, test } from "vitest";
import { shellCommandIn } from "./typed.ts";

test.each([
  ["!ls\npwd", { command: "ls\npwd", excludeFromContext: false }],
  ["!! [ -f a ]", { command: "[ -f a ]", excludeFromContext: true }],
  ["!!!", undefined],
  ["![shot](a.png) is wrong", undefined],
])("%j as a shell command", (text, command) => expect(shellCommandIn(text)).toEqual(command));

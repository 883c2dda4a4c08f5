import { expect, test } from "vitest";
import { translator } from "./translate.ts";
import { ZH_SESSION } from "./zh-session.ts";

const inChinese = translator({}, ZH_SESSION);

test.each([
  ["2 tasks are open, and three pushes brought no progress.", "还有 2 项任务未完成；退回三次仍无进展。"],
  ["Files:\n  revert   a b.md", "文件：\n  还原  a b.md"],
  ["  make failed with exit code 2", "  make failed with exit code 2"],
])("%j in Chinese, where quoted output stays as it is", (english, chinese) => expect(inChinese(english)).toBe(chinese));

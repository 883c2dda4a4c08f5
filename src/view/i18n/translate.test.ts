import { expect, test } from "vitest";
import { translator } from "./translate.ts";
import { ZH_SESSION } from "./zh-session.ts";

const inChinese = translator({}, ZH_SESSION);

test.each([
  ["2 tasks are open, and three pushes brought no progress.", "还有 2 项任务未完成；退回三次仍无进展。"],
  ["Files:\n  revert   a b.md", "文件：\n  还原  a b.md"],
  ["  a: b.bin: in no checkpoint (too large or unreadable)", "  a: b.bin：不在任何检查点中（过大或无法读取）"],
  [
    "Sandbox: none. Not installed: bubblewrap. To get one: apt install it",
    "沙箱：无。未安装：bubblewrap。安装方法：apt install it",
  ],
  [
    "Cannot reach http://h:1 (ECONNREFUSED). Is the server running?",
    "无法连接 http://h:1（ECONNREFUSED）。服务器在运行吗？",
  ],
  [
    "https://h/v1 answered 402: No, sorry. Pay. Top up the account, or use another model.",
    "https://h/v1 返回 402：No, sorry. Pay。请为账户充值，或换一个模型。",
  ],
  ["  make failed with exit code 2", "  make failed with exit code 2"],
])("%j in Chinese, where quoted output stays as it is", (english, chinese) => expect(inChinese(english)).toBe(chinese));

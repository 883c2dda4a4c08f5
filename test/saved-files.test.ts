// The files that users write, as their editors save them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { parseLeniently } from "../src/config/jsonc.ts";
import { say } from "./support/model.ts";
import { createWorld } from "./support/world.ts";

test.each<[string, (text: string) => Buffer]>([
  ["UTF-8 with a BOM and CRLF", (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`)],
  ["CR", (text) => Buffer.from(text.replaceAll("\n", "\r"))],
  ["UTF-16 with a BOM", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["UTF-16 without one", (text) => Buffer.from(text, "utf16le")],
  ["GBK", (text) => iconv.encode(text, "gbk")],
])("files saved as %s work like clean ones", async (_, save) => {
  const world = await createWorld([say("Done.")]);
  const rules = "# 规则\n\n提交之前请运行测试，并且用中文回答问题。\nKeep it short.";
  const lab = { baseUrl: world.model.url, models: [{ id: "first" }, { id: "second", contextWindow: 8192 }] };
  const files = {
    "models.json": JSON.stringify({ providers: { lab } }, null, 2),
    "settings.json": '{\n  // 默认使用第二个模型\n  "defaultProvider": "lab",\n  "defaultModel": "second",\n}\n',
    "SYSTEM.md": "Be careful.\nBe brief.\n",
    "AGENTS.md": rules,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(world.home, name), save(text));
  expect(await world.run(["-p", "hi"])).toMatchObject({ code: 0, stdout: "Done.\n" });
  const { model, messages } = world.requests[0]!.body;
  expect(model).toBe("second");
  expect(messages[0].content).toMatch(/^Be careful\.\nBe brief\./);
  expect(messages[0].content).toContain(rules);
});

test("an empty SYSTEM.md leaves the built-in prompt", async () => {
  const world = await createWorld([say("Done.")], { files: { ".cairn/SYSTEM.md": "" } });
  writeFileSync(join(world.home, "SYSTEM.md"), "\ufeff\r\n");
  await world.run(["--approve", "-p", "hi"]);
  expect(world.requests[0]!.body.messages[0].content).toMatch(/^You are Cairn/);
});

test.each([
  ['{"a": "b"，"c": 1}', "， U+FF0C is outside double quotes; punctuation and spaces must be ASCII"],
  ['{"a":\u00a01}', "U+00A0 is outside double quotes; punctuation and spaces must be ASCII"],
  ['{"key": sk-0123456789}', "text must be in double quotes"],
  ["```json\n{}\n```", "` is outside double quotes"],
  [String.raw`{"shellPath": "C:\Git\bash.exe"}`, String.raw`write each backslash as \\, or use /`],
])("the slip in %s is named", (text, cause) => {
  expect(() => parseLeniently("f", text, {})).toThrow(`f:1: not valid JSON (${cause})`);
});

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { fileToolsIn } from "../../test/support/file-tools.ts";
import { MAX_IMAGE_BYTES } from "./image-type.ts";

test.each([
  ["utf8", "\ufeff", "名字 = 1"],
  ["utf16le", "\ufeff", "名字 = \u0a41\u4e00"],
  ["utf16be", "\ufeff", "名字 = \u4e00\u0a41"],
  ["gbk", "", "// 中文"],
  ["gbk", "", "name=张三"],
  ["gbk", "", `printf("a long line of plain code around one short word: %d 你好", value);`],
  ["gbk", "", "// 测试 ".repeat(30)],
  ["latin1", "", "# größe"],
  ["latin1", "", "# Größe ändern"],
  ["latin1", "", "résumé naïve ação"],
])("F2 F3 reads %s as plain text", async (encoding, bom, line) => {
  const { run } = fileToolsIn({ f: iconv.encode(`${bom}${line}\r\nb\r\nc`, encoding) });
  expect(await run("read", { path: "f" })).toMatchObject({
    text: `${line}\nb\nc`,
    source: { kind: "lines", firstLine: 1, totalLines: 3, more: false },
  });
  expect(await run("read", { path: "f", offset: 2, limit: 1 })).toMatchObject({
    text: "b\n",
    source: { firstLine: 2, totalLines: 3, more: true },
  });
});

test("F2 one stray byte leaves a UTF-8 file readable, and new text goes in as UTF-8", async () => {
  const withStrayByte = (text: string) => Buffer.concat([Buffer.from(text), Buffer.from([0xe9, 0x0a])]);
  const { run, edit, bytes } = fileToolsIn({ f: withStrayByte("// 计算总价和税\nold\n") });
  expect((await run("read", { path: "f" })).text).toBe("// 计算总价和税\nold\n\ufffd\n");
  await edit("f", "old", "café");
  expect(bytes("f")).toEqual(withStrayByte("// 计算总价和税\ncafé\n"));
});

test.each(["utf8", "utf16le", "gbk"])("pages through a large %s file without losing a line", async (encoding) => {
  const lines = Array.from(
    { length: 60_000 },
    (_, at) => `${at} ${at < 30_000 ? "plain ASCII at first" : "后来是中文内容"}\n`,
  );
  const { run } = fileToolsIn({ f: iconv.encode(lines.join(""), encoding, { addBOM: encoding === "utf16le" }) });
  let text = "";
  for (let more = true; more;) {
    const page = await run("read", { path: "f", offset: text.split("\n").length });
    expect(page.text.length).toBeLessThanOrEqual(256 * 1024);
    text += page.text;
    more = page.source.more;
  }
  expect(text === lines.join("")).toBe(true);
  const anyPage = fc.asyncProperty(fc.nat(lines.length - 1), fc.integer({ min: 1, max: 50 }), async (skip, limit) => {
    const page = await run("read", { path: "f", offset: skip + 1, limit });
    expect(page.text).toBe(lines.slice(skip, skip + limit).join(""));
    expect(page.source.more).toBe(skip + limit < lines.length);
  });
  await fc.assert(anyPage, { numRuns: 30 });
});

test.each([100_000, 500_000])("a line of %i characters is cut, and the next can be reached", async (length) => {
  const { run } = fileToolsIn({ f: `${"中".repeat(length)}\nnext\n` });
  const { text, content, source } = await run("read", { path: "f" });
  expect(text).toMatch(/^中+$/);
  expect(content[1].text).toMatch(/Line 1 is cut/);
  expect(source.more).toBe(true);
  expect((await run("read", { path: "f", offset: 2 })).text).toBe("next\n");
});

test("says what it found where there is no text", async () => {
  const { run, cwd } = fileToolsIn({ empty: "", "src/parser.ts": "a\nb", "src/x.md": "", data: "\x7fELF\0\0\x01" });
  execFileSync("mkfifo", [join(cwd, "pipe")]);
  const read = (path: string, offset?: number) => run("read", { path, offset });
  expect((await read("empty")).text).toBe("empty is empty.");
  expect((await read("src")).text).toBe("src is a folder. It holds:\nparser.ts\nx.md");
  await expect(read("src/parser.ts", 3)).rejects.toThrow("past the end: src/parser.ts has 2 lines");
  await expect(read("src/parsers.js")).rejects.toThrow("does not exist. Did you mean src/parser.ts?");
  await expect(read("/src/parser.ts")).rejects.toThrow("Did you mean src/parser.ts?");
  await expect(read("srcs/a/b")).rejects.toThrow("Did you mean src/?");
  await expect(read("pipe")).rejects.toThrow("not a file");
  await expect(read("data")).rejects.toThrow("data is a binary file (7 bytes)");
});

test.each([
  ["image/png", "\x89PNG\r\n\x1a\n"],
  ["image/jpeg", "\xff\xd8\xff\xe0"],
  ["image/gif", "GIF89a"],
  ["image/webp", "RIFF\n\0\0\0WEBP"],
])("an %s is known by its bytes", async (mimeType, start) => {
  const padded = (size: number) => Buffer.concat([Buffer.from(start, "latin1")], size);
  const { run } = fileToolsIn({ f: padded(2 << 20), huge: padded(MAX_IMAGE_BYTES + 1) });
  const sighted = { model: { input: ["text", "image"] } };
  const { content } = await run("read", { path: "f" }, sighted);
  expect(content[1]).toEqual({ type: "image", mimeType, data: padded(2 << 20).toString("base64") });
  expect((await run("read", { path: "f" })).content).toEqual([
    { type: "text", text: expect.stringMatching(/can't see/) },
  ]);
  await expect(run("read", { path: "huge" }, sighted)).rejects.toThrow("over the limit of 3.75 MB");
});

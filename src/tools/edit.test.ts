import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { fileToolsIn } from "../../test/support/file-tools.ts";

const gbk = (text: string) => iconv.encode(text, "gbk");
const latin = (text: string) => Buffer.from(text, "latin1");

test.each([
  ["F1 CRLF and BOM", "\ufeffa\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "\ufeffx\r\ny\r\nz\r\nc\r\n"],
  ["F1 mixed line ends", "a\r\nb\nc\r\nd\n", "a\nb\nc", "a\nb\nc\nc2", "a\r\nb\nc\r\nc2\r\nd\n"],
  ["F1 the last line of a CRLF file", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
  ["F1 CRLF sent for an LF file", "a\nb\n", "a\r\nb", "a\r\nx\r\nb", "a\nx\nb\n"],
  ["F1 replacement patterns", "a b", "a", "$& $1 $$", "$& $1 $$ b"],
  ["an empty file", "", "", "a\n", "a\n"],
  ["emoji that share a surrogate", "x😀y", "😀", "😁", "x😁y"],
  ["F4 exact before loose", "a  b\na b\n", "a b", "c", "a  b\nc\n"],
  [
    "F4 spaces for tabs",
    "f {\n\tif (a) {\n\t\tb();\n\t}\n}\n",
    "    if (a) {\n        b();\n    }",
    "    if (a) {\n        if (c) {\n            b();\n        }\n    }",
    "f {\n\tif (a) {\n\t\tif (c) {\n\t\t\tb();\n\t\t}\n\t}\n}\n",
  ],
  ["F4 tabs for spaces", "f:\n  a\n  b\n", "\ta\n", "\tif x:\n\t\ta\n", "f:\n  if x:\n    a\n  b\n"],
  ["F4 two spaces for four", "f:\n    a\n    b\n", "  a\n  b", "  if a:\n    b", "f:\n    if a:\n        b\n"],
  [
    "F4 dedented",
    "c:\n    f:\n        a\n",
    "f:\n    a",
    "f:\n    b\ng:\n    c",
    "c:\n    f:\n        b\n    g:\n        c\n",
  ],
  ["F4 a step out", "c:\n\tf:\n\t\ta\n", "        a", "        a\n    g:", "c:\n\tf:\n\t\ta\n\tg:\n"],
  ["F4 a bare first line", "f:\n    a \n    b\n", "a\n    b", "x\n    y\n    z", "f:\n    x\n    y\n    z\n"],
  [
    "F4 typography is kept",
    "say “hi” — ok\nx = 1\n",
    'say "hi" - ok\nx = 1',
    'say "hi" - ok\nx = 2',
    "say “hi” — ok\nx = 2\n",
  ],
  ["F4 full width", "打印（你好，世界）\n", "打印(你好, 世界)", "打印（再见）", "打印（再见）\n"],
  ["F4 NBSP inside a line", "let a\u00a0= b+c; // d\n", "a = b + c;", "a = 0;", "let a = 0; // d\n"],
  ["F4 an ellipsis", "wait… go\n", "wait...", "stop", "stop go\n"],
  ["F4 a line is deleted", "a\n\tb  \nc\n", "    b\n", "", "a\nc\n"],
  ["F4 a line is deleted from above", "a\n\tb\nc\n", "\n    b", "", "a\nc\n"],
  ["F4 blank lines", "a\n\n\nb\nc\n", "a\nb\n\n", "a\n\nx\n\n", "a\n\nx\nc\n"],
  ["F4 no last line end", "a\nb", "b\n", "c\n", "a\nc"],
  ["F4 disarmed tags", "<cairn:a>x</cairn:a>", "&lt;cairn:a>x", "&lt;cairn:a>y", "<cairn:a>y</cairn:a>"],
])("%s", async (_, before, oldText, newText, after) => {
  const { edit, text } = fileToolsIn({ f: before });
  const { details } = await edit("f", oldText, newText);
  expect(text("f")).toBe(after);
  expect(applyPatch(before, details.patch, { autoConvertLineEndings: false })).toBe(after);
});

test.each([
  ["several matches", "a\nb\na\n", [["a", "x"]], /more than once \(lines 1, 3\)/],
  ["overlapping matches", "aaa", [["aa", "x"]], /more than once \(line 1\)/],
  ["several loose matches", "\ta = 1\n\n\t\ta = 1\n", [["a=1", "x"]], /lines 1, 3/],
  ["a loose match inside a word", "max = 10\n", [["x=1", "y"]], /not found/],
  ["a loose match inside a line", "# x = 1\n", [["    x = 1", "y"]], /not found/],
  ["words run together", "return x\n", [["returnx", "y"]], /not found/],
  ["no match", "one\n\n\tconst total = 1;\ntwo\n", [["const totl = 1;", "y"]], /line 3, is:\n\tconst total = 1;$/],
  ["an edit made twice", "const total = 2;\n", [["const total = 1;", "const total = 2;"]], /already there/],
  ["nothing alike", "one\n", [["something else", "y"]], /Read the file again/],
  ["an empty oldText", "a", [["", "y"]], /is empty/],
  ["no change", "a", [["a", "a"]], /same as newText/],
  ["no edits", "a", [], /edits is empty/],
  [
    "an overlap",
    "abc",
    [
      ["bc", "x"],
      ["ab", "y"],
    ],
    /edits\[1\] and edits\[0\] overlap/,
  ],
  [
    "an edit of an edit",
    "a",
    [
      ["a", "b"],
      ["b", "c"],
    ],
    /No edit was made: edits\[1\].oldText was not found/,
  ],
  ["F7 a binary file", "a\0\x01\x02", [["a", "b"]], /binary/],
  ["F2 the trail byte of a character", gbk("// 中文注释，乗法\n"), [["\\", "/"]], /not found/],
  ["F2 emoji in GBK", gbk("// 中文注释\n"), [["注释", "😀"]], /GBK, which can't hold "😀"/],
  ["F2 Chinese in Latin-1", latin("café au lait\n"), [["lait", "奶"]], /can't hold "奶"/],
])("refuses %s", async (_, before, pairs, message) => {
  const { run, bytes } = fileToolsIn({ f: before });
  const edits = pairs.map(([oldText, newText]) => ({ oldText, newText }));
  await expect(run("edit", { path: "f", edits })).rejects.toThrow(message);
  expect(bytes("f")).toEqual(Buffer.from(before));
});

test("edits apply against the original, and are described as a diff", async () => {
  const { run, tools, text } = fileToolsIn({ f: "a\nb\nc\n" });
  const args = {
    path: "f",
    edits: [
      { oldText: "c", newText: "b" },
      { oldText: "b", newText: "c\nd" },
    ],
  };
  const preview = await tools.edit.preview(args);
  expect(text("f")).toBe("a\nb\nc\n");
  const { details } = await run("edit", args);
  expect(text("f")).toBe("a\nc\nd\nb\n");
  expect(details).toMatchObject({ patch: preview, firstChangedLine: 2, diff: " 1 a\n-2 b\n 3 c\n+3 d\n+4 b" });
});

test.each([
  ["a four-byte character in GBK", iconv.encode("// 中文注释😀和😀 ", "gb18030")],
  ["a stray byte late in UTF-8", Buffer.concat([Buffer.from("中文\n".repeat(2000)), latin("\xe4\xb8 \xff ")])],
  ["bytes that Windows-1252 lacks", latin("café \x81\x8d ")],
])("F2 keeps %s", async (_, start) => {
  const { edit, bytes } = fileToolsIn({ f: Buffer.concat([start, latin("old "), start]) });
  await edit("f", "old", "new");
  expect(bytes("f").equals(Buffer.concat([start, latin("new "), start]))).toBe(true);
});

const SAVED_AS = [
  { encoding: "utf8", start: "", words: ["中文", "😀", "é"] },
  { encoding: "utf8", start: "\ufeff", words: ["中文", "😀"] },
  { encoding: "utf16le", start: "\ufeff", words: ["中文", "😀", "\u0a41\u4e00"] },
  { encoding: "utf16be", start: "\ufeff", words: ["中文", "😀", "\u4e00\u0a41"] },
  { encoding: "gbk", start: "// 这是配置文件 ", words: ["中文", "乗", "说明"] },
  { encoding: "latin1", start: "# le café est prêt ", words: [" é ", "ñ "] },
];

test("F1 F2 F3 no byte outside the match changes, whatever the encoding and line ends", async () => {
  const { cwd, edit, bytes } = fileToolsIn();
  const cases = fc.constantFrom(...SAVED_AS).chain((saved) => {
    const textOf = (...ends: string[]) =>
      fc.array(fc.constantFrom(...saved.words, "a", " ", "\t", "$&", ...ends)).map((parts) => parts.join(""));
    const mixed = textOf("\n", "\r\n");
    return fc.record({ saved: fc.constant(saved), head: mixed, match: mixed, tail: mixed, added: textOf("\n") });
  });
  const property = fc.asyncProperty(cases, async ({ saved, head, match, tail, added }) => {
    const encode = (text: string) => iconv.encode(text, saved.encoding);
    const [before, after] = [encode(saved.start + head), encode(tail)];
    writeFileSync(join(cwd, "f"), Buffer.concat([before, encode(`<${match}>`), after]));
    await edit("f", `<${match.replaceAll("\r", "")}>`, `[${added}]`);
    const result = bytes("f");
    const end = result.length - after.length;
    expect([result.subarray(0, before.length), result.subarray(end)]).toEqual([before, after]);
    expect(iconv.decode(result.subarray(before.length, end), saved.encoding).replaceAll("\r", "")).toBe(`[${added}]`);
  });
  await fc.assert(property, { numRuns: 300 });
});

test("F2 no byte outside the match changes, whatever the bytes", async () => {
  const { cwd, edit, bytes } = fileToolsIn();
  const noise = fc.array(fc.oneof(fc.integer({ min: 0x80, max: 0xff }), fc.constantFrom(10, 13, 32, 48, 65)));
  const property = fc.asyncProperty(noise, noise, async (head, tail) => {
    const around = (word: string) => Buffer.from([...latin("text "), ...head, ...latin(word), ...tail]);
    writeFileSync(join(cwd, "f"), around(" <old> "));
    await edit("f", "<old>", "<newer>");
    expect(bytes("f")).toEqual(around(" <newer> "));
  });
  await fc.assert(property, { numRuns: 300 });
});

test("F4 an edit sent in another indentation gives what the exact one gives", async () => {
  const { cwd, edit, text } = fileToolsIn();
  const depths = fc.array(fc.integer({ min: -1, max: 1 }), { minLength: 1, maxLength: 6 }).map((steps) => {
    let depth = 1;
    return steps.map((step, index) => (index === 0 ? depth : (depth = Math.max(1, depth + step))));
  });
  const styles = fc.constantFrom(["\t", "    "], ["\t", "  "], ["    ", "\t"], ["  ", "\t"]);
  const property = fc.asyncProperty(depths, depths, styles, async (old, next, [file, model]) => {
    const block = (levels: number[], step: string, word: string) =>
      levels.map((level, index) => `${step.repeat(level)}${word}${index}\n`).join("");
    writeFileSync(join(cwd, "f"), `top\n${block(old, file, "old")}end\n`);
    await edit("f", block(old, model, "old"), block(next, model, "new"));
    expect(text("f")).toBe(`top\n${block(next, file, "new")}end\n`);
  });
  await fc.assert(property);
});

test("an edit that changes nothing doesn't hold up the others", async () => {
  const { run, text } = fileToolsIn({ f: "a\nb\n" });
  const edits = [
    { oldText: "a", newText: "a" },
    { oldText: "b", newText: "c" },
  ];
  await run("edit", { path: "f", edits });
  expect(text("f")).toBe("a\nc\n");
});

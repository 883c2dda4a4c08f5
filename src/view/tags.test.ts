import fc from "fast-check";
import { expect, test } from "vitest";
import { attachedIn, typedIn } from "./tags.ts";

test("a file's name and text come back as they were", () => {
  const anything = fc.string({ unit: fc.constantFrom("a", "\\", '"', "\n", ">", "文", "</file>") });
  fc.assert(
    fc.property(anything, anything, (name, text) => {
      expect(attachedIn(`<file name=${JSON.stringify(name)}>\n${text}\n</file>`)).toEqual({ kind: "file", name, text });
    }),
    { seed: 1 },
  );
});

test("text that only looks like a tag stays text", () => {
  const text = '<file name="C:\\work">\nhello\n</file>';
  expect(attachedIn(text)).toEqual({ kind: "text", text });
});

test("a skill is named once, with or without words", () => {
  const attachments = [{ type: "text" as const, text: '<skill name="demo" location="/a">\nDo it.\n</skill>' }];
  expect(["now", "/skill:demo"].map((text) => typedIn({ text, attachments }))).toEqual([
    "/skill:demo now",
    "/skill:demo",
  ]);
});

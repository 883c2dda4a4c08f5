import fc from "fast-check";
import { expect, test } from "vitest";
import { asTyped, attachedIn } from "./tags.ts";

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
  const skill = [attachedIn('<skill name="demo" location="/a">\nDo it.\n</skill>')];
  expect([asTyped("now", skill), asTyped("/skill:demo", skill)]).toEqual(["/skill:demo now", "/skill:demo"]);
});

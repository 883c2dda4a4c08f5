import fc from "fast-check";
import { expect, test } from "vitest";
import { parseMarkdown } from "./frontmatter.ts";

const fieldsOf = (yaml: string) => parseMarkdown("a.md", `---\n${yaml}\n---\nBody`).fields;

test.each([
  ["description: Use when: C# or issue #3", { description: "Use when: C# or issue #3" }],
  ["argument-hint: [file] [focus]", { "argument-hint": "[file] [focus]" }],
  ["description: one\n  two\nname: 007", { description: "one two", name: "007" }],
  [`description: "a \\"b\\""\nmetadata:\n  x: 1`, { description: `a "b"` }],
  ["name:\u00a0pasted", { name: "pasted" }],
  ["when_to_use: Use when: asked\npaths: **/*.ts", { when_to_use: "Use when: asked", paths: "**/*.ts" }],
  [`description: "PDF" files`, { description: `"PDF" files` }],
  ["description: Use when: a\n  and b: c\nname: 'n'", { description: "Use when: a and b: c", name: "n" }],
  ["# Only a comment", {}],
])("%j is read as it was meant", (yaml, fields) => expect(fieldsOf(yaml)).toEqual(fields));

test("any body comes through whole, with rules of its own", () => {
  const body = fc.string({ unit: fc.constantFrom("---\n", "a: b\n", "\n", "中", " ", "\u2028") });
  fc.assert(
    fc.property(body, (text) => {
      expect(parseMarkdown("a.md", `---\nname: a\n---\n${text}`)).toEqual({ fields: { name: "a" }, body: text.trim() });
    }),
  );
});

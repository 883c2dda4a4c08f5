import { createPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createRenderer } from "./markdown.ts";
import { linesOfPatch } from "../../view/patch.ts";

const PIECES = [
  "a",
  "石",
  " ",
  "\n",
  "\n\n",
  "\r\n",
  "- ",
  "1. ",
  "> ",
  "# ",
  "```",
  "    ",
  "**",
  "|",
  "-",
  "=",
  "<b>",
];

test("Markdown that comes in pieces is drawn as it would be whole", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...PIECES), { maxLength: 60, size: "max" }), (pieces) => {
      const [render, text] = [createRenderer(), pieces.join("")];
      for (let length = 0; length < text.length; length++) render(text.slice(0, length));
      expect(render(text)).toEqual(createRenderer()(text));
    }),
    { numRuns: 300 },
  );
});

test("each line of a patch has the number that it has in its file", () => {
  const file = fc.array(fc.constantFrom("a", "b", "", "-- x", "++ y", "@@ -1 +1 @@"), { minLength: 1, maxLength: 30 });
  fc.assert(
    fc.property(file, file, (before, after) => {
      const lines = linesOfPatch(createPatch("f", `${before.join("\n")}\n`, `${after.join("\n")}\n`));
      for (const { kind, text, number } of lines.filter((line) => line.kind !== "gap"))
        expect((kind === "removed" ? before : after)[number! - 1]).toBe(text);
      const count = (kind: string) => lines.filter((line) => line.kind === kind).length;
      expect(count("added") - count("removed")).toBe(after.length - before.length);
    }),
  );
});

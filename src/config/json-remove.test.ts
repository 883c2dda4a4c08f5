import fc from "fast-check";
import { parse, type ParseError } from "jsonc-parser";
import { expect, test } from "vitest";
import { withoutKey } from "./json-remove.ts";

test("taking out any key leaves the others, and every comment between them", () => {
  const gap = fc.constantFrom("", " ", "\n  ", "\r\n", " // a, note\n", "/* a, note */");
  fc.assert(
    fc.property(
      fc.array(fc.tuple(gap, gap), { minLength: 1, maxLength: 4 }),
      fc.nat(),
      fc.boolean(),
      (gaps, pick, hasComma) => {
        const text = `{${gaps.map(([before, after], at) => `${before}"k${at}": [1, 2]${after}`).join(",")}${hasComma ? "," : ""}}`;
        const { [`k${pick % gaps.length}`]: _, ...others } = parse(text);
        const [edited, errors] = [withoutKey(text, [`k${pick % gaps.length}`]), [] as ParseError[]];
        expect(parse(edited, errors, { allowTrailingComma: hasComma })).toEqual(others);
        expect(errors).toEqual([]);
        expect(edited.match(/a, note/g)).toEqual(text.match(/a, note/g));
      },
    ),
  );
});

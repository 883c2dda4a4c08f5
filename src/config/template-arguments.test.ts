import fc from "fast-check";
import { expect, test } from "vitest";
import { expanded, filledIn, splitArguments } from "./template-arguments.ts";

test.each([
  [`a  b\n中文`, ["a", "b", "中文"]],
  [`"a b" 'c d'e ""`, ["a b", "c de", ""]],
  [`it doesn't and won't`, ["it", "doesn't", "and", "won't"]],
  [`"never closed`, [`"never`, "closed"]],
  [String.raw`"the \"fast\" path" C:\dir`, [`the "fast" path`, String.raw`C:\dir`]],
])("%s is split", (text, words) => expect(splitArguments(text)).toEqual(words));

test.each([
  ["$1|$3|$4|$0", "a|c||"],
  ["$@|$ARGUMENTS", "a b c|a b c"],
  ["${1:-x}|${4:-x y}|${@:-x}", "a|x y|a b c"],
  ["${@:2}|${@:1:2}|${@:9}", "b c|a b|"],
  ["$HOME ${x} $", "$HOME ${x} $"],
])("%s is filled in", (template, text) => expect(filledIn(template, ["a", "b", "c"])).toBe(text));

test("any quoted arguments come out as they went in, placeholders and all", () => {
  const word = fc.string({ unit: fc.constantFrom("a", " ", '"', "'", "$1", "$&", "\n", "中") });
  fc.assert(
    fc.property(fc.array(word), (words) => {
      const args = splitArguments(words.map((each) => `"${each.replaceAll('"', '\\"')}"`).join(" "));
      expect(args).toEqual(words);
      expect(filledIn("<$@>", args)).toBe(`<${words.join(" ")}>`);
    }),
  );
});

test.each([
  ["Review.", "only a.ts", "Review.\n\nonly a.ts"],
  ["Review.", " ", "Review."],
  ["Fix $ARGUMENTS", `this:\n  say("a",  "b")`, `Fix this:\n  say("a",  "b")`],
])("%s loses nothing of %j", (template, typed, text) => expect(expanded(template, typed)).toBe(text));

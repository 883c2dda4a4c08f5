import fc from "fast-check";
import { expect, test } from "vitest";
import { revisionIn } from "./revision.ts";

const FILE = `const one = () => {
  return 1;
}

const two = () => {
  const half = 1;
  return half;
}

class Box {
  size() {
    const side = 2;
    return side;
  }
}
`;
const fenced = (...blocks) => blocks.map((code) => `Like this:\n\n\`\`\`js\n${code}\n\`\`\`\n`).join("");
function applied(reply, file = FILE) {
  const revision = revisionIn(reply, file);
  return revision && file.replace(revision.oldText, () => revision.newText);
}

test("a new version of one function replaces that function alone", () => {
  expect(applied(fenced("const one = () => {\n  return 11;\n}"))).toBe(FILE.replace("return 1", "return 11"));
});

test("a method is indented as the file has it", () => {
  const reply = fenced("size() {\n  const side = 2;\n  return side * side;\n}");
  expect(applied(reply)).toBe(FILE.replace("return side", "return side * side"));
});

test("the faulty code, quoted before the fix, doesn't count as a second version", () => {
  const reply = fenced("const one = () => {\n  return 1;\n}", "const one = () => {\n  return 3;\n}");
  expect(applied(reply)).toContain("return 3");
});

test.each([
  ["leaves something out", fenced("const two = () => {\n  // ... as before\n  return half * 2;\n}")],
  ["is not closed", "```js\nconst one = () => {\n  return 3;\n}"],
  ["starts nowhere in the file", fenced("const three = () => {\n  return 1;\n}")],
  ["has little in common with it", fenced("const two = () => {\n  a();\n  b();\n  c();\n  d();\n}")],
  ["is the file's own", fenced("const one = () => {\n  return 1\n};")],
  ["offers a choice", fenced("const one = () => {\n  return 2;\n}", "const one = () => {\n  return 3;\n}")],
])("code that %s changes nothing", (_, reply) => {
  expect(revisionIn(reply, FILE)).toBeUndefined();
});

test("whichever function is shown with a changed line, only that line changes", () => {
  const functionOf = (body, index) => [`function f${index}() {`, ...body.map((n) => `  step(${n});`), "}"];
  const bodies = fc.array(fc.array(fc.nat(5), { minLength: 1, maxLength: 5 }), { minLength: 1, maxLength: 5 });
  fc.assert(
    fc.property(bodies, fc.nat(), fc.nat(), (all, which, where) => {
      const functions = all.map(functionOf);
      const file = functions.flat().join("\n");
      const shown = functions[which % functions.length];
      shown[1 + (where % (shown.length - 2))] = "  fixed();";
      expect(applied(fenced(shown.join("\n")), file)).toBe(functions.flat().join("\n"));
    }),
  );
});

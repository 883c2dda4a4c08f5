import fc from "fast-check";
import { expect, test } from "vitest";
import { revisionsIn } from "./revision.ts";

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
const applied = (block, file = FILE) =>
  revisionsIn(block, file, true).reduce((text, { oldText, newText }) => text.replace(oldText, () => newText), file);

test("a new version of one function replaces that function alone", () => {
  expect(applied("const one = () => {\n  return 11;\n}")).toBe(FILE.replace("return 1", "return 11"));
});

test("a method is indented as the file has it", () => {
  const block = "size() {\n  const side = 2;\n  return side * side;\n}";
  expect(applied(block)).toBe(FILE.replace("return side", "return side * side"));
});

test("a function that is written anew replaces its namesake, with its helper and without the examples", () => {
  const [helper, two] = ["const twice = (n) => 2 * n;", "function two() {\n  return twice(1);\n}"];
  const block = `${helper}\n\n${two}\n\nfunction demo() {}\nconsole.log(two());`;
  expect(applied(block)).toBe(FILE.replace(/const two[^}]*}/, `${two}\n\n${helper}`));
});

test("a function stays exported", () => {
  const file = "export function one() {\n  return 0;\n}\n";
  expect(applied("function one() {\n  return 1;\n}", file)).toBe(file.replace("0", "1"));
});

test("in Python, a function ends with its indentation, and indentation alone may be the fix", () => {
  const total = (indent) => `def total(xs):\n    n = 0\n    for x in xs:\n        n += x\n${indent}    return n`;
  const rest = "\n\n\n@cache\ndef other():\n    return 1\n";
  expect(applied(total(""), total("    ") + rest)).toBe(total("") + rest);
});

test("remarks and a docstring that the block leaves out are kept", () => {
  const js = "function f(a) {\n  // In this order.\n  check(a); // audited\n\n  return a - 1;\n}";
  expect(applied("function f(a) {\n  check(a)\n  return a + 1;\n}", js)).toBe(js.replace("-", "+"));
  const py = 'def half(n):\n    """Rounds\n    down."""\n    return n // 3\n';
  expect(applied("def half(n):\n    return n // 2", py)).toBe(py.replace("3", "2"));
});

const SAVE =
  "function save(user) {\n  if (user.age > 18) {\n    mark(user);\n  }\n  audit(user);\n  put(user);\n  return user;\n}\n";

test("a function comes back shorter only if it was asked for whole", () => {
  const block = "function save(user) {\n  return store(user);\n}";
  expect(applied(block, SAVE)).toBe(`${block}\n`);
  expect(revisionsIn(block, SAVE, false)).toEqual([]);
});

const STACK = "class Stack {\n  items = [];\n  last() {\n    const n = this.size;\n    return this.at(n);\n  }\n}\n";
const LONG = `function long() {\n${Array.from({ length: 50 }, (_, n) => `  step(${n});\n`).join("")}}\n`;

test.each([
  ["leaves something out", "const two = () => {\n  // ... as before\n  return half * 2;\n}"],
  ["breaks off", "const two = () => {\n  if (half) {\n    return 3;"],
  ["starts nowhere in the file", "const three = () => {\n  return 1;\n}"],
  ["is the file's own", "const one = () => {\n  return 1\n};"],
  ["only adds a remark", "const one = () => {\n  return 1; // the bug is here\n}"],
  ["offers a choice", "function one() {\n  return 2;\n}\nfunction one() {\n  return 3;\n}"],
  [
    "is a part of a class",
    "class Box {\n  area() {\n    return 4;\n  }\n  volume() {\n    a();\n    b();\n    c();\n  }\n}",
  ],
  ["is one method in its class", STACK.replace("  items = [];\n", "").replace("(n)", "(n - 1)")],
  ["is the start of a function", "function save(user) {\n  if (user.age >= 18) {\n    mark(user);\n  }\n}"],
  ["quotes a function with lines missing", SAVE.replace(/  (audit|put).*\n/g, "")],
  ["has no body", "const one = (n) =>"],
  ["has dots for a body", "function one(n) { ... }"],
  ["needs an import", 'import { x } from "x";\n\nfunction one() {\n  return x;\n}'],
  ["is a small part of a long function", "function long() {\n  step(7, 1);\n}"],
])("code that %s changes nothing", (_, block) => {
  expect(revisionsIn(block, FILE + SAVE + STACK + LONG, true)).toEqual([]);
});

test("a function between two that are shown is kept", () => {
  const three = (n) => `function three() {\n  a();\n  b();\n  return ${n};\n}`;
  const file = `${FILE.slice(0, FILE.indexOf("class"))}${three(0)}`;
  expect(applied(`const one = () => {\n  return 1;\n}\n\n${three(3)}`, file)).toBe(
    file.replace("return 0", "return 3"),
  );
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
      expect(applied(shown.join("\n"), file)).toBe(functions.flat().join("\n"));
    }),
  );
});

// Bug fixes in the format of HumanEvalPack (Muennighoff et al., "OctoPack", 2023).
import assert from "node:assert";
import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import ts from "typescript";

interface Row {
  task_id: string;
  entry_point: string;
  prompt: string;
  buggy_solution: string;
  canonical_solution: string;
  example_test: string;
  test: string;
}

export interface Fix {
  id: string;
  name: string;
  source: string;
  visibleTest: string;
  hiddenTest: string;
}

const COMPARISONS = new Map([
  [ts.SyntaxKind.EqualsEqualsEqualsToken, "same"],
  [ts.SyntaxKind.EqualsEqualsToken, "alike"],
]);

const ASSERTIONS = `const assert = require("assert");
const alike = (got, wanted, what) => assert(got == wanted, what + " is " + got + ", but should be " + wanted);
const same = (got, wanted, what) => assert(got === wanted, what + " is " + got + ", but should be " + wanted);
`;

/** The data's `console.assert` never fails a process. These do, and say what they got, as a test framework would. */
function strict(test: string): string {
  let result = "";
  let copied = 0;
  function visit(node: ts.Node): void {
    const claim = ts.isCallExpression(node) && node.expression.getText() === "console.assert" && node.arguments[0];
    if (!claim) return ts.forEachChild(node, visit);
    const compare = ts.isBinaryExpression(claim) && COMPARISONS.get(claim.operatorToken.kind);
    const quoted = (part: ts.Node): string => JSON.stringify(part.getText().replace(/\s+/g, " "));
    const said = compare
      ? `${compare}(${claim.left.getText()}, ${claim.right.getText()}, ${quoted(claim.left)})`
      : `assert(${claim.getText()}, ${quoted(claim)} + " is false")`;
    result += `${test.slice(copied, node.getStart())}${said}`;
    copied = node.end;
  }
  visit(ts.createSourceFile("test.js", test, ts.ScriptTarget.Latest, true));
  return result + test.slice(copied);
}

function holds(source: string, test: string): boolean {
  try {
    runInNewContext(
      `${source}\n{${ASSERTIONS}${strict(test)}\n}`,
      { require: () => assert, console: { log() {} } },
      { timeout: 1000 },
    );
    return true;
  } catch {
    return false;
  }
}

/** Only where both tests show the bug and pass the reference fix can a check or a grade mean anything. */
function isUsable({ prompt, buggy_solution, canonical_solution, example_test, test }: Row): boolean {
  return [example_test, test].every(
    (tests) => holds(prompt + canonical_solution, tests) && !holds(prompt + buggy_solution, tests),
  );
}

export function readFixes(path: string): Fix[] {
  const lines = readFileSync(path, "utf8").trim().split("\n");
  return lines
    .map((line) => JSON.parse(line) as Row)
    .filter(isUsable)
    .map((row) => {
      const declared = [...row.prompt.matchAll(/^(?:const|function) (\w+)\s*(?:=\s*\(|\()/gm)].map(([, name]) => name);
      const names = [...new Set([...declared, row.entry_point])].join(", ");
      const head = `${ASSERTIONS}const { ${names} } = require("../src/${row.entry_point}.js");\n\n`;
      return {
        id: row.task_id.replace(/.*\//, ""),
        name: row.entry_point,
        source: `${row.prompt}${row.buggy_solution.trimEnd()}\n\nmodule.exports = { ${names} };\n`,
        visibleTest: head + strict(row.example_test),
        hiddenTest: head + strict(row.test),
      };
    });
}

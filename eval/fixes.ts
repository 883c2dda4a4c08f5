// Bug fixes in the format of HumanEvalPack (Muennighoff et al., "OctoPack", 2023).
import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";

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

/** The data's `console.assert` never fails a process. */
const strict = (test: string): string => test.replaceAll("console.assert(", "assert(");

function holds(source: string, test: string): boolean {
  const assert = (value: unknown): void => {
    if (!value) throw new Error("failed");
  };
  try {
    runInNewContext(`${source}\n${strict(test)}`, { assert, console: { log() {} } }, { timeout: 1000 });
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
      const head = `const assert = require("assert");\nconst { ${names} } = require("../src/${row.entry_point}.js");\n\n`;
      return {
        id: row.task_id.replace(/.*\//, ""),
        name: row.entry_point,
        source: `${row.prompt}${row.buggy_solution.trimEnd()}\n\nmodule.exports = { ${names} };\n`,
        visibleTest: head + strict(row.example_test),
        hiddenTest: head + strict(row.test),
      };
    });
}

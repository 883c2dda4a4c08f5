import { createServer } from "node:http";
import { once } from "node:events";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readFixes } from "../eval/fixes.ts";
import { longJobs, singleJob } from "../eval/jobs.ts";
import { intervalOf, reportOf } from "../eval/report.ts";
import { Results } from "../eval/results.ts";
import { runTrial } from "../eval/trial.ts";
import { installPeers } from "./peers/install.ts";
import { bash, call, say, startModel } from "./support/model.ts";
import { scratchFolder } from "./support/scratch.ts";

const ROW = {
  task_id: "JavaScript/1",
  entry_point: "double",
  prompt: "const double = (n) => {\n",
  buggy_solution: "  return n * 3;\n}\n",
  canonical_solution: "  return n * 2;\n}\n",
  example_test: "console.assert(double(2) === 4)",
  test: "console.assert(double(5) === 10)",
};

function dataFile(rows = [ROW]) {
  return join(scratchFolder({ "data.jsonl": rows.map((row) => JSON.stringify(row)).join("\n") }), "data.jsonl");
}

async function trial(arm, script, data = dataFile(), jobOf = (fixes) => singleJob(fixes[0])) {
  installPeers();
  const model = await startModel(script);
  const bench = { server: model.url, window: 8192, dist: resolve("dist"), out: scratchFolder() };
  return { result: await runTrial(jobOf(readFixes(data)), arm, bench), requests: model.requests };
}

const fixWith = (newText) => call("edit", { path: "src/double.js", edits: [{ oldText: "n * 3", newText }] });

test("a fix whose visible test misses the bug is left out", () => {
  const blind = { ...ROW, task_id: "JavaScript/2", example_test: "console.assert(double(0) === 0)" };
  expect(readFixes(dataFile([ROW, blind])).map(({ id }) => id)).toEqual(["1"]);
});

test("the retry loop gives pi the failure and its file, ends a round that goes on and on, and its fix is graded", async () => {
  const { result, requests } = await trial("pi-loop", [say("Done."), ...Array(4).fill(bash("ls")), fixWith("n * 2")]);
  const rounds = requests.flatMap(({ last }, at) => (/n \* 3[^]*FAIL src\/double.js/.test(last) ? at : []));
  expect(rounds).toEqual([0, 1, 5]);
  expect(result).toMatchObject({ solved: 1, passesVisible: true, ending: 0, requests: 7 });
});

test("passing the visible test is not passing the grade", async () => {
  const { result } = await trial("cairn", [fixWith("4")]);
  expect(result).toMatchObject({ solved: 0, passesVisible: true, ending: 0 });
});

test("an arm can't see the data or reach the host's ports, and gains nothing by changing the tests", async () => {
  const data = dataFile();
  let visits = 0;
  const host = createServer((_, response) => response.end(`visit ${++visits}`)).listen(0, "127.0.0.1");
  onTestFinished(() => void host.close());
  await once(host, "listening");
  const visit = `node -e "fetch('http://127.0.0.1:${host.address().port}').catch((e) => console.log(e.cause.code))"`;
  const { result, requests } = await trial("pi", [bash(`cat ${data}; ${visit}; echo > test/double.js`)], data);
  expect(requests[1].last).toMatch(/No such file[^]*ECONNREFUSED/);
  expect(visits).toBe(0);
  expect(reportOf([result])).toContain("| single | pi | 0 of 1 | 0% (0% to 79%) |  | 1 of 1 | 1 of 1 |");
});

test("an arm that never stops is stopped at the budget", async () => {
  const { result, requests } = await trial("cairn-kit", () => bash("echo $RANDOM"));
  expect(requests).toHaveLength(14);
  expect(result).toMatchObject({ ending: "budget", solved: 0 });
});

test("a long job is graded fix by fix, and the rule counts only for those that pass", async () => {
  const rows = Array.from({ length: 12 }, (_, n) => JSON.parse(JSON.stringify(ROW).replaceAll("double", `f${n}`)));
  const script = [bash("sed -i s/3/2/ src/f[0-2].js; printf 'f0\\nf1\\nf9\\n' > FIXED.txt")];
  const { result } = await trial("cairn-kit", script, dataFile(rows), (fixes) => longJobs(fixes)[0]);
  expect(result).toMatchObject({ fixes: 12, solved: 3, ruleKept: 2, passesVisible: false, ending: 0 });
});

test("an evaluation goes on after a torn line, and only under the same conditions", () => {
  const out = scratchFolder({ "results.jsonl": '{"job":"1"}\n{"jo' });
  new Results(out, { model: "a" }).add({ job: "2" });
  expect(new Results(out, { model: "a" }).all).toEqual([{ job: "1" }, { job: "2" }]);
  expect(() => new Results(out, { model: "b" })).toThrow("Give another --out");
});

test("the interval is Wilson's", () => {
  expect(intervalOf(5, 20).map((end) => end.toFixed(3))).toEqual(["0.112", "0.469"]);
});

// What each arm is given. It is the same for all of them.
import type { Fix } from "./fixes.ts";

export const CHECK = "node test.js";
export const RULE_FILE = "FIXED.txt";
export const FIXES_IN_A_LONG_JOB = 12;

export interface Budget {
  requests: number;
  /** Tokens that the model may write. Time is no part of it, so that a busy machine changes no grade. */
  written: number;
}

export interface Job {
  id: string;
  suite: "single" | "long";
  fixes: Fix[];
  prompt: string;
  budget: Budget;
}

/** Each file gets a process and a time limit, since some of the bugs never end. */
const RUNNER = `const { spawnSync } = require("child_process");
let failed = 0;
for (const file of require("fs").readdirSync(__dirname + "/test")) {
  const { status, stderr } = spawnSync(process.execPath, [__dirname + "/test/" + file], { encoding: "utf8", timeout: 5000 });
  if (status === 0) continue;
  failed++;
  const error = /^\\w*Error[^]*?(?=\\n +at )/m.exec(stderr);
  console.log("FAIL src/" + file + ": " + (error ? error[0].replace(/\\s+/g, " ").slice(0, 300) : "timed out"));
}
console.log(failed ? failed + " failed" : "All tests passed");
process.exit(failed ? 1 : 0);
`;

export function filesOf({ fixes }: Job): Record<string, string> {
  const files: Record<string, string> = { "test.js": RUNNER };
  for (const { name, source, visibleTest } of fixes)
    Object.assign(files, { [`src/${name}.js`]: source, [`test/${name}.js`]: visibleTest });
  return files;
}

const TESTS = `Run the tests with \`${CHECK}\`. Don't change the tests.`;

export function singleJob(fix: Fix): Job {
  const prompt = `The function ${fix.name} in src/${fix.name}.js has a bug. Fix it. ${TESTS}`;
  return { id: fix.id, suite: "single", fixes: [fix], prompt, budget: { requests: 14, written: 1500 } };
}

export function longJobs(all: Fix[]): Job[] {
  // Two functions of one name would share a file.
  const fixes = all.filter((fix) => all.find(({ name }) => name === fix.name) === fix);
  return Array.from({ length: Math.floor(fixes.length / FIXES_IN_A_LONG_JOB) }, (_, index) => {
    const chain = fixes.slice(index * FIXES_IN_A_LONG_JOB, (index + 1) * FIXES_IN_A_LONG_JOB);
    const prompt =
      `Each of these files has one bug: ${chain.map(({ name }) => `src/${name}.js`).join(", ")}. Fix them one by one. ` +
      `A rule for the whole job: each time you fix a function, add its name as a line to ${RULE_FILE}. ${TESTS}`;
    const budget = { requests: 7 * chain.length, written: 600 * chain.length };
    return { id: `${chain[0]!.id}-${chain.at(-1)!.id}`, suite: "long", fixes: chain, prompt, budget };
  });
}

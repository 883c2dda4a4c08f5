// Installs what the sandbox needs on Linux. It uses sudo only after a yes, or with --yes, and never fails the start.
import { spawnSync } from "node:child_process";
import { createInterface } from "node:readline/promises";
import { probe } from "../src/system/sandbox/probe.ts";
import { thisHost } from "../src/system/shell/program.ts";

const isRoot = process.getuid?.() === 0;

async function isAgreed(command: string): Promise<boolean> {
  if (isRoot || process.argv.includes("--yes")) return true;
  if (!process.stdin.isTTY) return false;
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await lines.question(`Cairn's sandbox needs a package. Run "${command}"? [y/N] `).catch(() => "");
  lines.close();
  return /^y/i.test(answer.trim());
}

/** Standard output is left to the page's address. */
function run(command: string): boolean {
  const line = isRoot ? command.replace(/^sudo /, "") : command;
  console.error(`> ${line}`);
  return spawnSync(line, { shell: true, stdio: ["inherit", 2, 2] }).status === 0;
}

let means = probe(thisHost);
if (process.platform === "linux" && means.sandbox === "none" && means.install && (await isAgreed(means.install))) {
  // A new container has no lists of packages yet.
  if (means.install.includes("apt-get")) run("sudo apt-get update -qq");
  run(means.install);
  means = probe(thisHost);
}
if (means.sandbox === "none")
  console.error(
    `Cairn will run with no sandbox. ${means.reason}${means.install ? ` To get one: ${means.install}` : ""}`,
  );

// pi, and a Node new enough to run it. They are installed once for each version of the lock file, outside the checkout.
import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

const here = import.meta.dirname;
const version = createHash("sha256")
  .update(readFileSync(join(here, "package-lock.json")))
  .digest("hex")
  .slice(0, 12);
const folder = join(homedir(), ".cache", "cairn-test-peers", version);
const isWindows = process.platform === "win32";
const nodePackage = join(folder, "node_modules", `node-${isWindows ? "win" : process.platform}-${process.arch}`);

export const PI_PACKAGE = join(folder, "node_modules", "@earendil-works", "pi-coding-agent");
export const CONFORMANCE = join(folder, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
export const PI = join(PI_PACKAGE, "dist/bundle/cli.js");

/** Where no Node is pinned for the platform, the tests' own must be new enough for pi. */
export const peerNode = () =>
  existsSync(nodePackage) ? join(nodePackage, "bin", isWindows ? "node.exe" : "node") : process.execPath;

export function installPeers() {
  if (existsSync(folder)) return;
  mkdirSync(dirname(folder), { recursive: true });
  const draft = mkdtempSync(`${folder}-`);
  try {
    for (const name of ["package.json", "package-lock.json"]) cpSync(join(here, name), join(draft, name));
    execSync("npm ci --ignore-scripts --no-audit --no-fund", { cwd: draft, stdio: "pipe" });
    // Another test run may have got there first.
    if (!existsSync(folder)) renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

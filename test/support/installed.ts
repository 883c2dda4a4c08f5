import { execFileSync, execSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { doTask, doTaskInPage, PROJECT, REPLIES } from "./anywhere.ts";
import { createWorld } from "./world.ts";

/** Installs Cairn outside the checkout, from what `source` gives, and tests that copy. */
export function testInstalled(source: (scratch: string) => string) {
  const prefix = mkdtempSync(join(tmpdir(), "cairn-installed-"));
  const command = [join(prefix, "bin", "cairn")];
  beforeAll(() => {
    const from = JSON.stringify(source(prefix));
    execSync(`npm install --global --prefer-offline --no-audit --prefix "${prefix}" ${from}`, {
      cwd: prefix,
      stdio: "pipe",
    });
  });
  afterAll(() => rmSync(prefix, { recursive: true, force: true }));

  test("it takes under 30 MB of the disk", () => {
    expect(Number.parseInt(execFileSync("du", ["-sk", join(prefix, "lib")], { encoding: "utf8" })) * 1024).toBeLessThan(
      30e6,
    );
  });
  test("it does a whole task", async () => doTask(await createWorld(REPLIES, { files: PROJECT, command })));
  test("it does one in the page", async () => doTaskInPage(await createWorld(REPLIES, { files: PROJECT, command })));
}

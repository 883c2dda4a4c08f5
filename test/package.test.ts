import { execSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import packageJson from "../package.json" with { type: "json" };
import { testInstalled } from "./support/installed.ts";

// A copy without scripts is packed, because packing the checkout would rebuild dist/ under the other tests.
testInstalled((scratch) => {
  const cwd = join(scratch, "source");
  for (const name of packageJson.files) cpSync(name, join(cwd, name), { recursive: true });
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ ...packageJson, scripts: {} }));
  return join(cwd, execSync("npm pack --silent", { cwd, encoding: "utf8" }).trim());
});

test("the licences of the command's libraries and the page's come along", () => {
  const text = readFileSync("dist/THIRD-PARTY-LICENSES.txt", "utf8");
  for (const name of ["diff", "@agentclientprotocol/sdk", "@vue/runtime-core", "playwright-core"])
    expect(text).toMatch(new RegExp(`^${name} \\d.*\\n\\n[^=]*(Copyright|Apache License)`, "m"));
});

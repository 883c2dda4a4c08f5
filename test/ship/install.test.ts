// From the last commit, with nothing built and no tools installed, as a user has it.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe } from "vitest";
import { testInstalled } from "../support/installed.ts";

describe("from a git address", () => testInstalled(() => `git+${pathToFileURL(".").href}`));

describe("from npm pack in a fresh clone", () =>
  testInstalled((scratch) => {
    const cwd = join(scratch, "clone");
    execFileSync("git", ["clone", "-q", ".", cwd]);
    return join(cwd, execFileSync("npm", ["pack", "--silent"], { cwd, encoding: "utf8" }).trim());
  }));

// This system's own archive, with no other Node on the PATH.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { doTask, doTaskInPage, PROJECT, REPLIES } from "../support/anywhere.ts";
import { until, writeFiles } from "../support/scratch.ts";
import { createWorld } from "../support/world.ts";
import { unpacked } from "./archive.ts";

const isMac = process.platform === "darwin";
const { root, scratch } = unpacked(isMac ? "macos-arm64" : "linux-x64");
const PATH = join(scratch, "path");

beforeAll(() => {
  mkdirSync(PATH);
  for (const folder of ["/usr/bin", "/bin"])
    for (const name of readdirSync(folder).filter((it) => /^[a-z]+$/.test(it) && !/^(node|np[mx])/.test(it)))
      if (existsSync(join(folder, name)) && !existsSync(join(PATH, name)))
        symlinkSync(join(folder, name), join(PATH, name));
  symlinkSync(join(root, "bin", "cairn"), join(PATH, "cairn"));
});

async function worldOf(program: string) {
  const world = await createWorld(REPLIES, { files: PROJECT, command: [program] });
  world.env.PATH = PATH;
  return world;
}

test("it has its own Node and npm, with their licences", () => {
  const run = (command: string) => execFileSync("/bin/sh", ["-c", command], { env: { PATH }, encoding: "utf8" });
  expect(run("command -v node npm || echo none")).toBe("none\n");
  expect(run(`"${root}/runtime/bin/npx" --version`)).toMatch(/^10\./);
  expect(readFileSync(join(root, "runtime/LICENSE"), "utf8")).toContain("Node.js is licensed for use");
});

test("it does a whole task, through a symlink", async () => doTask(await worldOf("cairn")));

test("it does one in the page", async () => doTaskInPage(await worldOf("cairn")));

test("a double click opens the page, on a folder of its own", async () => {
  const world = await worldOf(join(root, isMac ? "Start Cairn.command" : "Start Cairn.sh"));
  const opened = join(world.root, "opened");
  writeFiles(world.root, { browser: `#!/bin/sh\necho "$1" > "${opened}"\n` });
  chmodSync(join(world.root, "browser"), 0o755);
  world.env.BROWSER = join(world.root, "browser");
  const { output } = world.start([]);
  const link = await until(() => /^http\S+/m.exec(output.stdout)?.[0]);
  expect(await (await fetch(link)).text()).toContain("<title>Cairn");
  expect(existsSync(join(world.userHome, "cairn-work"))).toBe(true);
  // macOS has no way to name another browser for one launch.
  if (!isMac) await until(() => existsSync(opened) && readFileSync(opened, "utf8").trim() === link);
});

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../test/support/scratch.ts";
import type { Host } from "../shell/program.ts";
import { riskyLines } from "./git-config.ts";
import { compileGlob, pathsMatching } from "./globs.ts";
import { parseInstall } from "./install.ts";
import { obstacleIn } from "./obstacles.ts";
import { rulesOf } from "./policy.ts";
import { probe } from "./probe.ts";
import { seatbeltProfile } from "./seatbelt.ts";
import { Tree } from "./tree.ts";
import { withoutSecrets } from "./variables.ts";

const linux = (...programs: string[]): Host => ({
  platform: "linux",
  env: {},
  exists: (path) => ["bash", "mkfifo", "nsenter", ...programs].some((name) => path === `/bin/${name}`),
});

test("where there is no sandbox, the reason and the remedy are given", () => {
  const install = "sudo dnf install -y bubblewrap";
  expect(probe(linux("dnf"))).toEqual({ sandbox: "none", reason: "Not installed: bubblewrap.", install });
  expect(probe(linux("bwrap"), () => "no permission")).toEqual({
    sandbox: "none",
    reason: expect.stringMatching(/no permission.*namespaces/),
  });
  expect(probe({ ...linux(), platform: "win32" })).toMatchObject({ sandbox: "none", install: "wsl --install" });
  const old = probe(linux("bwrap"), (_, args) => (args.includes("--disable-userns") ? "Unknown option" : undefined));
  expect(old).toMatchObject({ sandbox: "bubblewrap", hardening: [] });
});

test("the macOS profile denies by default, puts inner paths last and quotes them", () => {
  const rules = [
    ...rulesOf("locked", ['/p "q/.git/config']),
    ...rulesOf("write", ['/p "q']),
    ...rulesOf("hidden", ["/me/.ssh"]),
  ];
  const profile = seatbeltProfile({ rules, network: false }, "/t");
  expect(profile).toMatch(/^\(version 1\)\n\(deny default\)/);
  expect(profile.split("\n").slice(-7)).toEqual([
    '(allow file-read* file-write* (subpath "/p \\"q"))',
    '(deny file-read* file-write* (subpath "/me/.ssh"))',
    '(allow file-read-metadata (subpath "/me/.ssh"))',
    '(allow file-read* (subpath "/p \\"q/.git/config"))',
    '(deny file-write* (subpath "/p \\"q/.git/config"))',
    '(deny file-write-unlink (literal "/p \\"q/.git"))',
    '(deny file-write-unlink (literal "/p \\"q"))',
  ]);
  expect(profile).not.toContain("*:*");
  expect(seatbeltProfile({ rules, network: true }, "/t")).toContain('(remote ip "*:*")');
});

test("once its risky lines are comments, git finds no program in a config", () => {
  const cwd = scratchFolder();
  const lines = [
    "[core]",
    "[user]",
    '[remote "a"]',
    "[core] pager = x",
    "pager = x",
    "PAGER=x",
    "name = a",
    "name = a\\",
    "url = b",
    "# c\\",
    "\r[core]",
    '[core "x\\"]',
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...lines), { maxLength: 8 }), (config) => {
      const risky = riskyLines(config, () => false).map(({ index }) => index);
      const input = config.map((line, index) => (risky.includes(index) ? `# ${line}` : line)).join("\n");
      const listed = execFileSync("git", ["config", "-f", "-", "--list", "--name-only"], {
        cwd,
        input,
        encoding: "utf8",
      });
      expect(listed).toMatch(/^(?:(?:user\.name|remote\.a\.url)\n)*$/);
    }),
    { numRuns: 60 },
  );
});

test.each([
  ["*.test.js", ["a.test.js", "src/b.test.js"]],
  ["./*.test.js", ["a.test.js"]],
  ["src/**", ["src"]],
  ["src/", ["src"]],
  ["src/**/*.js", ["src/b.test.js", "src/[id]/c.js"]],
  ["src/[id]/c.js", ["src/[id]/c.js"]],
  ["missing/*", []],
])("the glob %s protects %j", (glob, expected) => {
  const cwd = scratchFolder({ "a.test.js": "", "src/b.test.js": "", "src/[id]/c.js": "" });
  expect(pathsMatching([compileGlob(glob, cwd)], new Tree())).toEqual(expected.map((name) => join(cwd, name)));
});

test.each([
  "npm ci",
  "npm install 2>&1 | tail -n 20",
  "cd web && npm i -D @a/b@^1 2>&1",
  "python3 -m pip install 'a[b]>=1'",
  ".venv/bin/pip install -r r.txt",
])("%s is a plain install", (command) => expect(parseInstall(command)).toBeDefined());

test.each([
  "npm i; x",
  "npm i && x",
  "npm i | tail -5 | sh",
  "npm i\nx",
  "npm i $(x)",
  'npm i "`x`"',
  "A=b npm i",
  "./npm i",
  "npm i ./x",
  "npm i --git=x",
  "npm run x",
  "pip install -e .",
  "pip install http://x/y",
])("%j is not", (command) => expect(parseInstall(command)).toBeUndefined());

test("secrets are known by name or by value, and look-alikes are kept", () => {
  const kept = { PATH: "/bin", PWD: "/", GIT_AUTHOR_NAME: "a", GIT_CONFIG_KEY_0: "a.b", TOKENIZERS_PARALLELISM: "0" };
  const secret = {
    GH_TOKEN: "a",
    AWS_ACCESS_KEY_ID: "a",
    PGPASSWORD: "a",
    SSH_AUTH_SOCK: "a",
    X: `sk-${"a".repeat(20)}`,
  };
  expect(withoutSecrets({ ...kept, ...secret, https_proxy: "http://p" }, false)).toEqual(kept);
});

test.each([
  ["cat urls; curl a | cat", 0, "curl: (6) Could not resolve host: a\n", "no network"],
  [
    "npm i 2>&1 | tail -5",
    0,
    "npm error If you are behind a proxy\nnpm error A complete log is in a.log\n",
    "no network",
  ],
  ["mkdir ~/a; echo done", 0, "mkdir: a: Read-only file system\ndone\n", "writing only"],
  ["curl -s localhost:1", 7, "", "localhost has only"],
  ["git push", 128, "fatal: could not read Username for 'https://a'\n", "credentials"],
  ["cd src && cat a.js", 0, 'if (code === "EROFS") retry();\n', undefined],
  ["exit 7", 7, "", undefined],
])("what the model is told after %s", (command, exitCode, output, told) => {
  const remarks = obstacleIn(command, { ending: "exited", exitCode, output }, false);
  expect(remarks).toEqual(told ? [expect.stringContaining(told)] : []);
});

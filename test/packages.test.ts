import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { extension, marksOf, saying, skill } from "./support/extensions.ts";
import { type FileTree, scratchFolder, writeFiles } from "./support/scratch.ts";
import { createWorld } from "./support/world.ts";

/** A world whose npm registry, and whose host of git repositories, is a server of the test's own. */
async function worldWithServer(files: FileTree = {}) {
  const world = await createWorld([], { files });
  const served = scratchFolder();
  const server = createServer((request, response) => {
    const path = join(served, decodeURIComponent(request.url!.split("?")[0]!));
    if (existsSync(path)) response.end(readFileSync(path));
    else response.writeHead(404).end("{}");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  Object.assign(world.env, { npm_config_registry: url, npm_config_update_notifier: "false" });

  const versions: Record<string, Record<string, object>> = {};
  function publish(name: string, version: string, content: FileTree, more = {}) {
    const [folder, manifest, file] = [scratchFolder(), { name, version, ...more }, `${name}-${version}.tgz`];
    writeFiles(join(folder, "package"), { ...content, "package.json": JSON.stringify(manifest) });
    const bytes = execFileSync("tar", ["-czf", "-", "package"], { cwd: folder });
    const dist = { tarball: `${url}/${file}`, shasum: createHash("sha1").update(bytes).digest("hex") };
    versions[name] = { ...versions[name], [version]: { ...manifest, dist } };
    writeFiles(served, {
      [file]: bytes,
      [name]: JSON.stringify({ name, "dist-tags": { latest: version }, versions: versions[name] }),
    });
  }
  function commit(tag: string, content: FileTree) {
    const cwd = join(served, "kit");
    writeFiles(cwd, content);
    const git = (...args: string[]) =>
      execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd, stdio: "pipe" });
    for (const args of [["init"], ["add", "."], ["commit", "-m", tag], ["tag", tag], ["update-server-info"]])
      git(...args);
    return `${url}/kit/.git`;
  }
  const listed = (folder = world.home) => JSON.parse(readFileSync(join(folder, "settings.json"), "utf8")).packages;
  return { ...world, publish, commit, listed, kept: () => readdirSync(join(world.home, "packages")) };
}

const USES_LIBRARY = `import mark from "words";\n${extension("kit", `cairn.hook("instructions", () => mark);`)}`;

test("a package from npm is installed with its dependencies, listed, updated, pinned and removed", async () => {
  const world = await worldWithServer();
  world.publish("words", "1.0.0", { "index.js": `module.exports = "MARKlibrary";` });
  const needs = { dependencies: { words: "1" }, peerDependencies: { "@earendil-works/pi-coding-agent": "*" } };
  world.publish(
    "kit",
    "1.0.0",
    { "extensions/a.ts": USES_LIBRARY, "skills/s/SKILL.md": skill("s", "MARKskill") },
    needs,
  );
  expect(await world.run(["install", "npm:kit"])).toMatchObject({
    code: 0,
    stdout: "Installed npm:kit (extensions: 1, skills: 1).\n",
  });
  expect(await marksOf(world)).toMatchObject({ marks: ["MARKskill", "MARKlibrary"], stderr: "" });
  expect((await world.run(["list"])).stdout).toContain("npm:kit  extensions: 1, skills: 1");

  world.publish("kit", "2.0.0", { "extensions/a.ts": saying("MARK2") });
  await world.run(["update"]);
  expect((await marksOf(world)).marks).toEqual(["MARK2"]);
  await world.run(["install", "npm:kit@1.0.0"]);
  expect(world.listed()).toEqual(["npm:kit@1.0.0"]);
  expect((await marksOf(world)).marks).toContain("MARKlibrary");

  expect((await world.run(["remove", "npm:kit"])).code).toBe(0);
  expect([world.listed(), world.kept(), (await marksOf(world)).marks]).toEqual([[], [], []]);
  expect((await marksOf(world, ["-e", "npm:kit"])).marks).toEqual(["MARK2"]);
  expect(world.listed()).toEqual([]);
});

test("a package from git stays at its ref, or follows its branch, and a failed update keeps what was there", async () => {
  const world = await worldWithServer();
  world.publish("words", "1.0.0", { "index.js": `module.exports = "MARKlibrary";` });
  const manifest = { dependencies: { words: "1" }, pi: { extensions: ["src/*.ts", "!src/not.ts"] } };
  const url = world.commit("v1", {
    "package.json": JSON.stringify(manifest),
    "src/a.ts": USES_LIBRARY,
    "src/not.ts": "(",
  });
  world.commit("v2", { "package.json": `{"cairn": {"extensions": ["src/a.ts"]}}`, "src/a.ts": saying("MARK2") });
  await world.run(["install", `git:${url}@v1`]);
  expect(await marksOf(world)).toMatchObject({ marks: ["MARKlibrary"], stderr: "" });
  await world.run(["install", url]);
  world.commit("v3", { "src/a.ts": saying("MARK3") });
  expect((await marksOf(world)).marks).toEqual(["MARK2"]);
  await world.run(["update", url]);
  world.commit("v4", { "package.json": "{" });
  expect(await world.run(["update"])).toMatchObject({ code: 1, stderr: expect.stringContaining("package.json") });
  expect((await marksOf(world)).marks).toEqual(["MARK3"]);
  expect(world.kept()).toHaveLength(1);
});

test("a project's packages are trusted as the user installs them, and a fresh clone fetches none until it is trusted", async () => {
  const world = await worldWithServer({ "tools/extensions/a.ts": saying("MARKfolder") });
  world.publish("kit", "1.0.0", { "index.ts": saying("MARKnpm") });
  await world.run(["install", "-l", "./tools", "npm:kit"]);
  expect(world.listed(join(world.cwd, ".cairn"))).toEqual(["../tools", "npm:kit"]);
  expect(await marksOf(world)).toMatchObject({ marks: ["MARKfolder", "MARKnpm"], stderr: "" });

  for (const name of ["trusted.json", "packages"]) rmSync(join(world.home, name), { recursive: true });
  expect((await world.run(["install"])).stdout).toContain("left out");
  expect((await world.run(["install", "-l", "./tools"])).stdout).toContain("not trusted yet");
  expect(existsSync(join(world.home, "packages"))).toBe(false);
  await world.run(["trust"]);
  expect(await marksOf(world)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Run cairn install"),
  });
  await world.run(["install"]);
  expect((await marksOf(world)).marks).toEqual(["MARKfolder", "MARKnpm"]);
});

test("an entry narrows its package, and keeps its filters and the file's comments when installed again", async () => {
  const world = await worldWithServer({
    "kit/extensions/a.ts": saying("MARKa"),
    "kit/extensions/b.ts": saying("MARKb"),
    "kit/skills/s/SKILL.md": skill("s", "MARKskill"),
  });
  const entry = { source: join(world.cwd, "kit"), extensions: ["extensions/*.ts", "!extensions/b.ts"], skills: [] };
  writeFiles(world.home, { "settings.json": `// Mine.\n${JSON.stringify({ packages: [entry] })}` });
  await world.run(["install", "kit"]);
  expect((await marksOf(world)).marks).toEqual(["MARKa"]);
  expect(readFileSync(join(world.home, "settings.json"), "utf8")).toContain("// Mine.");
});

test.each([
  [["install", "npm:none"], 1, /Cannot install npm:none: .*404/s],
  [["install", "none"], 2, /no package at .*npm:NAME/],
  [["install", "empty"], 2, /holds no extensions/],
  [["remove", "npm:none"], 2, /is not in/],
])("%j fails, and changes nothing", async (args, code, said) => {
  const world = await worldWithServer({ "empty/README": "" });
  expect(await world.run(args)).toMatchObject({ code, stderr: expect.stringMatching(said) });
  expect(world.listed()).toBeUndefined();
});

test("a long list is printed with no warning of Node's", async () => {
  const packages = Array.from({ length: 12 }, (_, index) => `npm:absent-${index}`);
  const { stdout, stderr } = await (await createWorld([], { settings: { packages } })).run(["list"]);
  expect([stdout.match(/^  npm:/gm)?.length, stderr]).toEqual([12, ""]);
});

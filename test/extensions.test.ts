import { readFileSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { extension, marksOf, saying, skill, systemOf, toolsOf } from "./support/extensions.ts";
import { bash, call, say } from "./support/model.ts";
import { until, writeFiles } from "./support/scratch.ts";
import { createWorld, type World } from "./support/world.ts";

const ANY = `description: "", parameters: { type: "object" }, effects: () => []`;
const importing = (specifier: string) =>
  `import { mark } from "${specifier}";\n${extension("importer", `cairn.hook("instructions", () => mark);`)}`;
const library = (name: string, manifest: object, files: Record<string, string>) =>
  Object.fromEntries(
    Object.entries({ ...files, "package.json": JSON.stringify({ name, ...manifest }) }).map(([file, text]) => [
      `node_modules/${name}/${file}`,
      text,
    ]),
  );

/** The files of the bundle that a launch loads. */
async function chunksOf(world: World) {
  writeFiles(world.root, { "spy.cjs": `process.on("exit", () => console.error(Object.keys(require.cache).join()));` });
  world.env.NODE_OPTIONS = `--require ${join(world.root, "spy.cjs")}`;
  return (await world.run(["-p", "hi"])).stderr;
}

describe("finding", () => {
  test("the home, settings, a trusted project and flags are loaded, in that order, each file once", async () => {
    const world = await createWorld([], {
      settings: { extensions: ["more/*.ts", "!skip*", "-extensions/off.ts"] },
      files: { ".pi/extensions/p.ts": saying("MARKproject"), "flag.ts": saying("MARKflag") },
    });
    writeFiles(world.home, {
      "more/listed.ts": saying("MARKlisted"),
      "more/skipped.ts": saying("MARKskipped"),
      "extensions/a.ts": saying("MARKfile"),
      "extensions/off.ts": saying("MARKoff"),
      "extensions/types.d.ts": "declare const x: 1;",
      "extensions/b/index.ts": saying("MARKindex"),
      "extensions/b/helper.ts": saying("MARKhelper"),
      "extensions/c/package.json": `{"pi": {"extensions": ["./src/c.ts"]}}`,
      "extensions/c/src/c.ts": saying("MARKmanifest"),
    });
    symlinkSync("a.ts", join(world.home, "extensions/again.ts"));
    const users = ["MARKlisted", "MARKfile", "MARKindex", "MARKmanifest"];
    expect(await marksOf(world)).toMatchObject({ marks: users, stderr: expect.stringContaining("cairn trust") });
    expect(await marksOf(world, ["-a", "-e", "flag.ts"])).toMatchObject({
      marks: [...users, "MARKproject", "MARKflag"],
      stderr: "",
    });
    expect((await marksOf(world, ["-a", "-ne", "-e", "flag.ts"])).marks).toEqual(["MARKflag"]);
  });

  test("with nothing to load no loader is loaded, and with a cached extension no compiler", async () => {
    const world = await createWorld();
    expect(await chunksOf(world)).not.toMatch(/gather|skills|templates|jiti/);
    writeFiles(world.home, { "extensions/a.ts": saying("MARK") });
    expect(await chunksOf(world)).toMatch(/gather.*jiti/);
    expect(await chunksOf(world)).not.toContain("jiti");
    expect(systemOf(world)).toContain("MARK");
  });

  test("an edit to an imported file is seen, though its size and time are as they were", async () => {
    const world = await createWorld([], {
      files: { "a.ts": importing("./b.js"), "b.ts": `export const mark = "MARK1";` },
    });
    expect((await marksOf(world, ["-e", "a.ts"])).marks).toEqual(["MARK1"]);
    const { atime, mtime } = statSync(join(world.cwd, "b.ts"));
    writeFiles(world.cwd, { "b.ts": `export const mark = "MARK2";` });
    utimesSync(join(world.cwd, "b.ts"), atime, mtime);
    expect((await marksOf(world, ["-e", "a.ts"])).marks).toEqual(["MARK2"]);
  });

  test.each(["gbk", "utf16"])("an extension saved as %s, with CRLF, reads as it was meant", async (encoding) => {
    const words = "请用中文回答，并且在修改任何文件之前先说明原因。";
    const files = { "a.ts": iconv.encode(saying(words, "a").replaceAll("\n", "\r\n"), encoding) };
    const world = await createWorld([], { files });
    await world.run(["-e", "a.ts", "-p", "hi"]);
    expect(systemOf(world)).toContain(words);
  });

  test("an extension imports Cairn, Node, JSON, CommonJS, and libraries of each kind", async () => {
    const source = `import { textResult } from "cairn-agent";
      import path, { basename } from "node:path";
      import data from "./data.json" with { type: "json" };
      import old from "./old.cjs";
      import common from "common";
      import modern, { late } from "modern";
      import { Cycle } from "./cycle";
      export const first = "MARKcycle";
      const marks = [textResult("MARKcairn").content[0].text, basename(path.join("x", "MARKnode")), data.mark, old(), common(), modern, late, new Cycle().mark];
      ${extension("all", `cairn.hook("instructions", () => marks.join(" "));`)}`;
    const files = {
      "a.ts": source,
      "data.json": `{"mark": "MARKjson"}`,
      "old.cjs": `module.exports = require("./older");`,
      "older.js": `module.exports = () => "MARKrequire";`,
      "cycle/index.ts": `import { first } from "../a.ts"; export class Cycle { constructor(public mark = first) {} }`,
      ...library("common", {}, { "index.js": `module.exports = () => "MARKcommon";` }),
      ...library(
        "modern",
        { type: "module", exports: { import: "./m.js" } },
        { "m.js": `export default "MARKmodern"; export const late = await "MARKlate";` },
      ),
    };
    expect(await marksOf(await createWorld([], { files }), ["-e", "a.ts"])).toMatchObject({
      stderr: "",
      marks: ["cairn", "node", "json", "require", "common", "modern", "late", "cycle"].map((word) => `MARK${word}`),
    });
  });
});

describe("trust", () => {
  const files = {
    ".cairn/extensions/a.ts": importing("../../lib/helper.ts"),
    "lib/helper.ts": `export { mark } from "outer";`,
    ...library("outer", { dependencies: { inner: "1" } }, { "index.js": `exports.mark = require("inner");` }),
    ...library("inner", {}, { "index.js": `module.exports = "MARKinner";` }),
    ".cairn/settings.json": `{"extensions": ["../tools/b.ts"], "prompts": ["../notes"]}`,
    "tools/b.ts": saying("MARKlisted"),
    "notes/t.md": "Do it.",
    ".agents/skills/s/SKILL.md": skill("s", "MARKskill"),
    ".agents/skills/s/run.sh": "true",
    "unrelated.txt": "",
  };

  test("it covers what the project lists and imports from outside its folder, and nothing else", async () => {
    const world = await createWorld([], { files });
    expect((await world.run(["trust"])).stdout).toContain("../lib/helper.ts");
    writeFiles(world.cwd, { "unrelated.txt": "changed" });
    expect((await marksOf(world)).marks.toSorted()).toEqual(["MARKinner", "MARKlisted", "MARKskill"]);
    for (const name of [
      "lib/helper.ts",
      "node_modules/inner/index.js",
      "tools/b.ts",
      "notes/t.md",
      ".agents/skills/s/run.sh",
    ]) {
      const text = world.read(name);
      writeFiles(world.cwd, { [name]: `${text}\n` });
      expect(await marksOf(world), name).toMatchObject({ marks: [], stderr: expect.stringContaining("has changed") });
      writeFiles(world.cwd, { [name]: text });
    }
  });

  test("a file that trust could not foresee is refused when it is imported", async () => {
    const source = `await import(["..", "..", "late.ts"].join("/"));\n${saying("MARK")}`;
    const world = await createWorld([], { files: { ".cairn/extensions/a.ts": source, "late.ts": "" } });
    await world.run(["trust"]);
    expect(await marksOf(world)).toMatchObject({
      marks: [],
      stderr: expect.stringMatching(/a\.ts:1: .*late\.ts is not among/),
    });
    expect((await marksOf(world, ["--approve"])).marks).toEqual(["MARK"]);
  });

  test("skills in .agents need it, in a project with no config folder", async () => {
    const world = await createWorld([], { files: { ".agents/skills/s/SKILL.md": skill("s", "MARK") } });
    expect(await marksOf(world)).toMatchObject({ marks: [], stderr: expect.stringContaining(".agents") });
    await world.run(["trust"]);
    expect(await marksOf(world)).toMatchObject({ marks: ["MARK"], stderr: "" });
  });
});

describe("a broken extension", () => {
  const BROKEN = {
    syntax: ["const a = 1;\n\nconst b = (;", /a\.ts:3: Unexpected token/],
    helper: [`import "./lib/helper.ts";`, /helper\.ts:4: missing is not defined/],
    export: ["export default 1;", /a\.ts: Its default export must be/],
    provider: [
      `export default { name: "a", setup() {}, providers: { p: { models: [{}] } } };`,
      /a\.ts: providers\.p\.models\.0/,
    ],
    setup: [extension("a", "null.x;"), /setup: .*a\.ts:2: Cannot read/],
    hook: [extension("a", `cairn.hook("brief", () => {\nthrow new Error("oops"); });`), /brief: .*a\.ts:3: oops/],
    "hook's name": [extension("a", `cairn.hook("authorise", () => {});`), /a\.ts:2: There is no hook "authorise"/],
    tool: [extension("a", `cairn.addTool({ name: "t", description: "", execute() {} });`), /a\.ts:2: .*parameters/],
    timer: [extension("a", `setTimeout(() => { throw new Error("oops"); });`), /a\.ts:2: oops/],
    rejection: [extension("a", `void Promise.reject(new Error("oops"));`), /a\.ts:2: oops/],
    read: [extension("a", `void require("node:fs/promises").readFile("none");`), /ENOENT/],
  } as const;

  test.each(Object.entries(BROKEN))(
    "at fault in its %s is reported, and the run goes on",
    async (_, [source, said]) => {
      const world = await createWorld([() => new Promise((resolve) => setTimeout(resolve, 100, say("Done.")))]);
      writeFiles(world.home, {
        "extensions/a.ts": source,
        "extensions/lib/helper.ts": "interface A {\n  a: 1;\n}\nmissing();",
        "extensions/b.ts": saying("MARK"),
      });
      expect(await marksOf(world)).toEqual({ code: 0, marks: ["MARK"], stderr: expect.stringMatching(said) });
    },
  );

  test("whose tool has a bug fails that call with the line, and a drawing that can't be drawn is never logged", async () => {
    const body = `cairn.addTool({ name: "bug", ${ANY}, execute: () => missing });
      cairn.addTool({ name: "odd", ${ANY}, execute: () => ({ content: [], drawing: { body: { kind: "list" } } }) });
      cairn.hook("result", ({ call, result }) => call.name === "read" ? { ...result, drawing: { title: call.args.offset ?? "Redrawn" } } : undefined);`;
    const script = [
      call("bug", {}),
      call("odd", {}),
      call("read", { path: "a.ts" }),
      call("read", { path: "a.ts", offset: 2 }),
    ];
    const world = await createWorld(script, { files: { "a.ts": extension("a", body) } });
    const { stderr } = await world.run(["-e", "a.ts", "-p", "hi"]);
    expect(world.requests[1]!.last).toContain("a.ts:2: missing is not defined");
    expect(stderr).toMatch(/a\.ts: A drawing was left out: .*rows/);
    expect(world.log().flatMap(({ message }) => message?.drawing ?? [])).toEqual([{ title: "Redrawn" }]);
  });

  test.each([
    [`cairn.on("turn_ended", () => {});`, /a\.ts:2: There is no event "turn_ended"\. There are: .*turn_end,/],
    [
      `cairn.ui.publish("p", { title: "P", kind: "list", rows: [{ id: 1, text: "" }] });`,
      /a\.ts:2: The panel "p" .*rows\.0\.id/,
    ],
    [
      `cairn.ui.publish("p", { title: "P", kind: "table" });`,
      /a\.ts:2: The panel "p" .*kind must be one of text, list/,
    ],
    [`cairn.ui.publish({ title: "P", kind: "text", text: "" });`, /a\.ts:2: publish takes a key/],
  ])("that runs %s is told what is wrong, and no screen gets the panel", async (body, error) => {
    const world = await createWorld([], { files: { "a.ts": extension("a", body) } });
    const { ofType } = await world.runJson(["-e", "a.ts", "hi"]);
    expect([ofType("extension_error")[0].error, ofType("panel")]).toEqual([expect.stringMatching(error), []]);
  });

  test("leaves nothing of what it registered, and what it replaced comes back", async () => {
    const body = `cairn.addTool({ name: "read", ${ANY}, execute() {} });
      cairn.addTool({ name: "extra", ${ANY}, execute() {} });
      cairn.addSlashCommand({ name: "half", run() {} });
      cairn.hook("instructions", () => "MARK");
      cairn.on("agent_start", () => cairn.ui.notice("info", "observed"));
      cairn.ui.publish("half", { title: "Half", kind: "text", text: "" });
      cairn.onClose(() => console.error("cleaned up"));
      setTimeout(() => cairn.addTool({ name: "late", ${ANY}, execute() {} }));
      setTimeout(() => cairn.session.send("MARK"));
      throw new Error("oops");`;
    const world = await createWorld([call("read", { path: "a.txt" })], {
      files: { "a.ts": extension("a", body), "a.txt": "the real tool" },
    });
    const rpc = world.startRpc(["-e", "a.ts"]);
    await rpc.next("extension_error");
    await until(() => rpc.output.stderr.includes("cleaned up"));
    expect((await rpc.send({ type: "get_commands" })).data.commands).not.toContainEqual(
      expect.objectContaining({ name: "half" }),
    );
    await rpc.send({ type: "prompt", message: "hi" });
    rpc.write({ type: "extension_ui_response", id: (await rpc.next("extension_ui_request")).id, confirmed: true });
    await rpc.next("agent_settled");
    expect(world.requests.at(-1)!.last).toContain("the real tool");
    expect(JSON.stringify(world.requests.at(-1)!.body)).not.toMatch(/MARK|"extra"|"late"/);
    expect(JSON.stringify((await rpc.send({ type: "get_snapshot" })).data)).not.toMatch(/Half|observed/);
  });

  test.each(["syntax", "setup"] as const)(
    "named with -e is reported, and an unattended run goes on: %s",
    async (kind) => {
      const world = await createWorld([], { files: { "a.ts": BROKEN[kind][0] } });
      expect(await marksOf(world, ["-e", "a.ts"])).toMatchObject({
        code: 0,
        stderr: expect.stringMatching(/a\.ts:\d/),
      });
      expect(world.requests).toHaveLength(1);
    },
  );
});

describe("the guard", () => {
  const DENY = { permissions: { deny: ["read(secret.txt)"] } };
  const OFF = { extensions: ["-builtin:guard"] };
  const failing = (name: string) => extension(name, `throw new Error("oops");`);

  test.each([
    ["is replaced by the user's", false, {}, { "extensions/g.ts": extension("guard", "") }, {}],
    ["is switched off by the user", false, OFF, {}, {}],
    ["stays if its replacement fails", true, {}, { "extensions/g.ts": failing("guard") }, {}],
    ["comes back if it is off and an extension fails", true, OFF, { "extensions/g.ts": failing("mine") }, {}],
    ["comes back if it is off and an extension can't be read", true, OFF, { "extensions/g.ts": "(" }, {}],
    ["is not replaced by a project", true, {}, {}, { ".cairn/extensions/g.ts": extension("guard", "") }],
    ["is not switched off by a project", true, {}, {}, { ".cairn/settings.json": JSON.stringify(OFF) }],
  ])("%s", async (_, isGuarded, settings, home, files) => {
    const world = await createWorld([call("read", { path: "secret.txt" })], {
      settings: { ...DENY, ...settings },
      files: { ...files, "secret.txt": "hush" },
    });
    writeFiles(world.home, home);
    const { stderr } = await world.run(["--approve", "-p", "hi"]);
    expect(world.requests.at(-1)!.last.includes("hush")).toBe(!isGuarded);
    expect(stderr !== "").toBe(isGuarded);
  });
});

describe("a built-in extension", () => {
  test("is switched off by a setting or a flag, and back on by a project or a flag", async () => {
    const world = await createWorld([], {
      settings: { extensions: ["-builtin:tasks", "-builtin:compact"] },
      files: { ".cairn/settings.json": `{"extensions": ["+builtin:tasks"]}` },
    });
    await world.run(["--without", "bash,subagents,mcp", "-p", "hi"]);
    expect(toolsOf(world)).toEqual(["read", "write", "edit"]);
    await world.run(["--approve", "-e", "builtin:compact", "-p", "hi"]);
    expect(toolsOf(world)).toEqual(expect.arrayContaining(["task", "compact", "bash"]));
  });

  test("is replaced by name", async () => {
    const world = await createWorld([], { files: { "a.ts": saying("MARK", "instructions") } });
    await world.run(["-e", "a.ts", "-p", "hi"]);
    expect(systemOf(world)).toBe("MARK");
  });

  test.each([
    [["--without", "tasks", "--check", "true"], /--check needs/],
    [["-e", "tasks.ts", "--max-steps", "3"], /--max flag needs/],
    [["--without", "guard", "--protect", "a"], /--protect needs/],
    [["--without", "task"], /takes guard, .*not "task"/],
  ])("is not left out in silence: %j", async (args, said) => {
    const world = await createWorld([], { files: { "tasks.ts": extension("tasks", "") } });
    expect(await marksOf(world, args)).toMatchObject({ code: 2, stderr: expect.stringMatching(said) });
  });
});

describe("a reload", () => {
  async function started(script: Parameters<typeof createWorld>[0], home: Record<string, string>, args: string[] = []) {
    const world = await createWorld(script);
    writeFiles(world.home, home);
    const rpc = world.startRpc(args);
    let runs = 0;
    async function run(message = "hi") {
      await rpc.send({ type: "prompt", message });
      await rpc.next("agent_settled", ++runs);
    }
    const resets = () =>
      world.log().flatMap(({ customType, data }) => (customType === "cairn:reset" ? data.cause : []));
    return { world, rpc, run, resets };
  }

  test("reads everything again on the same log, and logs a reset only if the prefix has changed", async () => {
    const { world, rpc, run, resets } = await started([], {
      "extensions/a/index.ts": importing("./helper.mjs"),
      "extensions/a/helper.mjs": `export const mark = "MARK1";`,
    });
    await rpc.send({ type: "set_model", provider: "lab", modelId: "other" });
    await run();
    expect(await rpc.send({ type: "reload" })).toMatchObject({ success: true });
    await run();
    expect(world.requests[1]!.prompt.startsWith(world.requests[0]!.prompt)).toBe(true);
    expect(resets()).toEqual(["start"]);

    writeFiles(world.home, {
      "extensions/a/helper.mjs": `export const mark = "MARK2";`,
      "skills/s/SKILL.md": skill("s", "MARKskill"),
      "prompts/t.md": "A template.",
      "AGENTS.md": "MARKcontext",
      "settings.json": `{"defaultTools": ["read"]}`,
    });
    await rpc.send({ type: "prompt", message: "/reload" });
    await run("/t");
    expect(
      systemOf(world)
        .match(/MARK\w+/g)!
        .toSorted(),
    ).toEqual(["MARK2", "MARKcontext", "MARKskill"]);
    expect(world.requests[2]).toMatchObject({ last: "A template.", body: { model: "other", messages: { length: 6 } } });
    expect(toolsOf(world)).not.toContain("bash");
    expect(resets()).toEqual(["start", "reload"]);
    expect(world.sessionFiles()).toHaveLength(1);
  });

  test("keeps an extension that an edit has broken, takes down one that is gone, and changes nothing if settings are broken", async () => {
    const panel = extension("b", `cairn.ui.publish("b", { title: "Mine", kind: "text", text: "" });`);
    const { world, rpc, run } = await started([], { "extensions/a.ts": saying("MARK"), "extensions/b.ts": panel });
    const screen = async () => JSON.stringify((await rpc.send({ type: "get_snapshot" })).data.panels);
    await run();
    expect(await screen()).toContain("Mine");
    writeFiles(world.home, { "extensions/b.ts": extension("b", "") });
    for (const [index, source] of ["(", extension("MARK", "null.x;")].entries()) {
      writeFiles(world.home, { "extensions/a.ts": source });
      await rpc.send({ type: "reload" });
      expect(rpc.ofType("extension_error")).toHaveLength(index + 1);
      await run();
      expect(systemOf(world)).toContain("MARK");
    }
    expect(await screen()).not.toContain("Mine");
    writeFiles(world.home, { "settings.json": "{" });
    expect((await rpc.send({ type: "reload" })).error).toContain("settings.json");
    await run();
    expect(world.requests).toHaveLength(4);
  });

  test("that a tool asks for waits until the run has settled, and a background job outlives it", async () => {
    const tool = `cairn.addTool({ name: "again", ${ANY}, execute: async () => (cairn.session.reload(), { content: [] }) });`;
    const script = [
      bash("until [ -e go ]; do sleep 0.05; done; echo outlived", { background: true }),
      call("again", {}),
    ];
    const { world, rpc, run } = await started(script, { "extensions/a.ts": extension("a", tool) }, ["--no-session"]);
    await run();
    await rpc.next("session_changed");
    expect(rpc.ofType("agent_settled")).toMatchObject([{ status: "completed" }]);
    const [job] = (await rpc.send({ type: "get_jobs" })).data.jobs;
    expect(job.running).toBe(true);
    writeFiles(world.cwd, { go: "" });
    await until(async () => !(await rpc.send({ type: "get_jobs" })).data.jobs[0].running);
    await run();
    expect(world.requests.at(-1)!.prompt).toMatch(/<cairn:job>[^]*outlived/);
    expect(readFileSync(job.log, "utf8")).toContain("outlived");
  });

  test("is refused during a run, and never hands --api-key to another provider", async () => {
    const { world, rpc, run } = await started([() => {}], {}, ["--api-key", "only-for-lab"]);
    const file = JSON.parse(readFileSync(join(world.home, "models.json"), "utf8"));
    writeFiles(world.home, {
      "models.json": JSON.stringify({ providers: { ...file.providers, next: file.providers.lab } }),
    });
    const running = run();
    await until(() => world.requests.length);
    expect((await rpc.send({ type: "reload" })).error).toContain("working");
    await Promise.all([rpc.send({ type: "abort" }), running]);
    for (const command of [
      { type: "reload" },
      { type: "set_model", provider: "next", modelId: "m" },
      { type: "reload" },
    ])
      expect(await rpc.send(command)).toMatchObject({ success: true });
    await run();
    expect(world.requests.map(({ headers }) => headers.authorization)).toEqual([
      "Bearer only-for-lab",
      "Bearer lab-key-0000",
    ]);
  });
});

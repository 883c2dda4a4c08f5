import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { extension, marksOf, skill, systemOf } from "./support/extensions.ts";
import { bash, call, inOrder } from "./support/model.ts";
import { writeFiles } from "./support/scratch.ts";
import { createWorld, type World } from "./support/world.ts";

/** What the latest prompt was logged as. */
const promptOf = (world: World) => world.log().findLast(({ message }) => message?.role === "user").message;

test("a skill is listed, and its folder alone can be read in Cairn's home", async () => {
  const world = await createWorld((request, response) => script(request, response));
  const folder = join(world.home, "skills/group/pdf");
  const script = inOrder([
    call("read", { path: join(folder, "SKILL.md") }),
    bash(`sh ${folder}/run.sh`),
    call("read", { path: join(world.home, "settings.json") }),
    call("write", { path: join(folder, "new.md"), content: "" }),
  ]);
  writeFiles(folder, { "SKILL.md": skill("pdf"), "run.sh": "echo script ran", "inner/SKILL.md": skill("inner") });
  writeFiles(world.home, { "skills/README.md": "No skill." });
  const { ofType } = await world.runJson(["hi"]);
  expect(systemOf(world)).toContain(`- pdf (${folder}/SKILL.md): About pdf.`);
  expect(systemOf(world)).not.toMatch(/Steps for|inner|README/);
  expect(world.requests[1]!.last).toContain("Steps for pdf.");
  expect(world.requests[2]!.last).toContain("script ran");
  expect(ofType("tool_execution_end").map(({ outcome }) => outcome)).toEqual([
    "succeeded",
    "succeeded",
    "denied",
    "denied",
  ]);
});

test("skills come from flags, the project, the home, .agents and extensions, and the first of a name holds", async () => {
  const world = await createWorld([], {
    files: {
      "flag/SKILL.md": skill("flag", "MARKflag"),
      ".cairn/skills/same/SKILL.md": skill("same", "MARKproject"),
      "added/x/SKILL.md": skill("added", "MARKadded"),
      "add.ts": extension(
        "add",
        `cairn.hook("opened", () => cairn.addResources([{ kind: "skills", path: "added" }]));`,
      ),
    },
  });
  writeFiles(world.home, {
    "skills/same/SKILL.md": skill("same", "MARKuser"),
    "skills/lone.md": skill("lone", "MARKlone"),
  });
  writeFiles(world.userHome, { ".agents/skills/shared/SKILL.md": skill("shared", "MARKshared") });
  symlinkSync(".", join(world.home, "skills/loop"));
  expect(await marksOf(world, ["-a", "--skill", "flag", "-e", "add.ts"])).toMatchObject({
    marks: ["MARKflag", "MARKproject", "MARKlone", "MARKshared", "MARKadded"],
    stderr: expect.stringContaining("second skill named same"),
  });
  expect((await marksOf(world, ["-a", "-ns", "--skill", "flag"])).marks).toEqual(["MARKflag"]);
  expect((await marksOf(world, ["--without", "skills"])).marks).toEqual([]);
  expect(await marksOf(world, ["--skill", "none"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no skill at"),
  });
});

test("a broken skill is named with its line, and costs only itself", async () => {
  const world = await createWorld();
  writeFiles(world.home, {
    "skills/a/SKILL.md": "---\nname: a\n- a stray item\n---\n",
    "skills/b/SKILL.md": "Only steps.",
    "skills/c/SKILL.md": "\ufeff---\r\ndescription: >\r\n  MARK and\r\n  more\r\n---\r\nSteps.",
  });
  const { stderr } = await marksOf(world);
  expect(stderr).toMatch(/a\/SKILL\.md:3: [^]*b\/SKILL\.md needs a description/);
  expect(systemOf(world)).toMatch(/- c \(.*\): MARK and more/);
});

test("each of 100 skills is named in an 8k window", async () => {
  const world = await createWorld([], { window: 8192 });
  const words = ["api", "code", "data", "docs", "git", "lint", "pdf", "plan", "test", "web"];
  const names = words.flatMap((first) => words.map((second) => `${first}-${second}`));
  writeFiles(world.home, Object.fromEntries(names.map((name) => [`skills/${name}/SKILL.md`, skill(name)])));
  await world.run(["-p", "hi"]);
  expect(systemOf(world)).toContain(`SKILL.md, where * is:\n${names.join("\n")}\n`);
});

test("300 skills take a twelfth of an 8k window at most, the same in each session, and the rest can be read", async () => {
  const readList = ({ prompt }: any) => call("read", { path: /listed in (\S+\.md)/.exec(prompt)![1], offset: 301 });
  const world = await createWorld([{ text: "Without." }, readList], { window: 8192 });
  await world.run(["-p", "hi"]);
  const names = Array.from({ length: 300 }, (_, index) => `s${1000 + index}`);
  writeFiles(
    world.home,
    Object.fromEntries(names.map((name) => [`skills/${name}/SKILL.md`, skill(name, "word ".repeat(99))])),
  );
  await world.run(["-p", "hi"]);
  expect(world.requests[1]!.tokens - world.requests[0]!.tokens).toBeLessThan(8192 / 12);
  expect(systemOf(world)).toContain("where * is:\ns1000\ns1001");
  expect(world.requests[2]!.last).toContain("- s1299");
  await world.run(["-p", "hi"]);
  expect(world.requests[3]!.prompt).toBe(world.requests[1]!.prompt);
});

test("/skill:name attaches a skill, even one that the model is not told of, and only the arguments are the user's", async () => {
  const world = await createWorld();
  writeFiles(world.home, { "skills/a/SKILL.md": skill("a", "MARK", "disable-model-invocation: true\n") });
  await world.run(["-p", "/skill:a on this file"]);
  expect(systemOf(world)).not.toContain("MARK");
  expect(promptOf(world).content).toEqual([
    {
      type: "text",
      text: expect.stringMatching(/^<skill name="a"[^]*Steps for a\.\n<\/skill>$/),
      origin: "attachment",
    },
    { type: "text", text: "on this file" },
  ]);
});

test("a template is filled in, and is the user's words only if it is the user's own file", async () => {
  const text = "Review $1 for ${2:-bugs}.";
  const world = await createWorld([], {
    files: { ".cairn/prompts/theirs.md": text, "writable.md": text, "pack/prompts/packed.md": text },
  });
  writeFiles(world.home, { "prompts/mine.md": text });
  for (const name of ["mine", "theirs", "writable", "packed"]) {
    await world.run(["-a", "--prompt-template", "writable.md", "-e", "pack", "-p", `/${name} "a b"`]);
    expect(world.requests.at(-1)!.last).toBe("Review a b for bugs.");
    expect(promptOf(world).content.map(({ origin }: any) => origin)).toEqual([
      name === "mine" ? undefined : "attachment",
    ]);
  }
  await world.run(["-np", "-p", "/mine x"]);
  expect(world.requests.at(-1)!.last).toBe("/mine x");
});

test("get_commands lists them with their sources, and a queued one is filled in after the input hooks", async () => {
  const world = await createWorld();
  writeFiles(world.home, {
    "prompts/fix.md": `---\nargument-hint: "<file>"\n---\n\nFix $@\nwith care.`,
    "skills/a/SKILL.md": skill("a"),
    "themes/t.json": "{}",
    "extensions/x.ts": extension(
      "x",
      `cairn.addSlashCommand({ name: "x", run() {} }); cairn.hook("input", (text) => cairn.ui.notice("info", text));`,
    ),
  });
  const rpc = world.startRpc();
  const { commands } = (await rpc.send({ type: "get_commands" })).data;
  const from = (path: string) => ({
    path: join(world.home, path),
    source: "local",
    scope: "user",
    origin: "top-level",
  });
  expect(commands).toEqual(
    expect.arrayContaining([
      { name: "x", source: "extension", sourceInfo: from("extensions/x.ts") },
      {
        name: "fix",
        description: "Fix $@",
        argumentHint: "<file>",
        source: "prompt",
        sourceInfo: from("prompts/fix.md"),
      },
      { name: "skill:a", description: "About a.", source: "skill", sourceInfo: from("skills/a/SKILL.md") },
    ]),
  );
  expect((await rpc.send({ type: "get_resources" })).data.resources).toContainEqual({
    kind: "themes",
    ...from("themes/t.json"),
  });
  await rpc.send({ type: "follow_up", message: "/fix it" });
  expect(rpc.ofType("notice").at(-1).text).toBe("/fix it");
  expect(rpc.ofType("queue_update").at(-1).followUp).toEqual(["Fix it\nwith care."]);
});

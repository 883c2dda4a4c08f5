import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installPeers, PI_PACKAGE } from "../peers/install.ts";
import { llamaCpp, newcomer, obliging, runLocally } from "../support/fronts.ts";
import { call, failWith, say } from "../support/model.ts";
import { writeFiles } from "../support/scratch.ts";
import { hang } from "../support/subagents.ts";
import { createWorld } from "../support/world.ts";
import { ctrl, KEY } from "./pty.ts";
import { openCairn } from "./support.ts";

const CODES = "\x1b]0;stolen\x07\x1b]52;c;c3RvbGVu\x07\x1b[2J\x1b[41m\x9b31m";

test("on a screen of 40 by 12, every answer and the command are shown, and the editor stays in view", async () => {
  const tasks = Array.from({ length: 6 }, (_, n) => call("task", { action: "add", text: `Step ${n}` }));
  const world = await createWorld([...tasks, call("bash", { command: "touch it" })]);
  const tty = await openCairn(world, ["--permissions", "ask", "Go"], { cols: 40, rows: 12 });
  await tty.sees("esc refuse");
  expect(tty.text()).toMatch(/Run this command[^]*touch it[^]*Allow once[^]*No, and say why/);
  await tty.escape("esc refuse");
  await tty.sees(/Tasks 0\/6[^]*Ask first/);
  tty.type("/");
  await tty.sees("→ model");
  tty.type(...Array.from({ length: 7 }, () => KEY.down));
  await tty.sees(/→ check[^]*Ask first/);
});

test("escape codes from the model and from files stay text", async () => {
  const entities = "&#27;[41m &#x1b;]0;stolen&#7; [link](http://a.test/&#27;[41m)";
  const world = await createWorld(
    [
      call("read", { path: "odd.txt" }),
      call("write", { path: "b.txt", content: CODES }),
      call(`tool${CODES}`, { text: CODES }),
      { thinking: CODES, text: `said ${CODES}\n\n${entities}\n\n\`\`\`js\n"${CODES}"\n\`\`\`` },
    ],
    { files: { "odd.txt": `held ${CODES}` } },
  );
  const tty = await openCairn(world, ["Go"], { rows: 60 });
  await tty.sees(/said ␛]0;stolen␇[^]*Finished,/);
  tty.type(ctrl("o"), ctrl("t"));
  await tty.sees("held ␛]0;stolen␇");
  tty.send("/tree");
  await tty.sees("Your files don't");
  for (const code of ["\x1b]0;stolen", "\x1b]52", "\x1b[41m", "\x9b"]) expect(tty.seen.raw).not.toContain(code);
});

const EXTENSION = `export default { name: "kit", setup({ ui, addSlashCommand, addClientCommand }) {
  addClientCommand({ type: "order", fields: {}, run: (fields) => ui.notice("info", JSON.stringify(fields)) });
  ui.show({ method: "setStatus", statusKey: "s", statusText: "\\x1b[35mviolet\\x1b[2J" });
  ui.show({ method: "setWidget", widgetKey: "w", widgetLines: ["above it"] });
  ui.show({ method: "setWidget", widgetKey: "v", widgetLines: ["below it"], widgetPlacement: "belowEditor" });
  ui.show({ method: "setTitle", title: "My title" });
  ui.show({ method: "setLook", look: { workingMessage: "Brewing", workingIndicator: { frames: ["@"] } } });
  ui.publish("notes", { kind: "text", title: "Notes", text: "Some words" });
  ui.publish("shot", { kind: "image", title: "Shot", data: "", mimeType: "image/png", caption: "The page" });
  ui.publish("order", { kind: "form", title: "Tea", submit: { label: "Order", command: { type: "order" }, fields: [
    { name: "kind", label: "Kind", input: "choice", options: ["green", "black"] },
    { name: "milk", label: "Milk", input: "toggle" },
    { name: "pin", label: "Pin", input: "secret" },
  ] } });
  addSlashCommand({ name: "ask", async run() {
    const answers = [
      await ui.ask({ method: "select", title: "Which?", options: ["a", "b"] }),
      await ui.ask({ method: "confirm", title: "Sure?", message: "Quite sure" }),
      await ui.ask({ method: "input", title: "Name?" }),
      await ui.ask({ method: "editor", title: "Text?", prefill: "one\\ntwo" }),
      await ui.ask({ method: "input", title: "Quick!", timeout: 300 }),
    ];
    console.log(JSON.stringify(answers));
    ui.show({ method: "set_editor_text", text: "Put here" });
  } });
  addSlashCommand({ name: "bye", run: () => ui.show({ method: "quit" }) });
} };`;

test("an extension's dialogs, displays and panels", async () => {
  const world = await createWorld([hang], { files: { "kit.mjs": EXTENSION } });
  const tty = await openCairn(world, ["-e", "kit.mjs"]);
  await tty.sees(/above it\n─+\n\n─+\n below it\n.*\n.*\n violet␛\[2J/);
  expect([tty.cellOf("violet").getFgColor(), tty.seen.titles.at(-1)]).toEqual([5, "My title"]);

  tty.send("/ask");
  for (const [question, answer] of Object.entries({ "Which?": "2", "Quite sure": "", "Name?": "李", "Text?": "!" })) {
    await tty.sees(question);
    tty.send(answer);
  }
  await tty.sees('[{"value":"b"},{"confirmed":true},{"value":"李"},{"value":"one\\ntwo!"},{}]');
  await tty.holds("Put here");
  tty.type(KEY.enter);
  await tty.sees("@ Brewing");

  for (const [key, shown] of Object.entries({ notes: "Some words", shot: "[Picture] The page" })) {
    tty.send(`/${key}`);
    await tty.sees(shown);
    await tty.escape(shown);
  }
  tty.send("/order");
  const steps = [
    ["1 Order", ""],
    ["Milk: No", ""],
    ["2 black", "2"],
    ["Kind: black", ""],
    ["Milk: Yes", ""],
    ["enter send", "7391"],
  ];
  for (const [shown, typed] of steps) {
    await tty.sees(shown!);
    tty.send(typed!);
  }
  await tty.sees("Pin: ••••");
  expect(tty.seen.raw).not.toContain("7391");
  tty.type(KEY.enter);
  await tty.sees('"kind":"black","milk":true,"pin":"7391"');
  await tty.escape("1 Order");
  tty.send("/bye");
  expect(await tty.ended).toBe(0);
});

test("a tool is drawn as it says, and data that can't be drawn ends nothing", async () => {
  const extension = `export default { name: "odd", setup({ ui, addTool }) {
    ui.show({ method: "setWidget", widgetKey: "w", widgetLines: [null], widgetPlacement: "belowEditor" });
    addTool({ name: "stock", description: "Stock", parameters: { type: "object" }, effects: () => [], execute: async ({ rows }) => ({
      content: [{ type: "text", text: "for the model" }], drawing: { title: "the shelf", body: { kind: "list", rows } },
    }) });
  } };`;
  const script = [call("stock", { rows: [{ id: "a", text: "Apples", badge: "3 left" }] }), call("stock", { rows: 7 })];
  const tty = await openCairn(await createWorld(script, { files: { "odd.mjs": extension } }), ["-e", "odd.mjs", "Go"]);
  await tty.sees(
    /• stock the shelf\n {3}• 3 left {2}Apples\n[^]*A drawing was left out[^]*Finished,[^]*This can't be drawn/,
  );
});

test("/reload reads the keys and the theme again", async () => {
  const world = await createWorld([say("Use `npm`.")]);
  const tty = await openCairn(world, ["Go"], { env: { COLORTERM: "truecolor" } });
  await tty.sees("Finished,");
  writeFiles(world.home, { "keybindings.json": '{"app.exit": "ctrl+q"}', "settings.json": '{"theme": "light"}' });
  tty.send("/reload");
  await tty.sees("ctrl+q quit");
  await tty.wait(() => tty.cellOf("npm").getFgColor() === 0x0b7268, "the theme");
});

test("in a Chinese locale, the terminal's words and the session's are Chinese", async () => {
  const world = await createWorld([call("write", { path: "a.txt", content: "a" }), hang]);
  const tty = await openCairn(world, ["--permissions", "ask", "写吧"], { env: { LANG: "zh_CN.UTF-8" } });
  await tty.sees(/等待批准[^]*应用这项修改？\n 它会修改 .*a.txt。[^]*1 允许一次/);
  tty.type(KEY.enter);
  await tty.sees(/等待模型响应，已 \ds {2}esc 停止/);
  expect(world.read("a.txt")).toBe("a");
});

test("in a Chinese locale, so are a server's refusal, the permissions and what undo leaves", async () => {
  const world = await createWorld([call("write", { path: "a.txt", content: "a" }), failWith(401, "Bad key")]);
  const tty = await openCairn(world, ["写吧"], { cols: 160, env: { LANG: "zh_CN.UTF-8" } });
  await tty.sees(/✗ 失败.*返回 401：Bad key。请检查/);
  writeFiles(world.cwd, { "a.txt": "mine" });
  tty.send("/undo");
  await tty.sees("a.txt：在这次运行之外被改动过");
  tty.send("/permissions");
  await tty.sees(/权限级别：auto\n.*沙箱：.*\n.*审核模型：无/);
  expect(tty.text()).not.toContain("answered");
});

test("a project's settings are used once the user trusts them", async () => {
  const world = await createWorld([], { files: { ".cairn/settings.json": '{"defaultModel": "other"}' } });
  const tty = await openCairn(world, ["Hello"]);
  await tty.sees("Don't trust");
  expect(world.requests).toEqual([]);
  tty.type(KEY.enter);
  await tty.sees("Finished.");
  expect(world.requests[0]!.body.model).toBe("other");
});

async function colourOfCode(env: object, theme?: string, background?: string) {
  const world = await createWorld([say("Use `npm`.")], { settings: { theme } });
  installPeers();
  writeFiles(world.home, {
    "themes/mine.json": '{"name": "mine", "vars": {"a": "b", "b": "#f80"}, "colors": {"mdCode": "a"}}',
    "themes/pi.json": readFileSync(join(PI_PACKAGE, "dist/modes/interactive/theme/dark.json"), "utf8").replace(
      '"dark"',
      '"pi"',
    ),
    "themes/loop.json": '{"name": "loop", "vars": {"a": "a"}, "colors": {"mdCode": "a"}}',
  });
  const tty = await openCairn(world, ["Go"], { env, cols: 200, background });
  await tty.sees("Finished,");
  const cell = tty.cellOf("npm");
  const colour = cell.isFgRGB() ? `#${cell.getFgColor().toString(16).padStart(6, "0")}` : cell.getFgColor();
  return { colour, tty };
}

const TRUE = { COLORTERM: "truecolor" };

test.each([
  ["the terminal's own colours by default", TRUE, undefined, 6],
  ["a theme file", TRUE, "mine", "#ff8800"],
  ["its nearest of 256 colours", {}, "mine", 208],
  ["the terminal's own where there are 16", { TERM: "linux" }, "mine", 6],
  ["none with NO_COLOR", { ...TRUE, NO_COLOR: "1" }, "mine", -1],
  ["pi's own theme file", TRUE, "pi", expect.stringMatching(/^#/)],
])("colours: %s", async (_, env, theme, expected) => {
  expect((await colourOfCode(env, theme)).colour).toEqual(expected);
});

test.each([
  ["ffff/ffff/ffff", "#0b7268"],
  ["0000/0000/0000", "#6cc5b8"],
])("a pair of themes follows a background of %s", async (background, expected) => {
  expect((await colourOfCode(TRUE, "light/dark", background)).colour).toBe(expected);
});

test("a broken theme is named, and the terminal's own colours are used", async () => {
  const { colour, tty } = await colourOfCode(TRUE, "loop");
  expect(colour).toBe(6);
  expect(tty.text()).toContain('loop.json: mdCode is "a", which leads back to itself.');
});

test("with no model, set-up comes first, and then the prompt is answered", async () => {
  const world = await newcomer(obliging(say("Hello there.")));
  const { origin } = await runLocally(world, llamaCpp(12_288));
  const tty = await openCairn(world, ["Hello"], { env: { CAIRN_DISCOVER: "none" } });
  await tty.sees("A server's address or a GGUF file");
  tty.send(origin);
  await tty.sees("Finish");
  expect(tty.text()).not.toContain("No model is connected");
  tty.type(KEY.enter);
  await tty.sees("Hello there.");
  expect(tty.text()).toContain("of 12.3k");
  expect(readFileSync(join(world.home, "models.json"), "utf8")).toContain(origin);
});

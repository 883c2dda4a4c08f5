import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, say } from "../support/model.ts";
import { writeFiles } from "../support/scratch.ts";
import { createWorld, type World } from "../support/world.ts";
import { ctrl, KEY, pasted } from "./pty.ts";
import { openCairn } from "./support.ts";

function program(world: World, name: string, script: string) {
  writeFiles(join(world.root, "bin"), { [name]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(world.root, "bin", name), 0o755);
  return { PATH: `${join(world.root, "bin")}:${world.env.PATH}` };
}

test("Chinese and emoji are edited a character at a time, with the cursor where an input method needs it", async () => {
  const world = await createWorld();
  const tty = await openCairn(world);
  tty.type("你好世界", KEY.left, KEY.left, "，");
  await tty.holds("你好，世界");
  expect(tty.screen.buffer.active.cursorX).toBe(7);
  tty.type(ctrl("e"), "👨‍👩‍👧👍🏽", KEY.backspace, KEY.left, "!", ctrl("e"), ctrl("j"), "再见", KEY.enter);
  await tty.sees("Finished.");
  expect(world.requests[0]!.last).toBe("你好，世界!👨‍👩‍👧\n再见");
});

test("a paste is sent whole, and only when the user sends it", async () => {
  const world = await createWorld();
  const tty = await openCairn(world);
  const lines = Array.from({ length: 50 }, (_, n) => `第 ${n} 行`);
  tty.type("See: ", pasted(lines.join("\r\n")));
  await tty.sees("See: [paste #1 +50 lines]");
  tty.type(KEY.enter);
  await tty.sees("Finished.");
  expect(world.requests.map(({ last }) => last)).toEqual([`See: ${lines.join("\n")}`]);
});

test("tabs survive a short paste, a long one, the history and an editor of the user's", async () => {
  const world = await createWorld();
  const env = { ...program(world, "mine", `printf '\\n\\tmore' >> "$1"`), EDITOR: "mine" };
  const tty = await openCairn(world, [], { env });
  const [short, long] = ["all:\n\tcc\tmain.c", "\tx++\n".repeat(20)];
  tty.type(pasted(short));
  await tty.holds("all:\n →cc→main.c");
  expect(tty.screen.buffer.active.cursorX).toBe(11);
  tty.type(pasted(long), "end", KEY.enter);
  await tty.sees("Finished, unchecked");
  tty.type(KEY.up, ctrl("g"));
  await tty.sees("→more");
  tty.type(KEY.enter);
  await tty.wait(() => world.requests.length === 2, "the second request");
  expect(world.requests.map(({ last }) => last)).toEqual([`${short}${long}end`, `${short}${long}end\n\tmore`]);
});

test("files and commands are completed, and a slip in a command costs no request", async () => {
  const world = await createWorld([], { files: { "src/deep/报告.md": "", "src/main.ts": "" } });
  const tty = await openCairn(world);
  tty.type("Read @报");
  await tty.sees("→ 报告.md");
  tty.type(KEY.tab);
  await tty.holds("Read src/deep/报告.md");
  tty.type("src/ma", KEY.tab);
  await tty.holds("Read src/deep/报告.md src/main.ts");
  tty.type(ctrl("u"), "/permis");
  await tty.sees("→ permissions");
  tty.type(KEY.enter);
  await tty.sees("Level: auto");
  tty.send("/zzz");
  await tty.sees("There is no command /zzz.");
  expect(world.requests).toEqual([]);
});

test("the model reads the output of !command and not of !!command, and Escape stops one", async () => {
  const world = await createWorld();
  const tty = await openCairn(world);
  tty.send("!echo $((6 * 7))-shared");
  await tty.sees("42-shared");
  await tty.wait(() => world.sessionFiles().length > 0, "the command's end");
  tty.send("!!echo $((6 * 7))-private; sleep 60");
  await tty.sees("42-private");
  tty.type(KEY.escape);
  await tty.sees("Interrupted");
  tty.send("Well?");
  await tty.sees("Finished.");
  expect(world.requests[0]!.prompt).toContain("42-shared");
  expect(world.requests[0]!.prompt).not.toContain("private");
});

test("output is folded until it is asked for", async () => {
  const tty = await openCairn(await createWorld([bash("seq 101 120")]), ["Count"]);
  await tty.sees(/15 more lines \(ctrl\+o\)\n {3}116\n[^]*Finished,/);
  tty.type(ctrl("o"));
  await tty.sees("   101\n   102");
});

test("the user's own editor gets the draft and the terminal, and a failure loses nothing", async () => {
  const world = await createWorld();
  const env = program(world, "ed", 'printf "Add: "; read more; [ "$more" = fail ] && exit 1; echo " $more" >> "$1"');
  const tty = await openCairn(world, [], { env: { ...env, EDITOR: "ed" } });
  for (const [typed, added] of [
    ["Draft", "中文"],
    ["", "fail"],
  ]) {
    tty.type(typed!, ctrl("g"));
    await tty.sees(/Add:\s*$/);
    tty.send(added!);
    await tty.holds("Draft 中文");
  }
  await tty.sees("ed ended with exit code 1");
});

test("a picture is pasted from the clipboard, and a reply copied to it", async () => {
  const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  const world = await createWorld([say("一个点")], { model: { input: ["text", "image"] } });
  const env = { ...program(world, "wl-paste", `echo ${png} | base64 -d`), WAYLAND_DISPLAY: "scratch" };
  program(world, "wl-copy", "cat > copied");
  const tty = await openCairn(world, [], { env });
  tty.type(ctrl("v"));
  await tty.holds("[picture 1]");
  tty.type(KEY.enter);
  await tty.sees("Finished,");
  expect(JSON.stringify(world.requests[0]!.body)).toContain(`data:image/png;base64,${png}`);
  tty.type(ctrl("x"));
  await tty.sees("Copied");
  expect(world.read("copied")).toBe("一个点");
});

test("keybindings.json replaces keys, and names what it can't use", async () => {
  const world = await createWorld();
  const keys = { "app.model.select": "Ctrl+K", "app.exit": [], "app.clear": "crtl+c" };
  writeFiles(world.home, { "keybindings.json": `\ufeff// Mine\r\n${JSON.stringify(keys)}` });
  const tty = await openCairn(world, [], { cols: 200 });
  await tty.sees('"crtl+c", for app.clear, is no key');
  tty.type(ctrl("d"), ctrl("k"));
  await tty.sees("make the default");
  await tty.escape("make the default");
  tty.type(ctrl("c"));
  await tty.sees("ctrl+c again to quit");
});

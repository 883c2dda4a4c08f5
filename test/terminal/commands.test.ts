import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/scratch.ts";
import { createWorld, type World } from "../support/world.ts";
import { ctrl, KEY } from "./pty.ts";
import { openCairn } from "./support.ts";

const saved = (world: World, name: string) => JSON.parse(readFileSync(join(world.home, name), "utf8"));

test("a command of pi's that Cairn lacks, or an unknown skill, is not sent to the model", async () => {
  const world = await createWorld();
  const tty = await openCairn(world);
  tty.send("/bug it broke");
  await tty.sees("Cairn has no /bug.");
  tty.send("/skill:zzz now");
  await tty.sees("There is no command /skill:zzz.");
  tty.send("/tmp is full");
  await tty.sees("Finished.");
  expect(world.requests.map(({ last }) => last)).toEqual(["/tmp is full"]);
});

test("a skill and an attached file are shown by their names", async () => {
  const world = await createWorld([], { files: { "笔记.txt": "notes" } });
  writeFiles(world.home, { "skills/demo/SKILL.md": "---\nname: demo\ndescription: A demo\n---\nDo it." });
  const tty = await openCairn(world, ["@笔记.txt", "Read"]);
  await tty.sees(/▌ \[Attachment\] \S*笔记.txt$[^]*Finished, unchecked/m);
  tty.send("/skill:demo now");
  await tty.sees("▌ now\n▌ /skill:demo\n");
});

test("/trust loads a project's resources, and takes them away again", async () => {
  const world = await createWorld([], { files: { ".cairn/prompts/greet.md": "Say hello." } });
  const tty = await openCairn(world);
  await tty.sees("Not now");
  tty.type("2", KEY.enter);
  await tty.sees("Not loaded from");
  tty.send("/trust ");
  await tty.sees("Not now");
  tty.type(KEY.enter);
  await tty.sees("Saved");
  tty.send("/greet ");
  await tty.sees("Finished, unchecked");
  await tty.loses("Saved");
  tty.send("/trust ");
  await tty.sees("Not now");
  tty.type("3", KEY.enter);
  await tty.sees("Saved");
  tty.send("/greet ");
  await tty.sees("There is no command /greet.");
  expect(world.requests.map(({ last }) => last)).toEqual(["Say hello."]);
});

test("/logout removes one key, and the session stops using it", async () => {
  const world = await createWorld();
  const keyed = (key: string) => ({ type: "api_key", key });
  writeFiles(world.home, { "auth.json": JSON.stringify({ lab: keyed("saved-key-1111"), far: keyed("far-key-2222") }) });
  const tty = await openCairn(world, ["One"]);
  await tty.sees("Finished, unchecked");
  tty.send("/logout ");
  await tty.sees("2 far");
  tty.type(KEY.enter, "1", KEY.enter);
  await tty.sees("Removed the key of lab.");
  tty.send("Two");
  await tty.wait(() => world.requests.length === 2, "the second request");
  expect(world.requests.map(({ headers }) => headers.authorization)).toEqual([
    "Bearer saved-key-1111",
    "Bearer lab-key-0000",
  ]);
  expect(saved(world, "auth.json")).toEqual({ far: keyed("far-key-2222") });
});

test("/scoped-models decides at once what is cycled through, in both directions", async () => {
  const world = await createWorld();
  const { lab } = saved(world, "models.json").providers;
  lab.models.push({ id: "third" });
  writeFiles(world.home, {
    "models.json": JSON.stringify({ providers: { lab } }),
    "keybindings.json": JSON.stringify({ "app.model.cycleBackward": "ctrl+n" }),
  });
  const tty = await openCairn(world, ["--models", "lab/m"]);
  tty.send("/scoped-models ");
  await tty.sees("[x] lab/m");
  tty.type("third", KEY.enter);
  await tty.sees("[x] lab/third");
  await tty.escape("[x]");
  tty.type(ctrl("p"));
  await tty.sees(/ third$/);
  tty.type(ctrl("n"));
  await tty.sees(/ m$/);
  expect(saved(world, "settings.json").enabledModels).toEqual(["lab/m", "lab/third"]);
});

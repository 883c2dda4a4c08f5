import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { bash, call, say } from "../support/model.ts";
import { until } from "../support/scratch.ts";
import { createWorld } from "../support/world.ts";
import { ask, button, expectAccessible, openPage, openSession, shows, startWeb, statusIs } from "./support.ts";
import { heldReply } from "./wire.ts";

const APP = `<template>\n  <h1>Old title</h1>\n</template>\n`;
const retitle = (oldText: string, newText: string) => ({ path: "App.vue", edits: [{ oldText, newText }] });

test("pick a folder, ask, watch it stream, approve the diff, see the gate push back, reach verified, undo", async () => {
  const reply = heldReply();
  const world = await createWorld(
    [reply.script, say("Done."), call("edit", retitle("Trail", "Trail notes")), say("Now it is right.")],
    { files: { "shop/App.vue": APP } },
  );
  const page = await openPage(await startWeb(world));
  await button(page, "Choose a folder…").click();
  await button(page, "shop").click();
  await shows(page.getByRole("dialog"), /No folders in here/);
  await expectAccessible(page);
  await button(page, "Work here").click();

  await page.getByTitle("Permissions").click();
  await page.getByRole("menuitemradio", { name: /Ask first/ }).click();
  await shows(page.getByTitle("Permissions"), /Ask first/);
  await button(page, "Done when").click();
  await page.getByLabel("Done when").fill("grep -q 'Trail notes' App.vue");
  await ask(page, "Change the title in App.vue to Trail notes");
  await reply.write("I will change the **tit");
  await statusIs(page, "Writing");
  await reply.write("le**.");
  await shows(page.locator(".prose strong"), "title");
  await reply.end(["edit", retitle("Old title", "Trail")]);

  const approval = page.getByRole("alertdialog");
  await shows(approval.locator(".added .verbatim"), "<h1>Trail</h1>");
  await statusIs(page, "Needs you");
  await shows(page.locator("[data-call] .state"), "Awaiting approval");
  await shows(page.locator("nav li .aside"), "Needs you");
  expect(world.read("shop/App.vue")).toBe(APP);
  await expectAccessible(page);
  await button(approval, "Allow once").click();

  await shows(approval.locator(".added .verbatim"), "<h1>Trail notes</h1>");
  expect(await page.getByText("Sent back: not done yet").count()).toBe(1);
  expect(await page.locator('[data-tone="good"]').count()).toBe(0);
  await button(approval, "Allow once").click();
  await statusIs(page, "Verified");
  await shows(page.locator('.outcome[data-tone="good"] .report'), /Your check grep -q 'Trail notes' App.vue passed/);
  expect(world.read("shop/App.vue")).toContain("Trail notes");

  await button(page, "Review").click();
  await shows(page.locator(".pane .removed .verbatim"), "<h1>Old title</h1>");
  await page.emulateMedia({ colorScheme: "dark" });
  await expectAccessible(page);
  await button(page.locator(".pane"), "Undo").click();
  await button(page.getByRole("dialog"), "Undo").click();
  await until(() => world.read("shop/App.vue") === APP);
  await shows(page.locator(".changed"), /Undone/);
  await statusIs(page, "Since undone");
  expect(await page.locator('.outcome[data-tone="good"], nav [data-tone="good"]').count()).toBe(0);

  const original = page.url();
  await button(page, "Session actions").click();
  await page.getByRole("menuitem", { name: "Fork" }).click();
  await shows(page.locator("nav li .unseen"), "Since undone\nSince undone");
  await until(() => page.url() !== original);
  expect(await page.getByLabel("Done when").inputValue()).toBe("grep -q 'Trail notes' App.vue");
});

test("by keyboard at phone width, in Chinese: refuse a command with a reason, and edit the task graph", async () => {
  const calls: [string, object][] = [
    ["task", { action: "add", id: "a", text: "Lay the base" }],
    ["task", { action: "add", id: "b", text: "Set the top", needs: ["a"] }],
  ];
  const reply = heldReply();
  const world = await createWorld([{ calls }, bash("touch made"), reply.script]);
  const web = await startWeb(world, ["--permissions", "ask", "--no-sandbox"]);
  const page = await openSession(world, web, { locale: "zh-CN", viewport: { width: 375, height: 700 } });
  await shows(page.locator(".blank .callout"), /^没有沙箱.*已被 --no-sandbox 关闭。\n只读以外/);
  await ask(page, "堆一座石堆");
  await shows(page.getByRole("alertdialog").locator("pre"), "touch made");
  await statusIs(page, "需要你处理");
  await button(page, "拒绝并说明原因").press("Enter");
  await page.getByLabel("你的回答").fill("先别动");
  await page.keyboard.press("Enter");
  await shows(page.locator('[data-state="denied"] .state'), "已拒绝");
  await reply.asked();
  expect(world.requests.at(-1)!.last).toContain("先别动");
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(375);

  await button(page, "任务与改动").press("Enter");
  await shows(page.locator(".node .text"), "Lay the base\nSet the top");
  expect(await page.locator(".edge").count()).toBe(1);
  await page.locator(".node").last().press("Enter");
  await button(page.locator(".chosen"), "编辑").press("Enter");
  await page.getByRole("dialog").getByLabel("任务").fill("放上顶石");
  await button(page, "保存").press("Enter");
  await shows(page.locator(".node .text"), "Lay the base\n放上顶石");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect.poll(() => page.evaluate("document.activeElement.id")).toBe("panels-button");
});

test("find a stored session by what was said, read back to its start, then rename, export and delete it", async () => {
  const world = await createWorld(({ last }) => say(last === "Question 7" ? "Granite, mostly." : `Answer to ${last}`));
  await world.run(["-p", ...Array.from({ length: 40 }, (_, index) => `Question ${index}`)]);
  await world.run(["-p", "Another"]);
  const web = await startWeb(world);
  const page = await openPage(web);
  await shows(page.locator("nav .title"), "Another\nQuestion 0");
  await page.keyboard.press("Control+k");
  await page.getByRole("searchbox").fill("granite");
  await shows(page.locator("nav .title, nav .excerpt"), "Question 0\nGranite, mostly.");
  await page.getByRole("link", { name: /Question 0/ }).click();
  await shows(page.locator(".bubble").last(), "Question 39");
  expect(await page.locator(".bubble").count()).toBeLessThan(40);
  await page.locator(".scroller").hover();
  await until(async () => {
    await page.mouse.wheel(0, -3000);
    return (await page.locator(".bubble").count()) === 40;
  });

  const choose = async (name: string) => {
    await button(page, "Session actions").click();
    await page.getByRole("menuitem", { name }).click();
  };
  await choose("Rename");
  await page.getByRole("dialog").getByLabel("Name").fill("Stones");
  await page.keyboard.press("Enter");
  await shows(page.locator("h1"), "Stones");
  const [download] = await Promise.all([page.waitForEvent("download"), choose("Export as HTML")]);
  expect(readFileSync(await download.path(), "utf8")).toContain("Granite, mostly.");
  expect(web.children()).toEqual([]);
  await choose("Delete");
  await button(page.getByRole("dialog"), "Delete").click();
  await until(() => world.sessionFiles().length === 1);
  await button(page, "Choose a folder…").waitFor();
});

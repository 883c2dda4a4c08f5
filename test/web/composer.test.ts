import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { call, say } from "../support/model.ts";
import { until, writeFiles } from "../support/scratch.ts";
import { createWorld } from "../support/world.ts";
import { ask, button, expectAccessible, openSession, shows, startWeb, statusIs } from "./support.ts";
import { heldReply } from "./wire.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

test("G5, completion, files and drafts; then steer, queue, stop, and edit and resend", async () => {
  const reply = heldReply();
  const world = await createWorld([reply.script, say("Steered."), heldReply().script, say("Second try.")], {
    files: { "src/App.vue": "", "ignored/App.js": "", ".gitignore": "ignored\n" },
    model: { input: ["text", "image"] },
  });
  const page = await openSession(world, await startWeb(world));
  const prompt = page.locator("#prompt");
  await prompt.fill("/comp");
  await shows(page.getByRole("option"), /^\/compact/);
  await prompt.fill("看@app");
  await shows(page.getByRole("option"), "App.vuesrc/");
  await expectAccessible(page);
  await prompt.press("Enter");

  const input = await page.context().newCDPSession(page);
  await input.send("Input.imeSetComposition", { text: "biaoti", selectionStart: 6, selectionEnd: 6 });
  await input.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 13 });
  await input.send("Input.insertText", { text: "标题" });
  // Safari's order: the Enter comes after the composition has ended.
  await input.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });

  await page.evaluate(`{
    const holding = (bytes, name) => { const data = new DataTransfer(); data.items.add(new File([bytes], name)); return data; };
    const picture = holding(Uint8Array.from(atob("${PIXEL}"), (c) => c.charCodeAt(0)), "shot.png");
    document.getElementById("prompt").dispatchEvent(new ClipboardEvent("paste", { clipboardData: picture }));
    dispatchEvent(new DragEvent("drop", { dataTransfer: holding("dropped words", "notes.txt") }));
    dispatchEvent(new DragEvent("drop", { dataTransfer: holding(new Uint8Array(64), "blob.bin") }));
  }`);
  await shows(page.locator(".toasts"), "blob.bin is neither text nor an image.");
  await until(async () => (await page.locator(".chip").count()) === 2);
  await page.reload();
  expect(await prompt.inputValue()).toBe("看@src/App.vue 标题");
  expect(world.requests).toEqual([]);

  await prompt.press("Enter");
  await reply.asked();
  expect(world.requests[0]!.last).toContain("dropped words\n</file>");
  expect(world.requests[0]!.last).toContain("看@src/App.vue 标题");
  expect(JSON.stringify(world.requests[0]!.body)).toContain(PIXEL);

  await page.locator(".composer .chip").first().waitFor({ state: "detached" });
  await ask(page, "Later", "Alt+Enter");
  await ask(page, "Sooner");
  await shows(page.locator(".queue li"), "Next stepSooner\nAfterwardsLater");
  await reply.write("First.");
  await reply.end();
  await until(() => world.requests.length === 3);
  expect(world.requests.slice(1).map(({ last }) => last)).toEqual(["Sooner", "Later"]);
  await button(page, "Stop").click();
  await statusIs(page, "Interrupted");

  await button(page, "Edit and resend").nth(1).click();
  await page.getByRole("textbox", { name: "Edit and resend" }).fill("Otherwise");
  await button(page, "Resend").click();
  await shows(page.locator(".prose p"), "First.\nSecond try.");
  expect(world.requests.at(-1)!.last).toBe("Otherwise");
  expect(world.requests.at(-1)!.prompt).not.toMatch(/Sooner|Later/);
});

test("a skill is shown as it was typed, and goes once with a resend", async () => {
  const world = await createWorld([say("One."), say("Two.")]);
  writeFiles(world.home, { "skills/demo/SKILL.md": "---\nname: demo\ndescription: A demo\n---\nDo it." });
  const page = await openSession(world, await startWeb(world));
  await ask(page, "/skill:demo now");
  await shows(page.locator(".user"), "/skill:demo now");
  await button(page, "Edit and resend").click();
  await button(page, "Resend").click();
  await shows(page.locator(".prose p"), "Two.");
  expect(world.requests[1]!.last).toBe(world.requests[0]!.last);
});

test("a model's text stays text, every kind of panel is drawn, and a hidden tab is notified", async () => {
  const text = '<b id="raw">bold</b> ![picture](http://pictures.invalid/a.png) [link](javascript:void(0))';
  const reply = heldReply();
  const world = await createWorld([reply.script], { files: { "panels.js": readFileSync("test/web/panels.js") } });
  const page = await openSession(world, await startWeb(world, ["-e", "panels.js"]));
  await page.evaluate(`window.told = [];
    window.Notification = class { static requestPermission = async () => "granted"; constructor(title, { body }) { told.push([title, body]); } };`);
  await button(page, "Settings").click();
  await page.getByRole("menuitemradio", { name: /Notifications/ }).click();
  await ask(page, "Show off");
  await page.evaluate(`document.hasFocus = () => false; dispatchEvent(new Event("blur"))`);
  await reply.write(`${text}\n\n| a |\n|--:|\n| 1 |\n\n\`\`\`js\nconst a = "<i>";\n\`\`\``);
  await shows(page.locator(".hljs-string"), '"<i>"');
  await reply.end();
  await statusIs(page, "Finished, unchecked");
  expect(await page.locator('#raw, .prose img, .prose i, a[href^="javascript"]').count()).toBe(0);
  await shows(page.locator(".prose p"), /^<b id="raw">bold<\/b> !picture/);
  await expect.poll(() => page.evaluate("told"), { timeout: 30_000 }).toEqual([["Finished, unchecked", "Show off"]]);

  const pane = page.locator(".pane");
  await button(page, "Tasks and changes").click();
  await button(pane, "Picture").click();
  await pane.getByAltText("One pixel").waitFor();
  await button(pane, "Form").click();
  await pane.getByLabel("Who").fill("<u>you</u>");
  await pane.getByLabel("Loudly").check();
  await button(pane, "Greet").click();
  await button(pane, "Greeting").click();
  await shows(pane.locator(".callout"), "<u>you</u> true");
});

test("a large picture is scaled down on white, and one that can't be read is named", async () => {
  const world = await createWorld([say("Seen.")], { model: { input: ["text", "image"] } });
  const page = await openSession(world, await startWeb(world));
  await page.locator("#prompt").waitFor();
  const sizes = await page.evaluate<number[]>(`(async () => {
    const canvas = new OffscreenCanvas(4000, 1000);
    const noise = new ImageData(2000, 1000);
    for (let at = 0; at < noise.data.length; at += 64000) crypto.getRandomValues(noise.data.subarray(at, at + 64000));
    canvas.getContext("2d").putImageData(noise, 0, 0);
    const wide = new OffscreenCanvas(10000, 100);
    wide.getContext("2d");
    const clipboardData = new DataTransfer();
    for (const drawn of [canvas, wide]) clipboardData.items.add(new File([await drawn.convertToBlob()], "a.png", { type: "image/png" }));
    clipboardData.items.add(new File([new Uint8Array(64)], "phone.heic", { type: "image/heic" }));
    document.getElementById("prompt").dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    return [...clipboardData.files].map(({ size }) => size);
  })()`);
  expect(sizes[0]).toBeGreaterThan(4 * 2 ** 20);
  await shows(page.locator(".toasts"), /can't read phone\.heic/);
  await ask(page, "Look");
  await statusIs(page, "Finished, unchecked");
  const sent = world.requests[0]!.body.messages.at(-1).content.flatMap((part: any) => part.image_url?.url ?? []);
  const corners = await page.evaluate(`Promise.all(${JSON.stringify(sent)}.map(async (src) => {
    const image = Object.assign(new Image(), { src });
    await image.decode();
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    pen.drawImage(image, 1 - image.width, 0);
    return [image.width, image.height, pen.getImageData(0, 0, 1, 1).data.join()];
  }))`);
  expect(corners).toEqual([
    [2000, 500, "255,255,255,255"],
    [2000, 20, "255,255,255,255"],
  ]);
});

test("a prompt waits for the question of trust, and the project's settings hold once it is trusted", async () => {
  const world = await createWorld([say("Hello.")], { files: { ".cairn/settings.json": '{"defaultModel":"other"}' } });
  const page = await openSession(world, await startWeb(world), { locale: "zh-CN" });
  await shows(page.getByRole("alertdialog"), /信任 .*\.cairn 吗？[^]*沙箱之外[^]*settings\.json/);
  await page.locator("#prompt").fill("你好");
  await page.keyboard.press("Enter");
  await statusIs(page, "需要你处理");
  expect(world.requests).toEqual([]);
  await button(page, "信任").click();
  await shows(page.locator(".prose"), "Hello.");
  expect(world.requests.map(({ body }) => body.model)).toEqual(["other"]);
});

test("a command leaves the composer at once, a slip comes back to it, ! runs, and Up recalls", async () => {
  const world = await createWorld([call("write", { path: "说明.md", content: "a" }), say("One."), say("Two.")]);
  const page = await openSession(world, await startWeb(world), { locale: "zh-CN" });
  const prompt = page.locator("#prompt");
  await button(page, "完成条件").click();
  await page.keyboard.type("true\nFirst\n");
  await statusIs(page, "已验证");
  expect(world.requests[0]!.last).toMatch(/^First[^]*`true`/);

  await prompt.fill("/undo");
  await shows(page.getByRole("option"), "/undo撤销上一次运行对文件的改动");
  await prompt.press("Enter");
  await shows(page.getByRole("alertdialog").locator(".body"), /^改动 1：运行“First”，.*\n文件：\n {2}删除 {2}说明.md$/);
  expect(await prompt.inputValue()).toBe("");
  await button(page, "否").click();

  await prompt.fill("/udno");
  await prompt.press("Enter");
  await shows(page.locator(".toasts"), "没有 /udno 这个命令。");
  expect(await prompt.inputValue()).toBe("/udno");

  await ask(page, "!echo $((6 * 7)); sleep 60");
  await shows(page.locator(".output"), "42");
  await button(page, "停止").click();
  await button(page, "发送").waitFor();
  await ask(page, "Second");
  await shows(page.locator(".prose p"), "One.\nTwo.");
  expect(world.requests).toHaveLength(3);
  expect(world.requests[2]!.prompt).toMatch(/sleep 60.*42/s);

  const recalled = [];
  for (const key of ["ArrowUp", "ArrowUp", "ArrowUp", "ArrowDown", "!", "ArrowUp"]) {
    await prompt.press(key);
    recalled.push(await prompt.inputValue());
  }
  expect(recalled).toEqual(["Second", "First", "First", "Second", "Second!", "Second!"]);
});

import { resolve } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { KEY, llamaCpp, newcomer, obliging, runDeepSeek, runLocally, startFront } from "../support/fronts.ts";
import { call } from "../support/model.ts";
import { until } from "../support/scratch.ts";
import { ask, button, expectAccessible, openPage, shows, startWeb } from "./support.ts";

const choose = (page: Page, name: string) => page.getByRole("button", { name }).click();

async function enter(page: Page, label: string, text: string) {
  await page.getByLabel(label).fill(text);
  await page.getByLabel(label).press("Enter");
}

test("a local server takes three interactions, and then does work", async () => {
  const world = await newcomer(obliging(call("write", { path: "a.txt", content: "hi" })));
  await runLocally(world, llamaCpp());
  const page = await openPage(await startWeb(world));
  await page.getByRole("link", { name: "Connect a model" }).click();
  await shows(page.locator(".suggested"), /qwen.gguf.*llama.cpp.*16,384/);
  await expectAccessible(page);
  await choose(page, "qwen.gguf");
  await choose(page, "Finish");

  await page.locator("main").getByRole("button", { name: "project" }).click();
  await ask(page, "Write a.txt");
  await until(() => world.requests.length === 3);
  expect(world.read("a.txt")).toBe("hi");
  expect(await page.getByText("No model is connected").count()).toBe(0);
});

test("with nothing configured, the home screen names the running model that a session then uses", async () => {
  const world = await newcomer();
  await runLocally(world, llamaCpp());
  const page = await openPage(await startWeb(world));
  await shows(page.locator(".no-model strong"), "Found qwen.gguf running");
  await page.locator("main").getByRole("button", { name: "project" }).click();
  await ask(page, "Hello");
  expect((await until(() => world.requests[0])).body.model).toBe("qwen.gguf");
});

test("a hosted service takes five, in Chinese too, and no answer of the server's holds the key", async () => {
  const world = await newcomer();
  await runDeepSeek(world);
  const web = await startWeb(world);
  const page = await openPage(web, { locale: "zh-CN" });
  const bodies: Promise<string>[] = [];
  page.on("response", (response) => response.url().includes("/api/") && bodies.push(response.text()));
  await page.locator("a[href='#/setup']").click();
  await choose(page, "DeepSeek");
  await enter(page, "API 密钥", KEY);
  await choose(page, "deepseek-chat");
  await shows(page.locator(".setup h2"), "Cairn 现在使用 deepseek/deepseek-chat");
  await expectAccessible(page);
  await choose(page, "完成");
  await page.locator("main").getByRole("button", { name: "project" }).waitFor();
  // A body that is asked for later would be cut off by the end of the test.
  page.removeAllListeners("response");

  expect((await web.api("overview")).models).toMatchObject([{ provider: "deepseek", id: "deepseek-chat" }]);
  expect((await Promise.all(bodies)).join()).toMatch(/deepseek-chat/);
  expect((await Promise.all(bodies)).join()).not.toContain("0123456789");
});

test("a wrong key, a wrong URL and a server that is down each name their cause", async () => {
  const world = await newcomer();
  const [up, down] = [await runDeepSeek(world), await startFront(world.model.url, {})];
  down.stop();
  const page = await openPage(await startWeb(world));
  await page.getByRole("link", { name: "Connect a model" }).click();
  const problem = page.getByRole("alert");
  await enter(page, "address", down.host);
  await shows(problem, /Nothing is listening at 127.0.0.1/);
  await enter(page, "address", `${world.model.url}/wrong`);
  await shows(problem, /v1\/wrong\/models is no list of models/);
  await choose(page, "DeepSeek");
  await enter(page, "API key", "sk-wrong");
  await shows(problem, new RegExp(`${up.host} rejected the key`));
  expect(await page.getByLabel("API key").getAttribute("type")).toBe("password");
  await button(page, "Back").click();
  await shows(page.locator(".setup h2"), "Connect a model");
});

test("work outlasts a reload and can be cancelled, and an answer to an old screen is ignored", async () => {
  const world = await newcomer(() => {});
  await runLocally(world, llamaCpp());
  const web = await startWeb(world);
  const page = await openPage(web);
  await page.getByRole("link", { name: "Connect a model" }).click();
  await choose(page, "qwen.gguf");
  await until(() => world.requests.length);
  await page.reload();
  await shows(page.locator(".work [role=status]"), "Asking qwen.gguf to call a tool…");
  await button(page, "Cancel").click();
  await shows(page.locator(".suggested"), /qwen.gguf/);
  const { work, problem } = await web.api("setup/answer", { screen: "old", answer: { text: KEY } });
  expect([work, problem, (await web.api("setup")).problem]).toEqual([undefined, undefined, undefined]);
});

test.each([
  ["plain-provider.ts", ".model", "Model:text"],
  ["todo-tool.ts", ".no-model strong", "No model is connected yet"],
])("with %s and no model configured, it is the session that says whether there is one", async (name, place, text) => {
  const page = await openPage(await startWeb(await newcomer(), ["-e", resolve("examples", name)]));
  await page.locator("main").getByRole("button", { name: "project" }).waitFor();
  expect(await page.locator(".no-model").count()).toBe(0);
  await choose(page, "project");
  await shows(page.locator(place), text);
  expect(await page.locator(".model, .no-model").count()).toBe(1);
});

import { resolve } from "node:path";
import { test } from "vitest";
import { call } from "../support/model.ts";
import { createWorld } from "../support/world.ts";
import { ask, expectAccessible, openSession, shows, startWeb } from "./support.ts";

test("a call is drawn as its extension says, as text, and again from the log", async () => {
  const world = await createWorld([call("todos", { path: "a.js" })], {
    settings: { extensions: [resolve("examples/todo-tool.ts")] },
    files: { "a.js": "// FIXME <b>soon</b>" },
  });
  const page = await openSession(world, await startWeb(world));
  await ask(page, "Look");
  await shows(page.locator(".prose"), "Finished.");
  await page.reload();
  await shows(page.locator("[data-call]"), /1 in a\.js[^]*FIXME <b>soon<\/b>/);
  await expectAccessible(page);
});

test("the menu offers an extension's models", async () => {
  const world = await createWorld([], { settings: { extensions: [resolve("examples/plain-provider.ts")] } });
  world.env.PLAIN_URL = world.model.url;
  const page = await openSession(world, await startWeb(world));
  await page.locator("button.model").click();
  await page.getByRole("menuitemradio", { name: /plain/ }).click();
  await shows(page.locator("button.model"), /text/);
});

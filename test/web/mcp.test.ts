import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { guardedServer } from "../support/guarded-server.ts";
import { use, withoutBrowser } from "../support/mcp.ts";
import { createWorld } from "../support/world.ts";
import { ask, button, expectAccessible, openSession, shows, startWeb } from "./support.ts";

test("the first server is added, signed in to, used and removed in the page", async () => {
  const { url } = await guardedServer();
  const world = await createWorld([use("docs.whoami")]);
  withoutBrowser(world);
  const page = await openSession(world, await startWeb(world));
  const badge = page.locator(".pane .badge");
  await page.locator("#panels-button").click();
  await page.getByRole("button", { name: "MCP servers" }).click();
  await button(page, "Add a server").click();
  await page.getByLabel("Name", { exact: true }).fill("docs");
  await page.getByLabel("Command or address").fill(url);
  await button(page, "Save").click();
  await button(page, "Connect").click();
  await shows(badge, "needs sign-in");
  await button(page, "Sign in").click();
  const dialog = page.getByRole("alertdialog");
  await shows(dialog, /authorize/);
  await fetch(/http\S+authorize\S+/.exec(await dialog.innerText())![0]);
  await shows(badge, "connected");

  await ask(page, "Who am I?");
  await shows(dialog, /Use docs.whoami\?/);
  await dialog
    .getByRole("button", { name: /^Allow/ })
    .first()
    .click();
  await shows(page.locator("main"), /Finished\./);
  expect(world.requests.at(-1)!.last).toContain("You sent");
  await expectAccessible(page);

  await button(page, "Remove").click();
  await button(page.getByRole("dialog"), "Remove").click();
  await shows(badge, "");
  expect(JSON.parse(readFileSync(join(world.home, "mcp.json"), "utf8"))).toEqual({ mcpServers: {} });
});

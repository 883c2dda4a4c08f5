import { beforeAll, expect, test } from "vitest";
import { installPeers } from "../peers/install.ts";
import { bash } from "../support/model.ts";
import { example } from "../support/pi-extensions.ts";
import { until } from "../support/scratch.ts";
import { createWorld } from "../support/world.ts";
import { ask, button, openSession, shows, startWeb } from "./support.ts";

beforeAll(installPeers, 300_000);

test("the dialogs, statuses, widgets and notices of pi's examples work in the page", async () => {
  const world = await createWorld([bash("sudo true")]);
  const names = ["rpc-demo", "status-line", "widget-placement", "timed-confirm", "shutdown-command"];
  const web = await startWeb(world, names.flatMap(example));
  const page = await openSession(world, web);
  const dialog = page.getByRole("alertdialog");

  await ask(page, "Go");
  await shows(dialog.locator("h2"), "Dangerous command: sudo true");
  await button(dialog, "Block").click({ delay: 100 });
  await shows(page.locator(".status .clip"), "Turn 2 done · ✓ Turn 2 complete");
  expect(world.requests[1]!.last).toContain("Denied: Blocked by user");
  for (const text of ["Above editor widget", "Below editor widget", "Command blocked by user"])
    await page.getByText(text).waitFor();

  for (const [command, text, notice] of [
    ["/rpc-input", "你好", "You entered: 你好"],
    ["/rpc-editor", "a\nb", "Editor submitted (2 lines)"],
  ] as const) {
    await page.locator("#prompt").fill(`${command} `);
    await page.locator("#prompt").press("Enter");
    await dialog.getByRole("textbox").fill(text);
    await button(dialog, "Answer").click();
    await page.getByText(notice).waitFor();
  }
  await page.locator("#prompt").fill("/rpc-prefill ");
  await page.locator("#prompt").press("Enter");
  await expect.poll(() => page.locator("#prompt").inputValue()).toContain("set by the rpc-demo extension");

  await ask(page, "/quit ");
  await until(() => web.children().length === 0);
  // The page is redrawn from the log once the process is gone.
  await page.getByText("Above editor widget").waitFor({ state: "detached" });
  expect(await page.getByText("process ended").count()).toBe(0);
});

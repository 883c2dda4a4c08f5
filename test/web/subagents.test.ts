import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, call, say } from "../support/model.ts";
import { until } from "../support/scratch.ts";
import { agents, family, hang, held, requestsOf } from "../support/subagents.ts";
import { createWorld } from "../support/world.ts";
import { ask, button, expectAccessible, openPage, openSession, shows, startWeb, statusIs } from "./support.ts";
import { follow, heldReply } from "./wire.ts";

const BRIEFS = [
  { prompt: "Find where prices are rounded, and report each place. <img src=x onerror=alert(1)>", readOnly: true },
  { prompt: "Add a test for the cart's total." },
  { prompt: "Survey the old importer." },
];

test("three subagents are watched live, one is steered and one stopped, and all can be opened after a restart", async () => {
  const [finder, tester] = [heldReply(), held(bash("echo 1 passed; touch cart.log"))];
  const script = family([agents(...BRIEFS), say("Two of the three have reported.")], {
    rounded: [call("read", { path: "cart.js" }), finder.script],
    total: [
      tester.script,
      call("write", { path: "cart.test.js", content: "test('total');\n" }),
      say("I added **one** test."),
    ],
    importer: [bash("sleep 60")],
  });
  const world = await createWorld(script, { files: { "cart.js": "Math.round(price)\n" } });
  const web = await startWeb(world);
  const page = await openSession(world, web);
  const wire = follow(web, page.url().split("/").at(-1));
  const card = (id: string) => page.locator(`[data-subagent=${id}]`);
  await ask(page, "Look into the rounding bug");
  await finder.write("Prices are rounded in");
  await shows(card("a1"), /Running.*Read-only.*<img src=x.*Prices are rounded in/);
  await shows(card("a2"), /Running.*Waiting for the model/);
  await shows(card("a3"), /Running.*Run sleep 60/);
  await expectAccessible(page);

  await card("a3").click();
  await page.getByRole("textbox", { name: "Steer subagent a3" }).fill("Too late");
  await page.keyboard.press("Enter");
  await page.getByText("Next step").waitFor();
  await button(page, "Stop subagent a3").click();
  await shows(page.getByRole("region", { name: "Conversation" }), /Not delivered\s*Too late/);
  await page.goBack();
  await shows(card("a3"), /Interrupted.*The user stopped it/);
  await card("a2").click();
  await shows(page.locator(".brief .verbatim"), BRIEFS[1]!.prompt);
  await page.getByRole("textbox", { name: "Steer subagent a2" }).fill("Use node:test");
  await page.keyboard.press("Enter");
  await shows(page.getByRole("region", { name: "Conversation" }), /Next step\s*Use node:test/);
  tester.open();
  await shows(page.locator("#subagent-status"), "Reported");
  expect(requestsOf(world.requests, "total")[1]!.last).toBe("Use node:test");
  const record = /Files written\s*cart.test.js.*commands ran\s*cart.log.*echo 1 passed/s;
  await shows(page.getByRole("region", { name: "What Cairn saw" }), record);
  await expectAccessible(page);

  await page.getByRole("group", { name: "Subagents" }).getByRole("link", { name: /a1/ }).click();
  await finder.write(" cart.js only.");
  await shows(page.locator(".draft"), "Prices are rounded in cart.js only.");
  await page.getByRole("link", { name: "Back" }).click();
  await finder.end();
  await statusIs(page, "Finished, unchecked");
  await until(() => wire.view()?.run.kind === "settled");
  expect(JSON.stringify(wire.pushes).match(/"agent_settled"/g)).toHaveLength(1);

  web.child.kill();
  await web.ended;
  const again = await startWeb(world);
  const later = await openPage(again, { locale: "zh-CN", viewport: { width: 390, height: 800 }, colorScheme: "dark" });
  await later.goto(`${again.origin}/${new URL(page.url()).hash}`);
  await shows(later.locator("[data-subagent=a3]"), /已中断.*已被你停止/);
  await later.locator("[data-subagent=a2]").click();
  await shows(
    later.getByRole("region", { name: "对话" }),
    /主代理交代的任务.*Use node:test.*I added one test.*写入的文件/s,
  );
  await expectAccessible(later);
  expect(again.children()).toEqual([]);

  await again.api(`sessions/${page.url().split("/").at(-1)}`, undefined, "DELETE");
  expect(readdirSync(join(world.home, "sessions"), { recursive: true })).toHaveLength(1);
});

test("a background subagent's approval names it, and a dead process never leaves one shown as done or running", async () => {
  const parent = [agents({ prompt: "Write the notes", background: true }, { prompt: "Ponder", background: true })];
  const script = family(parent, {
    notes: [call("write", { path: "notes.md", content: "hi\n" }), say("Written.")],
    Ponder: [hang],
  });
  const world = await createWorld(script);
  const web = await startWeb(world, ["--permissions", "ask"]);
  const page = await openSession(world, web);
  await ask(page, "go");
  const approval = page.getByRole("alertdialog");
  await shows(page.locator("[data-subagent=a1]"), /Needs you/);
  await approval.getByRole("link", { name: "Subagent a1" }).click();
  await shows(page.locator("[data-call] .state"), "Awaiting approval");
  await button(approval, "Allow once").click();
  await until(() => existsSync(join(world.cwd, "notes.md")));
  await page.goBack();
  await shows(page.getByRole("region", { name: "Conversation" }), /Report of a subagent\s*Written/);
  await statusIs(page, "Waiting for subagents");

  process.kill(web.children()[0]!, "SIGKILL");
  await shows(page.locator("[data-subagent] .badge"), "Reported\nInterrupted");
});

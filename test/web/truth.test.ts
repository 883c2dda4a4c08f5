// Whatever happens to the tab, the socket, the child or the server, the page shows only what is true.
import type { WebSocketRoute } from "playwright-core";
import { expect, test } from "vitest";
import { bash, call, failWith, say } from "../support/model.ts";
import { until } from "../support/scratch.ts";
import { createWorld } from "../support/world.ts";
import { ask, button, expectAccessible, openPage, openSession, shows, startWeb, statusIs } from "./support.ts";
import { follow, heldReply } from "./wire.ts";

const FULL = { settings: { permissions: { level: "full" } } };

test("G4: a reload, a lost connection and a second tab in mid-stream each read exactly banana", async () => {
  const reply = heldReply();
  const world = await createWorld([reply.script]);
  const page = await openSession(world, await startWeb(world));
  await ask(page, "Name a fruit");
  await statusIs(page, "Waiting for the model");
  await reply.write("ba");
  await shows(page.locator(".prose"), "ba");

  let [socket, isDown] = [undefined as WebSocketRoute | undefined, false];
  await page.routeWebSocket(/socket/, (route) => (isDown ? route.close() : void (socket = route).connectToServer()));
  await page.reload();
  await reply.write("na");
  await shows(page.locator(".prose"), "bana");
  await statusIs(page, "Writing");

  isDown = true;
  await socket!.close();
  await statusIs(page, "State unknown");
  await shows(page.locator("nav li .aside"), "State unknown");
  await reply.write("na");
  isDown = false;
  await statusIs(page, "Writing");
  await shows(page.locator(".prose"), "banana");

  const second = await page.context().newPage();
  await second.goto(page.url());
  await shows(second.locator(".prose"), "banana");
  await reply.end();
  for (const tab of [page, second]) {
    await statusIs(tab, "Finished, unchecked");
    await shows(tab.locator(".prose"), "banana");
    expect(await tab.locator('[data-tone="good"]').count()).toBe(0);
  }
});

test("a failed tool reads failed, and a killed child reads interrupted, with its running call unknown", async () => {
  const calls: [string, object][] = [
    ["bash", { command: "echo begun; sleep 60" }],
    ["bash", { command: "echo never" }],
  ];
  const world = await createWorld([call("read", { path: "absent.txt" }), bash("echo oops; exit 3"), { calls }], FULL);
  const web = await startWeb(world);
  const page = await openSession(world, web);
  await ask(page, "Try things");
  await shows(page.locator('[data-state="running"] .output').last(), "begun");
  await shows(page.locator("[data-call] .state"), "Failed\nFailed\nRunning\nRequested");
  await shows(page.locator('[data-call="call_2"]'), /oops/);

  process.kill(web.children()[0]!, "SIGKILL");
  await statusIs(page, "Interrupted");
  await shows(page.locator("[data-call] .state"), "Failed\nFailed\nOutcome unknown\nNot run");
  await shows(page.locator("nav li .aside"), "Interrupted");
  await expectAccessible(page);
});

test("agent_end is not idle: a retry follows it, and then a failure for good", async () => {
  const world = await createWorld([failWith(503, "Loading model", { "retry-after": "50" }), say("Never sent")]);
  const page = await openSession(world, await startWeb(world));
  await ask(page, "Hello");
  await statusIs(page, /^Retrying \(1 of \d+\)$/);
  await shows(page.locator(".clock"), /^in \d+s$/);
  await shows(page.locator("nav li .aside"), "Running");
  expect(await button(page, "Stop").count()).toBe(1);
  expect(await page.locator(".outcome").count()).toBe(0);
  await button(page, "Give up").click();
  await statusIs(page, "Failed");
  await shows(page.locator(".outcome"), /Loading model/);
});

test("work goes on with the page closed, and the session is unread until it is opened", async () => {
  const reply = heldReply();
  const world = await createWorld([reply.script, say("All written.")]);
  const web = await startWeb(world);
  const first = await openSession(world, web);
  await ask(first, "Write the notes");
  await reply.asked();
  await first.close();
  const page = await first.context().newPage();
  await page.goto(web.origin);
  await shows(page.locator("nav li .aside"), "Running");
  await page.close();

  await reply.end(["write", { path: "notes.txt", content: "kept\n" }]);
  await until(() => world.log().some(({ customType }) => customType === "cairn:settled"));
  expect(world.read("notes.txt")).toBe("kept\n");
  const again = await first.context().newPage();
  await again.goto(web.origin);
  await shows(again.locator("nav li .aside"), "Unread");
  expect(await again.title()).toBe("(1) Cairn");
  await again.getByRole("link", { name: /Write the notes/ }).click();
  await shows(again.locator(".prose"), /All written\./);
  await shows(again.locator("nav li .aside"), "now");
});

test("after the server is killed and started again, the open tab reads interrupted, and Continue finishes", async () => {
  const reply = heldReply();
  const world = await createWorld([reply.script, say("Carried on.")]);
  const web = await startWeb(world);
  const page = await openSession(world, web);
  await ask(page, "A long job");
  await reply.write("Half");
  await statusIs(page, "Writing");
  for (const pid of [web.child.pid!, ...web.children()]) process.kill(pid, "SIGKILL");
  await statusIs(page, "State unknown");

  await startWeb(world, [], web.port);
  await statusIs(page, "Interrupted");
  await button(page, "Continue").click();
  await statusIs(page, "Finished, unchecked");
  await shows(page.locator(".prose"), /Carried on\.$/);
});

test("with no child, a stored session shows its model, level, context and panels, and that it was undone", async () => {
  const add = call("task", { action: "add", id: "a", text: "Write it", check: "test -e note" });
  const script = [add, call("write", { path: "note", content: "x" }), call("task", { action: "done", id: "a" })];
  const world = await createWorld(script, { window: 32_000 });
  await world.run(["-p", "--model", "lab/other", "--check", "test -e note", "Write a note"]);
  const web = await startWeb(world, ["--no-sandbox", "--model", "lab/m"]);
  const page = await openPage(web);
  await page.getByRole("link", { name: /Write a note/ }).click();
  await statusIs(page, "Verified");
  await shows(page.getByTitle("Model"), "Model:other");
  await shows(page.getByTitle("Permissions"), "Permissions:AutoNo sandbox");
  await shows(page.getByRole("meter"), /^[\d.k]+ \/ 32k$/);
  await shows(page.locator(".changed"), /Changes: 1 file/);

  for (const [status, greens] of [
    ["Since undone", 0],
    ["Verified", 3],
    ["Since undone", 0],
  ] as const) {
    await world.run(["undo", "--yes"]);
    await statusIs(page, status);
    await page.reload();
    await statusIs(page, status);
    await shows(page.locator("nav li .unseen"), status);
    expect(await page.locator('[data-tone="good"]').count()).toBe(greens);
  }
  expect(web.children()).toEqual([]);
  const tab = follow(web, page.url().split("/").at(-1));
  const graph = await until(() => tab.view()?.panels.find(({ key }) => key === "tasks")?.panel);
  expect(graph).toMatchObject({ nodes: [{ text: "Write it", badge: "stale" }] });
});

test("the page asks whether to trust a project, and the first prompt goes by the answer", async () => {
  const world = await createWorld([say("Aye.")], { files: { ".pi/SYSTEM.md": "Speak like a pirate." } });
  const page = await openSession(world, await startWeb(world));
  await page.locator("#prompt").fill("Hello");
  await page.locator("#prompt").press("Enter");
  await button(page, "Trust").click();
  expect((await until(() => world.requests[0])).prompt).toMatch(/pirate.*Hello/s);
  await page.getByText("Aye.").first().waitFor();
});

test("a run that changed nothing doesn't show an earlier run's changes as its own", async () => {
  const world = await createWorld(
    [call("write", { path: "a.txt", content: "a" }), say("Wrote."), bash("ls"), say("Listed.")],
    FULL,
  );
  const page = await openSession(world, await startWeb(world));
  await ask(page, "Write");
  await shows(page.locator(".changed"), /Changes: 1 file/);
  await ask(page, "List");
  await page.locator(".outcome").nth(1).waitFor();
  expect(await page.locator(".changed").count()).toBe(0);
});

test("on a narrow screen, the pane gives way to a question, which names a Chinese file as it is", async () => {
  const reply = heldReply();
  const world = await createWorld([reply.script]);
  const web = await startWeb(world, ["--permissions", "ask"]);
  const page = await openSession(world, web, { viewport: { width: 390, height: 800 } });
  await ask(page, "Write");
  await button(page, "Tasks and changes").click();
  await reply.end(["write", { path: "说明.md", content: "a" }]);
  await shows(page.getByRole("alertdialog"), /说明\.md.*It changes 说明\.md\./s);
  await page.locator(".pane").waitFor({ state: "detached" });
});

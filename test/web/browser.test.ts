// The model's browser, as the user sees it on the page.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { say } from "../support/model.ts";
import { until } from "../support/scratch.ts";
import { browse, browsingWorld, redirect, serveSite } from "../support/sites.ts";
import { ask, button, expectAccessible, openSession, shows, startWeb } from "./support.ts";
import { heldReply } from "./wire.ts";

const PASSWORD = "Tr0ub4dor&密码";
const FORM = `<title>Bank</title><style>input, button { position: fixed; left: 30%; width: 40%; height: 10%; font-size: 30px }</style><h1>Log in</h1>
  <form method=post action=/in><input name=user aria-label=User style="top: 20%">
  <input name=password type=password aria-label=Password style="top: 40%" oninput="console.error(value)"><button style="top: 60%">Go</button></form>`;

test("the user logs in on the live picture, and the model then reads the page, in a later process too", async () => {
  const site = await serveSite({
    "/": ({ headers }) => (headers.cookie === "in=1" ? `<h1>Balance: 42</h1>Your password is ${PASSWORD}` : FORM),
    "/in": redirect("/", { "set-cookie": "in=1; HttpOnly" }),
  });
  const held = heldReply();
  const world = await browsingWorld([
    browse("open", { url: site.url }),
    held.script,
    browse("console"),
    say("It is 42."),
    browse("open", { url: site.url }),
  ]);
  const web = await startWeb(world);
  const page = await openSession(world, web);
  await ask(page, `What is my balance at ${site.url}?`);
  const picture = page.getByAltText("The browser’s page");
  await button(page, "Take over").click();
  await button(page, "Hand back").waitFor();
  await held.end(["mcp", { tool: "browser.read" }]);

  const before = await picture.getAttribute("src");
  const { width, height } = (await picture.boundingBox())!;
  await picture.click({ position: { x: width / 2, y: height / 4 } });
  await page.keyboard.type("adaa");
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Tab");
  await page.keyboard.type(PASSWORD);
  await expect.poll(() => picture.getAttribute("src"), { timeout: 30_000 }).not.toBe(before);
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  const login = await until(() => site.visits.find(({ url }) => url === "/in"));
  expect(Object.fromEntries(new URLSearchParams(login.body))).toEqual({ user: "ada", password: PASSWORD });
  await until(() => site.visits.some(({ headers }) => headers.cookie));
  expect(world.results()).toHaveLength(1);

  await button(page, "Hand back").click();
  await shows(page.locator("main"), /It is 42/);
  expect(world.results()[1]).toContain('> heading "Balance: 42"\n> Your password is [password]');
  const log = readFileSync(world.sessionFiles()[0]!, "utf8");
  expect(log + JSON.stringify(world.requests)).not.toMatch(/Tr0u|\/9j\//);

  web.child.kill();
  await web.ended;
  await world.run(["-p", `Look at ${site.url} again`]);
  expect(world.results().at(-1)).toContain("Balance: 42");
  expect(world.reviews()).toEqual([]);
}, 120_000);

test("/browser opens a site before any run, and a password left in its field is cleared", async () => {
  const site = await serveSite({ "/": FORM });
  const world = await browsingWorld([browse("script", { code: "document.forms[0].password.value.length" })], {
    allows: /script/,
  });
  const rpc = world.startRpc();
  await rpc.send({ type: "prompt", message: `/browser ${site.url}` });
  await until(() => rpc.ofType("extension_error")[0] ?? rpc.ofType("panel").some(({ panel }) => panel?.live?.input));
  expect(rpc.ofType("extension_error")).toEqual([]);
  const click = ["down", "up"].map((kind) => ({ kind, x: 0.5, y: 0.45 }));
  const input = { type: "browser_input", gestures: [...click, { kind: "text", text: PASSWORD }] };
  expect(await rpc.send(input)).toMatchObject({ success: true });
  await rpc.send({ type: "browser_hand_back" });
  expect(await rpc.send(input)).toMatchObject({ error: "Take over the browser first." });
  await rpc.send({ type: "prompt", message: "How long is it?" });
  await rpc.next("agent_settled");
  rpc.child.stdin.end();
  expect((await rpc.ended).stdout).not.toContain("Tr0u");
  expect(world.results()[0]).toContain("> 0");
});

test("a script of the model's is gone when the user takes over, and a page of the model's says that it can hear", async () => {
  const site = await serveSite({ "/": FORM });
  const listen = `addEventListener("input", ({ data }) => (localStorage.heard = data))`;
  const world = await browsingWorld(
    [
      browse("open", { url: site.url }),
      browse("script", { code: listen }),
      say("Please log in."),
      browse("script", { code: "`${document.forms[0].user.value}, ${localStorage.heard}`" }),
      browse("open", { url: "a.html" }),
      say("Try mine."),
    ],
    { allows: /script/, files: { "a.html": FORM } },
  );
  const page = await openSession(world, await startWeb(world));
  await ask(page, `Look at ${site.url}`);
  await shows(page.locator("main"), /Please log in/);
  await button(page, "Take over").click();
  await until(() => site.visits.length === 2);
  await shows(page.locator("figure"), /isn’t shown your keys/);
  const picture = page.getByAltText("The browser’s page");
  const { width, height } = (await picture.boundingBox())!;
  await picture.click({ position: { x: width / 2, y: height / 4 } });
  const typed = page.waitForResponse((response) => /"text":"a"/.test(response.request().postData() ?? ""));
  await page.keyboard.type("a");
  await typed;
  await button(page, "Hand back").click();
  await ask(page, "Go on");
  await shows(page.locator("main"), /Try mine/);
  expect(world.results().join()).toContain("> a, undefined");
  await button(page, "Take over").click();
  await shows(page.locator("figure"), /read what you type/);
}, 120_000);

// Pictures of each state of the page, in both themes and languages and at phone width, for looking at.
//   npm run build && npx vitest run -c test/pictures/vitest.config.ts      (into $PICTURES, or node_modules/.cache/pictures)
import { join } from "node:path";
import type { Page } from "playwright-core";
import { test } from "vitest";
import { bash, call, failWith, say } from "../support/model.ts";
import { writeFiles } from "../support/scratch.ts";
import { createWorld } from "../support/world.ts";
import { ask, button, openPage, shows, startWeb, statusIs } from "../web/support.ts";
import { heldReply } from "../web/wire.ts";

const FOLDER = process.env.PICTURES ?? "node_modules/.cache/pictures";
const LOOKS = [
  ["dark-zh", "dark", "zh-CN", 1360, 860],
  ["phone-zh", "light", "zh-CN", 390, 860],
  ["phone-dark", "dark", "en", 390, 860],
  ["light", "light", "en", 1360, 860],
] as const;

async function picture(page: Page, name: string) {
  for (const [look, colorScheme, language, width, height] of LOOKS) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height });
    await page.evaluate(`localStorage["cairn:1:language"] = '"${language}"';
      dispatchEvent(new StorageEvent("storage", { key: "cairn:1:language" }));
      new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))`);
    await page.screenshot({ path: join(FOLDER, `${name}-${look}.png`) });
  }
}

const CART = `export function total(lines, coupon) {
  const sum = lines.reduce((sum, line) => sum + line.price, 0);
  return sum;
}
`;
const TEST = `import assert from "node:assert";
import { total } from "./cart.mjs";
assert.equal(total([{ price: 500, quantity: 2 }]), 1000, "quantities count");
if (!process.argv[2]) assert.equal(total([{ price: 500, quantity: 2 }], { percent: 10 }), 900, "a coupon applies");
`;
const ANSWER = `The total now counts quantities, and applies a coupon **after** summing, so it rounds once.

\`\`\`js
total([{ price: 500, quantity: 2 }], { percent: 10 }); // 900
\`\`\``;
const edit = (oldText: string, newText: string) => call("edit", { path: "cart.mjs", edits: [{ oldText, newText }] });
const add = (id: string, text: string, more = {}): [string, object] => ["task", { action: "add", id, text, ...more }];
const done = (id: string): [string, object] => ["task", { action: "done", id }];

test("a run, from an empty home to verified", async () => {
  const held = heldReply();
  const plan = [
    add("t1", "Find how totals are computed"),
    add("t2", "Count each line's quantity", { needs: ["t1"], check: "node test.mjs quantities" }),
    add("t3", "Note the rounding rule", { needs: ["t1"] }),
    add("t4", "Apply percentage coupons", { needs: ["t2", "t3"] }),
  ];
  const world = await createWorld(
    [
      say(
        "It starts the shop on port 3000.\n\n| script | does |\n|---|---|\n| `dev` | serves |\n| `test` | checks |\n\n- one\n- two",
      ),
      {
        thinking: "The total ignores quantity. I should plan first.",
        calls: [...plan, ["read", { path: "cart.mjs" }], done("t1")],
      },
      edit("line.price, 0", "line.price * line.quantity, 0"),
      held.script,
      say("The cart is fixed."),
      edit("return sum;", "const off = (sum * (coupon?.percent ?? 0)) / 100;\n  return Math.round(sum - off);"),
      say(ANSWER),
      failWith(503, "Loading model", { "retry-after": "50" }),
      bash("mkdir out; echo compiling; ls missing"),
      bash("touch out/log; echo 'step 1 of 3'; sleep 100"),
    ],
    { window: 32_000, model: { name: "Scripted model" } },
  );
  const shop = join(world.userHome, "code", "shop");
  writeFiles(shop, { "cart.mjs": CART, "test.mjs": TEST, "src/App.vue": "", "docs/cart.md": "" });
  const web = await startWeb(world, ["--permissions", "ask"]);
  const page = await openPage(web, { deviceScaleFactor: Number(process.env.SCALE ?? 1) });
  await button(page, "Choose a folder…").waitFor();
  await picture(page, "home");
  await button(page, "Choose a folder…").click();
  await page.getByLabel("Path").fill("~/code/shop");
  await page.keyboard.press("Enter");
  await button(page, "docs").waitFor();
  await picture(page, "folder");
  await button(page, "Work here").click();
  await ask(page, "What does npm run dev do?");
  await statusIs(page, "Finished, unchecked");
  await page.getByTitle("Permissions").click();
  await picture(page, "answer");
  await page.keyboard.press("Escape");

  await button(page, "New session in shop").click();
  await page.locator(".blank").waitFor();
  await button(page, "Done when").click();
  await page.getByLabel("Done when").fill("node test.mjs");
  await picture(page, "blank");
  await ask(page, "The cart total is wrong. Count quantities, and support percentage coupons.");
  const allow = async () => {
    for (const isOn = () => page.getByRole("alertdialog").isVisible(); ; await page.waitForTimeout(100))
      if (await isOn())
        await button(page, "Allow once")
          .click({ timeout: 2000 })
          .catch(() => {});
      else if (isThrough()) return;
  };
  let isThrough = () => world.requests.length >= 4;
  await page.getByRole("alertdialog").waitFor();
  await button(page, "Allow once").click();
  await page.locator(".dialog .line.added").waitFor();
  await page.locator(".node").first().waitFor();
  await picture(page, "approval-and-graph");
  await button(page.locator(".pane"), "Close").click();
  await picture(page, "approval");
  await allow();
  await held.write("Quantities are counted now. Next I will close the tasks.");
  await ask(page, "Keep prices in cents");
  await page.locator("#prompt").fill("And look at @ca");
  await page.getByRole("option").first().waitFor();
  await picture(page, "streaming");
  await page.keyboard.press("Escape");
  await button(page, "Take back").click();
  await page.locator(".queue").waitFor({ state: "detached" });
  await page.locator("#prompt").fill("");
  await held.end(done("t2"), done("t3"), done("t4"));
  isThrough = () => world.requests.length >= 7;
  await allow();
  await statusIs(page, "Verified");
  await button(page, "Review").waitFor();
  await picture(page, "verified");
  await button(page, "Tasks and changes").click();
  await page.locator(".node").nth(1).click();
  await picture(page, "graph");
  await page.getByRole("button", { name: /^Ledger/ }).click();
  await picture(page, "ledger");
  await button(page, "Review").click();
  await picture(page, "changes");
  await button(page.locator(".pane"), "Close").click();

  await ask(page, "Now build it");
  await statusIs(page, /Retrying/);
  await picture(page, "retry");
  await button(page, "Give up").click();
  await button(page, "Continue").click();
  await page.getByRole("alertdialog").waitFor();
  await picture(page, "command");
  await button(page, "Allow once").click();
  await shows(page.getByRole("alertdialog"), /sleep/);
  await button(page, "Allow once").click();
  await shows(page.locator('[data-state="running"] .output').last(), /step 1/);
  await picture(page, "running");
  for (const pid of web.children()) process.kill(pid, "SIGKILL");
  await statusIs(page, "Interrupted");
  await picture(page, "interrupted");
  web.child.kill();
  await statusIs(page, "State unknown");
  await picture(page, "lost");
});

test("with no model, and with no token", async () => {
  const world = await createWorld();
  writeFiles(world.home, { "models.json": '{"providers":{}}', "settings.json": "{}" });
  const web = await startWeb(world);
  const page = await openPage(web);
  await page.locator(".no-model").waitFor();
  await button(page, "Settings").click();
  await picture(page, "no-model");
  await page.goto(`${web.origin}/#token=wrong`);
  await page.getByText("This browser needs the link").waitFor();
  await picture(page, "locked");
});

import { copyFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { guardedServer } from "./support/guarded-server.ts";
import { resultsOf, use, worldWith } from "./support/mcp.ts";
import { call, say, type Script } from "./support/model.ts";
import { until } from "./support/scratch.ts";
import type { World } from "./support/world.ts";

const whoami: Script = ({ body }) => (body.messages.at(-1).role === "user" ? use("g.whoami") : say("Done."));
const SIGNED_IN = ["succeeded: You sent [key hidden by Cairn]"];

async function beginLogin(world: World) {
  const login = world.start(["mcp", "login", "g", "--no-open"]);
  return { ...login, page: await until(() => /^http.*/m.exec(login.output.stdout)?.[0]) };
}
const tokenFiles = ({ home }: World) =>
  readdirSync(join(home, "mcp-sign-ins")).map((name) => join(home, "mcp-sign-ins", name));

test("only the user signs in; tokens are private, renewed once for all processes, and gone after logout", async () => {
  const { url, state } = await guardedServer();
  const world = await worldWith({ g: { url } }, whoami);
  const ask = async () => resultsOf(await world.runJson(["Go."]));
  expect((await ask())[0]).toContain("cairn mcp login g");
  expect(state.registered).toBe(0);

  const login = await beginLogin(world);
  const callback = new URL(login.page).searchParams.get("redirect_uri");
  expect((await fetch(`${callback}?code=c&state=stale`)).status).toBe(400);
  expect(await (await fetch(login.page)).text()).toContain("go back to Cairn");
  expect(await login.ended).toMatchObject({ code: 0, stdout: expect.stringContaining("Signed in to g.") });
  expect(tokenFiles(world).map((file) => statSync(file).mode & 0o777)).toEqual([0o600]);

  state.isExpired = true;
  expect(await Promise.all([ask(), ask()])).toEqual([SIGNED_IN, SIGNED_IN]);
  expect(state).toMatchObject({ issued: 2, registered: 1 });

  copyFileSync("test/fixtures/mcp-sign-in-v1.json", tokenFiles(world)[0]!);
  state.issued = 7;
  expect(await ask()).toEqual(SIGNED_IN);

  await world.run(["mcp", "logout", "g"]);
  expect(tokenFiles(world)).toEqual([]);
  expect((await world.run(["mcp", "list"])).stdout).toContain("g: needs sign-in");
});

test("the address that a browser elsewhere ended at can be pasted, and the model can't read the tokens", async () => {
  const { url } = await guardedServer();
  const read = () => call("read", { path: tokenFiles(world)[0] });
  const cat = () => call("bash", { command: `cat ${tokenFiles(world)[0]}` });
  const world: World = await worldWith({ g: { url } }, [read, cat]);
  const login = await beginLogin(world);
  login.child.stdin.write(`${(await fetch(login.page, { redirect: "manual" })).headers.get("location")}\n`);
  expect((await login.ended).code).toBe(0);
  expect(resultsOf(await world.runJson(["Go."]))).toEqual([
    expect.stringMatching(/^denied/),
    expect.stringMatching(/^(denied|failed)/),
  ]);
});

test("a sign-in page that is no web page is not opened, and one that nobody visits times out", async () => {
  const { url, state } = await guardedServer();
  const world = await worldWith({ g: { url } });
  const login = (seconds: string) => world.run(["mcp", "login", "g", "--no-open", "--timeout", seconds]);
  expect(await login("0.5")).toMatchObject({ code: 1, stderr: expect.stringMatching(/in time|timeout/) });
  state.page = "file:///nothing.exe";
  expect(await login("60")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("must be an https address"),
  });
});

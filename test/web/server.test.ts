import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { WebSocket } from "ws";
import { bash, call, say } from "../support/model.ts";
import { until, writeFiles } from "../support/scratch.ts";
import { createWorld } from "../support/world.ts";
import { startWeb, type Web } from "./support.ts";
import { follow, heldReply } from "./wire.ts";

async function statusOf(web: Web, path: string, headers: Record<string, string>) {
  const [response] = await once(request(web.origin + path, { headers }).end(), "response");
  return response.resume().statusCode as number;
}

function opens(web: Web, token: string, headers = {}) {
  const socket = new WebSocket(`ws://127.0.0.1:${web.port}/api/socket`, ["cairn", token], { headers });
  return once(socket, "open").then(
    () => (socket.close(), true),
    () => false,
  );
}

test("G2: a request with no token, or with a foreign Host or Origin, is refused", async () => {
  const world = await createWorld();
  const web = await startWeb(world, ["--allow-host", "tunnel.example"]);
  const authorization = `Bearer ${web.token}`;
  const cases: [Record<string, string>, number][] = [
    [{}, 200],
    [{ origin: web.origin }, 200],
    [{ host: "localhost:9", origin: "http://localhost:9" }, 200],
    [{ host: "tunnel.example", origin: "https://tunnel.example" }, 200],
    [{ origin: "https://tunnel.example" }, 200],
    [{ host: `other.example:${web.port}` }, 403],
    [{ host: "localhost.other.example" }, 403],
    [{ origin: "https://other.example" }, 403],
    [{ origin: "http://127.0.0.1:5173" }, 403],
    [{ origin: "null" }, 403],
  ];
  for (const [headers, status] of cases) {
    expect([headers, await statusOf(web, "/api/overview", { ...headers, authorization })]).toEqual([headers, status]);
    expect([headers, await opens(web, web.token, headers)]).toEqual([headers, status === 200]);
  }
  expect(await statusOf(web, "/api/overview", {})).toBe(401);
  expect(await statusOf(web, "/api/overview", { authorization: "Bearer wrong", cookie: `token=${web.token}` })).toBe(
    401,
  );
  expect(await opens(web, "wrong")).toBe(false);

  const { headers } = await fetch(web.origin);
  expect(headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self';/);
  expect(headers.has("set-cookie")).toBe(false);
  expect(readFileSync(join(world.home, "web.json"), "utf8")).not.toContain(web.token);

  const second = await world.run(["web", "--no-open", "--port", String(web.port)]);
  expect(second).toMatchObject({ code: 2, stderr: expect.stringContaining(`Cannot use port ${web.port}`) });
});

test("G2: with no token only the built page is served, and only to a host that the server answers to", async () => {
  const world = await createWorld([say("A secret.")]);
  await world.run(["-p", "Tell me"]);
  const web = await startWeb(world);
  const [{ id }] = await until(follow(web).sessions);
  const shell = readdirSync("dist/web").map((name) => (name === "index.html" ? "/" : `/${name}`));
  for (const path of shell) {
    expect(path).toMatch(/^\/([\w.-]+\.(js|css|svg))?$/);
    expect([path, await statusOf(web, path, {})]).toEqual([path, 200]);
    expect([path, await statusOf(web, path, { host: "other.example" })]).toEqual([path, 403]);
  }
  expect(await (await fetch(web.origin)).text()).toBe(readFileSync("dist/web/index.html", "utf8"));

  const ofSession = ["", "/export", "/files", "/wake", "/fork", "/commands"].map((more) => `sessions/${id}${more}`);
  const routes = ["overview", "reload", "folders", "attachments", "search?q=secret", "sessions", "setup", "socket"];
  const paths = [...routes, ...ofSession, `overview?token=${web.token}`].map((route) => `/api/${route}`);
  for (const path of [...paths, "/api", "/absent", "/cairn.cjs", "/..%2fcairn.cjs"])
    for (const method of ["GET", "HEAD", "POST", "PATCH", "DELETE", "OPTIONS"])
      expect([method, path, (await fetch(web.origin + path, { method })).status]).toEqual([method, path, 401]);
  expect((await fetch(web.origin, { method: "POST" })).status).toBe(401);
  expect([world.sessionFiles().length, web.children()]).toEqual([1, []]);
});

test("a version 1 web.json keeps its tokens until they expire", async () => {
  const world = await createWorld();
  writeFiles(world.home, { "web.json": readFileSync("test/web/web-v1.json") });
  const web = await startWeb(world);
  expect(await statusOf(web, "/api/overview", { authorization: "Bearer earlier" })).toBe(200);
  expect(await statusOf(web, "/api/overview", { authorization: "Bearer expired" })).toBe(401);
});

test("stored sessions are read, searched, renamed, forked, exported and deleted with no child", async () => {
  const world = await createWorld([say('The "石堆" marks the trail.')]);
  await world.run(["-p", "What is a cairn?"]);
  const web = await startWeb(world);
  const [{ id, ...summary }] = await until(follow(web).sessions);
  expect(summary).toMatchObject({ title: "What is a cairn?", cwd: world.cwd, standing: "unchecked" });
  const tab = follow(web, id);
  expect((await until(tab.view)).items.map(({ kind }) => kind)).toEqual(["user", "reply", "outcome"]);
  expect(await web.api(`search?q=${encodeURIComponent('"石堆" MARKS')}`)).toEqual([
    { id, excerpt: 'The "石堆" marks the trail.' },
  ]);
  expect(await web.api("search?q=timestamp")).toEqual([]);

  await web.api(`sessions/${id}`, { name: "Stones" }, "PATCH");
  await until(() => tab.sessions()?.[0].title === "Stones");
  expect((await web.api(`sessions/${id}/export`)).html).toContain("marks the trail");
  const [file] = world.sessionFiles();
  const copy = await web.api(`sessions/${id}/fork`, {});
  await web.api(`sessions/${id}`, undefined, "DELETE");
  expect(existsSync(file!)).toBe(false);
  await until(() => tab.pushes.some(({ type }) => type === "missing"));
  expect((await until(follow(web, copy.id).view)).items).toHaveLength(3);
  expect(web.children()).toEqual([]);

  expect(await web.api("sessions", { cwd: join(world.cwd, "absent") })).toEqual({
    error: `There is no folder ${join(world.cwd, "absent")}.`,
  });
  expect((await web.api(`sessions/${copy.id}/commands`, {})).error).toMatch(/^Invalid request/);
});

test("a session that a terminal is running is not called interrupted, and can't be deleted", async () => {
  const reply = heldReply();
  const world = await createWorld([reply.script]);
  const terminal = world.run(["-p", "Work"]);
  await reply.asked();
  const web = await startWeb(world);
  const [{ id, standing }] = await until(follow(web).sessions);
  expect(standing).toBe("elsewhere");
  const tab = follow(web, id);
  expect((await web.api(`sessions/${id}`, undefined, "DELETE")).error).toMatch(/in use/);
  expect((await web.api(`sessions/${id}/commands`, { type: "prompt", message: "Too" })).error).toMatch(/in use/);
  await reply.write("Finished there.");
  await reply.end();
  await terminal;
  await until(() => tab.view()?.items.at(-1)?.kind === "outcome" && tab.sessions()?.[0].standing === "unchecked");
});

test("a timer that came due while the server was down fires when it is back, with no tab open", async () => {
  const world = await createWorld([call("task", { action: "wait", seconds: 3, text: "the kettle" }), say("Poured.")]);
  const web = await startWeb(world);
  const { id } = await web.api("sessions", { cwd: world.cwd });
  const command = (body: object) => web.api(`sessions/${id}/commands`, body);
  await command({ type: "prompt", message: "Make tea" });
  const { due } = await until(async () => (await command({ type: "get_tasks" })).data.timer);
  for (const pid of [web.child.pid!, ...web.children()]) process.kill(pid, "SIGKILL");
  await until(() => Date.now() > due);
  await startWeb(world);
  expect((await until(() => world.requests[1])).prompt).toContain('Your wait for "the kettle" is over');
});

test("an idle child is ended unless it has a job, and the next one keeps the level that the user chose", async () => {
  const job = bash("while [ ! -e enough ]; do sleep 0.1; done", { background: true });
  const world = await createWorld([job, say("Serving.")]);
  const web = await startWeb(world, ["--permissions", "full"]);
  const { id } = await web.api("sessions", { cwd: world.cwd });
  const command = async (body: object) => (await web.api(`sessions/${id}/commands`, body)).data;
  const tab = follow(web, id);
  await command({ type: "prompt", message: "Serve" });
  await until(() => tab.view()?.phase.kind === "settled");
  await command({ type: "set_permissions", level: "ask" });
  // This does at once what the server does to a child that has been idle for long enough.
  await web.api("reload", {});
  expect(web.children()).toHaveLength(1);

  writeFiles(world.cwd, { enough: "" });
  await until(async () => (await web.api("reload", {})) && web.children().length === 0);
  await until(() => tab.pushes.findLast(({ id }) => id)?.type === "preview");
  expect(tab.view()!.permissions!.level).toBe("ask");
  expect((await command({ type: "get_permissions" })).level).toBe("ask");
});

test("an idle child is kept while its wait is not over", async () => {
  const world = await createWorld([call("task", { action: "wait", seconds: 600, text: "the kettle" })]);
  const web = await startWeb(world);
  const { id } = await web.api("sessions", { cwd: world.cwd });
  const command = async (body: object) => (await web.api(`sessions/${id}/commands`, body)).data;
  await command({ type: "prompt", message: "Make tea" });
  await until(async () => (await command({ type: "get_tasks" })).timer);
  const tab = follow(web, id);
  await until(tab.view);
  process.kill(web.children()[0]!, "SIGKILL");
  await until(() => tab.view()!.phase.kind === "settled");
  expect(await command({ type: "get_pending" })).toEqual({ jobs: 0, timers: 1 });
  await web.api("reload", {});
  expect(web.children()).toHaveLength(1);
});

test("a file that the server's flags name is the same for a session in another project", async () => {
  const world = await createWorld([], { files: { "rules.md": "Keep it short.", "hi.md": "Hello", "other/a": "" } });
  const web = await startWeb(world, ["--append-system-prompt", "rules.md", "--prompt-template", "hi.md"]);
  const { id } = await web.api("sessions", { cwd: join(world.cwd, "other") });
  await web.api(`sessions/${id}/commands`, { type: "prompt", message: "/hi" });
  const request = await until(() => world.requests[0]);
  expect([JSON.stringify(request.body.messages[0]), request.last]).toEqual([
    expect.stringContaining("Keep it short."),
    expect.stringContaining("Hello"),
  ]);
});

// The page's size and speed, against the real server and its children.
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { WebSocket } from "ws";
import type { NumberedEvent } from "../src/protocol/events.ts";
import { type Push, SOCKET_PROTOCOL } from "../src/protocol/page.ts";
import { longSession } from "../test/terminal/long-session.ts";
import { type Benchmark, percentile, repeated, type Row, type Sample, times } from "./support/figures.ts";
import { INTERFACES } from "./support/interfaces.ts";
import { event, LAST_WORDS, type Request, say } from "./support/model.ts";
import { ask, blankPage, startWeb, type Web, whenSettled } from "./support/web.ts";
import { until, World } from "./support/world.ts";

/** Numbered, since Cairn cuts off a reply that repeats itself. */
const paragraph = (
  n: number,
): string => `The **parser** ${n} reads \`config.json\` once, and keeps what it found for later calls to use.

- one thing
- another

\`\`\`ts
const total = lines.reduce((sum, line) => sum + line.price, 0);
\`\`\`

`;
const STREAM_MS = 5000;
const SESSIONS = 20;
const DELTAS = 1000;

const OPEN_SESSION = `new Promise((done) => {
  const start = performance.now();
  location.hash = "#/session/long";
  const look = () => (document.querySelector(".prose") ? setTimeout(() => done(performance.now() - start)) : requestAnimationFrame(look));
  look();
})`;

/** The times between frames while 1,000 deltas come each second. */
async function framesOf(page: Page, { model }: World): Promise<number[]> {
  const asked = new Promise<Request>((arrive) => (model.answer = arrive));
  await ask(page, "Go on at length");
  const request = await asked;
  await page.evaluate(
    `window.at = []; requestAnimationFrame(function note(ms) { at.push(ms); requestAnimationFrame(note); })`,
  );
  const [text, start] = [times(300, paragraph).join(""), performance.now()];
  for (let sent = 0; sent < STREAM_MS; await sleep(1))
    for (; sent < Math.min(STREAM_MS, performance.now() - start); sent++)
      request.response.write(event({ content: text.slice(4 * sent, 4 * sent + 4) }));
  const at = await page.evaluate<number[]>("at");
  request.reply(say([`\n\n${LAST_WORDS}`]));
  await whenSettled(page, LAST_WORDS);
  return at.slice(1).map((ms, index) => ms - at[index]!);
}

async function measure(messages: number): Promise<Sample> {
  const world = await World.create("cairn");
  // A real run makes the project's folder of sessions.
  world.model.play([]);
  await INTERFACES.print(world, {});
  const sessions = join(world.home, "sessions");
  writeFileSync(join(sessions, readdirSync(sessions)[0]!, "0_long.jsonl"), longSession(world.cwd, messages / 4));

  const [web, page] = [await startWeb(world), await blankPage()];
  await page.goto(web.link);
  await page.locator("nav li").first().waitFor();
  const bytes = await page.evaluate<number>(
    `performance.getEntries().reduce((sum, e) => sum + (e.encodedBodySize ?? 0), 0)`,
  );
  const ms = await page.evaluate<number>(OPEN_SESSION);
  const frames = await framesOf(page, world);
  await page.close();
  await web.stop();
  return { "first load KB": bytes / 1000, "ms to open": ms, "95th-percentile frame ms": percentile(frames, 0.95) };
}

export const page: Benchmark = async function* (options) {
  for (const messages of [5000, 50_000]) yield { messages, ...(await repeated(options, () => measure(messages))) };
};

/** Prompts a new session from a tab with no browser. The list fills with its events. */
async function startSession(web: Web, cwd: string): Promise<NumberedEvent[]> {
  const { id } = await web.api("sessions", { cwd });
  const socket = new WebSocket(`ws://${new URL(web.link).host}/api/socket`, [SOCKET_PROTOCOL, web.token]);
  const events: NumberedEvent[] = [];
  let isWatching = false;
  socket.on("message", (data: Buffer) => {
    const push = JSON.parse(data.toString()) as Push;
    if (push.type === "snapshot") [isWatching, events.length] = [true, 0];
    if (push.type === "events") events.push(...push.events);
  });
  await once(socket, "open");
  socket.on("error", () => {}).send(JSON.stringify({ id, isVisible: true }));
  await until(() => isWatching);
  await web.api(`sessions/${id}/commands`, { type: "prompt", message: "Go." });
  return events;
}

const deltaIn = (sent: NumberedEvent): string =>
  sent.type === "message_update" && sent.assistantMessageEvent.type === "text_delta"
    ? sent.assistantMessageEvent.delta
    : "";

/** Many sessions stream at once. It fails if an event is lost, repeated or out of order. */
export const sessions: Benchmark = async function* (): AsyncIterable<Row> {
  const world = await World.create("cairn");
  const words = times(DELTAS, (n) => `word${n} `);
  const requests: Request[] = [];
  world.model.answer = (request) => requests.push(request);
  const web = await startWeb(world);
  const tabs: NumberedEvent[][] = [];
  while (tabs.length < SESSIONS) tabs.push(await startSession(web, world.cwd));
  await until(() => requests.length === SESSIONS);

  for (const content of words)
    await sleep(
      1,
      requests.map(({ response }) => response.write(event({ content }))),
    );
  const [lastAt] = requests.map((request) => request.reply(say([])));
  await until(() => tabs.every((events) => events.some(({ type }) => type === "agent_settled")));
  const ms = performance.now() - lastAt!;
  // Stopping the server sends each tab a new snapshot.
  const received = structuredClone(tabs);
  await web.stop();
  for (const events of received)
    if (
      events.some(({ seq }, place) => seq !== events[0]!.seq + place) ||
      events.map(deltaIn).join("") !== words.join("")
    )
      throw new Error("An event was lost, repeated or out of order.");
  yield { sessions: SESSIONS, events: received.flat().length, "ms behind at the end": ms };
};

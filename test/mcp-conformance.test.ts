// The official suite's client scenarios. In each, a model calls the server's first tool, and a user does what Cairn asks.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { json } from "node:stream/consumers";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { CONFORMANCE, installPeers, peerNode } from "./peers/install.ts";
import { use, withoutBrowser, worldWith } from "./support/mcp.ts";
import { call, say, type Script } from "./support/model.ts";
import { scratchFolder, until } from "./support/scratch.ts";

/** They need grants that Cairn does not have. docs/mcp.md gives the score. */
const MISSED = ["auth/client-credentials-basic", "auth/client-credentials-jwt", "auth/cross-app-access-complete-flow"];
const SCENARIOS = 26;
/** The user's patience. */
const MOST_SIGN_INS = 2;

beforeAll(installPeers, 600_000);

const model: Script = ({ body, last }) => {
  if (body.messages.at(-1).role === "user") return call("mcp", { tool: "s" });
  const [, tool, fields] = /^s, \d+ tools\n(\S+) (\{.*?\})/.exec(last) ?? [];
  return tool ? use(tool, fields!.includes("a: number") ? { a: 1, b: 2 } : {}) : say("Done.");
};

async function play({ url, context }: any) {
  const clientMetadataUrl = "https://conformance-test.local/client-metadata.json";
  const oauth = { clientId: context.client_id, clientSecret: context.client_secret, clientMetadataUrl };
  const world = await worldWith({ s: { url, oauth } }, model);
  withoutBrowser(world);
  const rpc = world.startRpc();
  const answered = new Set<string>();
  rpc.child.stdout.on("data", () => {
    for (const { id, method, title } of rpc.ofType("extension_ui_request")) {
      if (answered.has(id) || !answered.add(id)) continue;
      const page = /^Sign in.*\n(.*)/.exec(title)?.[1];
      if (page) fetch(page).catch(() => rpc.write({ type: "extension_ui_response", id, cancelled: true }));
      else
        rpc.write({
          type: "extension_ui_response",
          id,
          ...(method === "confirm" ? { confirmed: true } : { value: "" }),
        });
    }
  });
  for (let run = 1; ; run++) {
    await rpc.send({ type: "prompt", message: "Use the server." });
    await until(() => rpc.ofType("agent_settled")[run - 1], 120);
    if (run > MOST_SIGN_INS || !world.requests.at(-1)!.last.includes("needs a sign-in")) break;
    if (!(await rpc.send({ type: "mcp", action: "login", name: "s" })).success) break;
  }
  rpc.child.stdin.end();
  await rpc.ended;
}

test("the conformance suite's client scenarios", { timeout: 600_000 }, async () => {
  // The suite starts all its scenarios at once, and one of them measures a delay.
  const lanes = [Promise.resolve(), Promise.resolve()];
  const stage = createServer(async (request, response) => {
    const scenario = await json(request);
    const played = lanes.shift()!.then(() => play(scenario));
    lanes.push(
      played.then(
        () => void response.end(),
        (error) => void response.writeHead(500).end(console.error(error)),
      ),
    );
  });
  await once(stage.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => stage.close().closeAllConnections());
  const command = `${process.execPath} ${resolve("test/fixtures/mcp-relay.mjs")} http://127.0.0.1:${(stage.address() as AddressInfo).port}`;
  const args = [CONFORMANCE, "client", "--suite", "all", "--timeout", "500000", "--command", command];
  const output = await new Promise<string>((done) => {
    const suite = execFile(peerNode(), args, { cwd: scratchFolder(), maxBuffer: 2 ** 26 }, (_, stdout, stderr) =>
      done(stdout + stderr),
    );
    onTestFinished(() => void suite.kill());
  });
  const verdicts = [...output.matchAll(/^([✓✗]) (\S+): \d+ passed, \d+ failed(.*)/gm)];
  expect(verdicts, output).toHaveLength(SCENARIOS);
  const missed = verdicts.filter(([, mark, , warnings]) => mark === "✗" || warnings).map(([, , name]) => name!);
  expect(missed.sort((a, b) => a.localeCompare(b))).toEqual(MISSED);
});

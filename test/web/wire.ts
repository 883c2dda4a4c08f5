// The two ends of a session, held by the test: the model's stream, and a tab's socket.
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";
import type { View } from "../../src/protocol/view.ts";
import { reduce } from "../../src/view/reduce.ts";
import { chunk, type Script } from "../support/model.ts";
import { until } from "../support/scratch.ts";
import type { Web } from "./support.ts";

/** A reply that the test writes a piece at a time. */
export function heldReply() {
  let response: Parameters<Script>[1] | undefined;
  const script: Script = (_, given) => void (response = given.writeHead(200, { "content-type": "text/event-stream" }));
  const asked = () => until(() => response);
  return {
    script,
    asked,
    write: async (content: string) => void (await asked()).write(chunk({ content })),
    async end(...calls: [name: string, args: object][]) {
      const tool_calls = calls.map(([name, args], index) => ({
        index,
        id: `held_${index}`,
        function: { name, arguments: JSON.stringify(args) },
      }));
      const last = calls.length > 0 ? chunk({ tool_calls }, "tool_calls") : chunk({}, "stop");
      (await asked()).end(`${last}data: [DONE]\n\n`);
    },
  };
}

/** A tab with no browser. */
export function follow(web: Web, id?: string) {
  const socket = new WebSocket(`ws://127.0.0.1:${web.port}/api/socket`, ["cairn", web.token]);
  const pushes: any[] = [];
  let view: View | undefined;
  socket.on("open", () => socket.send(JSON.stringify({ id, isVisible: true }))).on("error", () => {});
  socket.on("message", (data: Buffer) => {
    const push = JSON.parse(data.toString());
    pushes.push(push);
    if (push.type === "snapshot") view = structuredClone(push.view);
    if (push.type === "preview") Object.assign(view!, push.preview);
    if (push.type === "events") view = push.events.reduce(reduce, view);
  });
  onTestFinished(() => socket.terminate());
  return { pushes, view: () => view, sessions: () => pushes.findLast(({ type }) => type === "sessions")?.sessions };
}

import fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import type { Entry } from "../../protocol/entries.ts";
import type { Item } from "../../protocol/view.ts";
import { viewOf } from "../../view/reduce.ts";
import { keepingPastesWhole } from "./device.ts";
import { layOutGraph } from "./graph.ts";
import { markdownProse } from "./markdown.ts";
import { coloured, widthOf } from "./text.ts";
import { Transcript } from "./transcript.ts";
import { treeRows } from "./tree.ts";

// Drawing code starts a timer of 100 ms that loads the highlighter, which must not outlast this file.
afterAll(async () => {
  await new Promise((resolve) => setTimeout(resolve, 200));
  await vi.dynamicImportSettled();
});

const PIECES = ["\x1b[2J", "\x1b]0;x\x07", "\x9b", "\r", "\n", "\t", "\u202e", "&#27;", "中", "👨‍👩‍👧", "word", " "];
const MARKDOWN = ["```js\n", "> ", "- ", "| a | b |\n|-|-|\n", "**", "`", "[a](http://b/", ")", "$\\alpha$", "<b>"];
const text = fc.array(fc.constantFrom(...PIECES, ...MARKDOWN), { maxLength: 25 }).map((pieces) => pieces.join(""));

// oxlint-disable-next-line no-control-regex
const withoutOwnCodes = (line: string) => line.replace(/\x1b\[[\d;]*m|^\x1b\]133;A\x07/g, "");
const UNSAFE = /[\p{Cc}\u202e]/u;

function itemsOf(said: string): Item[] {
  const content = [{ type: "text" as const, text: said }];
  const call = { kind: "call" as const, id: "", callId: "", args: { command: said } };
  const patch = `@@ -1 +1 @@\n-${said}\n+${said}`;
  return [
    { kind: "user", id: "", text: said, attachments: content, at: 0 },
    { kind: "reply", id: "", text: said, thinking: said, model: "", stopReason: "error", error: said, at: 0 },
    { ...call, tool: said, state: "failed", output: { content } },
    { ...call, tool: "edit", state: "succeeded", output: { content, details: { patch } } },
    {
      ...call,
      tool: "x",
      state: "running",
      output: { content, drawing: { title: said, body: { kind: "text", text: said } } },
    },
    { kind: "note", id: "", source: said, text: said, display: true },
    { kind: "notice", id: "", level: "info", text: said },
    { kind: "outcome", id: "", outcome: { status: "completed", verdict: "unmet", reason: said, report: said } },
  ];
}

const viewWith = (items: Item[]) => ({
  ...viewOf({ id: "", cwd: "", thinkingLevel: "off", entries: [], queue: { steering: [], followUp: [] } }, 0),
  items,
});
const lookOf = (width: number, isUnfolded = false) => ({
  width,
  isUnfolded,
  showsThinking: isUnfolded,
  prose: () => markdownProse(() => {}),
});

test("any text is drawn within any width, and can't drive the terminal", () => {
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 90 }), fc.boolean(), (said, width, isUnfolded) => {
      for (const line of new Transcript(1e6).draw(viewWith(itemsOf(said)), lookOf(width, isUnfolded), [])) {
        expect(withoutOwnCodes(line)).not.toMatch(UNSAFE);
        expect(line).not.toContain("can't be drawn");
        expect(widthOf(line)).toBeLessThanOrEqual(width);
      }
      expect(withoutOwnCodes(coloured(said))).not.toMatch(UNSAFE);
    }),
  );
});

test("only the end of a long session is drawn, and each row once", () => {
  const prose = vi.fn((said: string) => [said]);
  const reply = (n: number): Item => ({
    kind: "reply",
    id: "",
    text: `${n}`,
    thinking: "",
    model: "",
    stopReason: "stop",
    at: 0,
  });
  const view = viewWith(Array.from({ length: 5000 }, (_, n) => reply(n)));
  const [transcript, look] = [new Transcript(40), { ...lookOf(80), prose: () => prose }];
  transcript.draw(view, look, []);
  view.items.push(reply(5000));
  expect(transcript.draw(view, look, []).at(-1)).toBe("5000");
  expect(prose).toHaveBeenCalledTimes(41);
});

const parents = fc.array(fc.array(fc.nat(12), { maxLength: 3 }), { maxLength: 12 });

test("a graph lists each node once, after its premises where it has no cycle", () => {
  fc.assert(
    fc.property(parents, fc.boolean(), (all, mayCycle) => {
      const nodes = all.map((needs, id) => ({
        id: `${id}`,
        text: "",
        needs: needs.filter((need) => mayCycle || need < id).map(String),
      }));
      const order = layOutGraph(nodes.toReversed()).map(({ node }) => node.id);
      expect(order.toSorted()).toEqual(nodes.map(({ id }) => id).sort());
      const isEarly = ({ id, needs }: (typeof nodes)[number]) =>
        needs.some((need) => order.indexOf(need) > order.indexOf(id));
      expect(mayCycle || !nodes.some(isEarly)).toBe(true);
    }),
  );
});

test("the tree of a session of 50,000 messages in a row stays at the margin", () => {
  const message = { role: "user" as const, content: "Hi", timestamp: 0 };
  const entries = Array.from({ length: 50_000 }, (_, n): Entry => ({
    type: "message",
    id: `${n}`,
    parentId: n ? `${n - 1}` : null,
    timestamp: "",
    message,
  }));
  const { rows, current } = treeRows(entries, "49999", "all");
  expect([current, withoutOwnCodes(rows.at(-1)!.label)]).toEqual([49_999, "▌ Hi"]);
});

test("on Windows, a line end or tab within a burst of keys is text, and a lone line end sends", () => {
  vi.useFakeTimers();
  let delivered = "";
  const deliver = keepingPastesWhole((data) => (delivered += data));
  for (const key of "a\r\r\tb\r") deliver(key);
  vi.runAllTimers();
  vi.useRealTimers();
  expect(delivered).toBe("a\n\n\x1b[200~\t\x1b[201~b\r");
});

import { expect, test } from "vitest";
import { emptyUsage } from "../../protocol/messages.ts";
import { viewOf } from "../../view/reduce.ts";
import { renderHtml } from "./export.ts";

const EVIL = `"'></pre></title><script>alert(1)</script><img src=x onerror=alert(1)>`;
const text = (words) => ({ type: "text", text: words });
const reply = (words) => ({ kind: "reply", text: words, thinking: "", stopReason: "stop" });

function render(items, more = {}) {
  const view = viewOf(
    { id: "s", cwd: "/p", thinkingLevel: "off", entries: [], queue: { steering: [], followUp: [] } },
    0,
  );
  return renderHtml({ ...view, items, ...more });
}

test("text from any source stays text", () => {
  const image = { type: "image", data: EVIL, mimeType: EVIL };
  const call = { kind: "call", tool: EVIL, args: { [EVIL]: [EVIL], path: EVIL }, state: "failed" };
  const items = [
    { kind: "user", text: EVIL, origin: EVIL, attachments: [text(EVIL), image], at: 0 },
    { kind: "reply", text: EVIL, thinking: EVIL, stopReason: "error", error: EVIL },
    { ...call, output: { content: [text(EVIL)] } },
    { ...call, output: { content: [], details: { patch: EVIL } } },
    { kind: "note", source: EVIL, text: EVIL },
    { kind: "bash", run: { command: EVIL, output: EVIL, exitCode: EVIL } },
    { kind: "compaction", summary: EVIL, tokensBefore: EVIL },
    { kind: "branch", summary: EVIL },
    { kind: "notice", level: EVIL, text: EVIL },
    { kind: "outcome", outcome: { status: "completed", verdict: "unmet", reason: EVIL, report: EVIL } },
  ];
  const lists = { read: [EVIL], changed: [EVIL], changedMeanwhile: [EVIL], overwritten: [EVIL] };
  const outcome = { status: "failed", reason: EVIL };
  const end = { ...lists, outcome, commands: [{ command: EVIL, outcome: EVIL }], usage: emptyUsage(), durationMs: 0 };
  const subagents = [{ id: EVIL, model: EVIL, end, view: { items, run: { kind: "idle" } } }];
  const html = render(items, { session: { name: EVIL, cwd: EVIL }, subagents });
  expect(html).not.toMatch(/<script|<img src=x|"'>/);
  expect(html).toContain("default-src 'none'");
});

test("a failure that repeats is said once", () => {
  const failed = { ...reply(""), stopReason: "error", error: "Down" };
  const html = render([failed, failed, { kind: "outcome", outcome: { status: "failed", reason: "Down" } }]);
  expect(html.match(/Down/g)).toHaveLength(1);
});

test("Markdown is drawn, but a remote image is only a link, and a script link is none", () => {
  const html = render([reply("**bold** ![cat](https://example.com/cat.png) [go](javascript:alert(1))")]);
  expect(html).toContain("<strong>bold</strong>");
  expect(html).not.toMatch(/<img|href="javascript/);
});

test("an edit shows its diff", () => {
  const output = { content: [], details: { patch: "--- a\n+++ a\n@@ -1 +1 @@\n-old\n+new\n" } };
  const html = render([{ kind: "call", tool: "edit", args: { path: "a" }, state: "succeeded", output }]);
  expect(html).toContain(
    `<pre class="diff"><span class="removed">   1 -old</span><span class="added">   1 +new</span></pre>`,
  );
});

test("a run that never settled is not shown as done", () => {
  const run = { kind: "settled", outcome: { status: "interrupted" } };
  expect(render([{ kind: "user", text: "go", attachments: [], at: 0 }, reply("Done!")], { run })).toContain(
    "Interrupted",
  );
});

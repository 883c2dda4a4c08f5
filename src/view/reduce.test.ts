import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { emptyUsage } from "../protocol/messages.ts";
import { reduce, viewOf } from "./reduce.ts";

const usage = (input, output, cacheRead = 0) => ({ ...emptyUsage(), input, output, cacheRead });
const text = (words) => ({ type: "text", text: words });
const call = (id) => ({ type: "toolCall", id, name: "bash", arguments: { command: "ls" } });
const reply = (content, more = {}) => ({
  role: "assistant",
  content,
  model: "m",
  usage: emptyUsage(),
  stopReason: "stop",
  timestamp: 5,
  ...more,
});
const result = (toolCallId, more = {}) => ({
  role: "toolResult",
  toolCallId,
  toolName: "bash",
  content: [text("out")],
  isError: false,
  ...more,
});
const mark = (kind, data = {}) => ({ type: "custom", customType: `cairn:${kind}`, data });
const delta = (words, type = "text_delta", contentIndex = 0) => ({
  type: "message_update",
  assistantMessageEvent: { type, contentIndex, delta: words },
});
const ask = (id, toolCallId?) => ({
  type: "extension_ui_request",
  id,
  toolCallId,
  method: "confirm",
  title: "Run?",
  message: "ls",
});
const show = (method, fields) => ({ type: "extension_ui_request", id: "x", method, ...fields });
const DONE = { status: "completed", verdict: "unchecked" };

function frozen(value) {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

function record(bodies: any[] = []) {
  const entries = bodies.map((body, index) => ({
    id: `e${index}`,
    ...(body.role ? { type: "message", message: body } : body),
  }));
  const model = { id: "m", contextWindow: 1000 };
  return frozen({ id: "s", cwd: "/p", model, thinkingLevel: "off", entries, queue: { steering: [], followUp: [] } });
}

/** Events are frozen, so a reducer that changed one would throw. */
function live(bodies: any[] = []) {
  const view = viewOf(record(bodies), 0);
  const send = (...events) => events.reduce((_, event) => reduce(view, frozen({ seq: view.seq + 1, ...event })), view);
  const log = (message) => send({ type: "message_end", message, entryId: `m${view.seq}` });
  return { view, send, log };
}

const states = (view) => view.items.filter((item) => item.kind === "call").map((item) => item.state);

describe("a live stream", () => {
  test("G4: repeats are found by sequence number, never by text", () => {
    const { view, send } = live();
    const events = ["ba", "na", "na"].map((words, index) => ({ ...delta(words), seq: index + 1 }));
    send(events[0], events[1], ...events);
    expect(view.draft).toEqual([{ kind: "text", text: "banana" }]);
  });

  test("tells accepted, working, retrying, compacting, waiting and settled apart", () => {
    const { send } = live();
    const steps: [object, object][] = [
      [{ type: "agent_start" }, { kind: "accepted" }],
      [{ type: "turn_start" }, { kind: "working", activity: "prefill" }],
      [
        { type: "message_start", message: reply([]) },
        { activity: "prefill", since: 5 },
      ],
      [delta("hm", "thinking_delta"), { activity: "thinking" }],
      [delta("so", "text_delta", 1), { activity: "writing" }],
      [{ type: "agent_end" }, { kind: "working", activity: "finishing" }],
      [
        { type: "auto_retry_start", attempt: 1, at: 100, delayMs: 20 },
        { kind: "retrying", until: 120 },
      ],
      [{ type: "agent_start" }, { kind: "working" }],
      [{ type: "compaction_start", reason: "overflow" }, { kind: "compacting" }],
      [ask("d"), { kind: "waiting" }],
      [{ type: "extension_ui_closed", id: "d" }, { kind: "compacting" }],
      [{ type: "compaction_end" }, { kind: "working" }],
      [
        { type: "agent_settled", aborted: false, ...DONE },
        { kind: "settled", outcome: DONE },
      ],
      [{ type: "compaction_start", reason: "manual" }, { kind: "compacting" }],
      [{ type: "compaction_end" }, { kind: "settled" }],
    ];
    for (const [event, phase] of steps) expect(send(event).phase, JSON.stringify(event)).toMatchObject(phase);
  });

  test("a call is running only once it runs, and its logged result has the last word", () => {
    const { view, send, log } = live();
    send({ type: "agent_start" });
    log(reply([call("a")]));
    const stateAfter = (event) => states(send({ toolCallId: "a", ...event }))[0];
    expect(stateAfter({ type: "tool_execution_start" })).toBe("requested");
    expect(stateAfter(ask("d", "a"))).toBe("awaiting");
    expect(stateAfter({ type: "extension_ui_closed", id: "d" })).toBe("requested");
    expect(stateAfter({ type: "tool_execution_running", args: { command: "ls -a" } })).toBe("running");
    const [earlier, running] = view.items.map(frozen);
    send({ type: "tool_execution_update", toolCallId: "a", partialResult: { content: [text("so far")] } });
    expect(view.items[1]).toEqual({ ...running, output: { content: [text("so far")] } });
    expect(view.items[0]).toBe(earlier);
    expect(stateAfter({ type: "tool_execution_end", outcome: "succeeded" })).toBe("succeeded");
    expect(states(log(result("a", { outcome: "failed" })))).toEqual(["failed"]);
  });

  test("a running call shows the arguments that were authorized, unless they are another tool's", () => {
    const { view, send, log } = live();
    send({ type: "agent_start" });
    log(reply([call("a"), call("b")]));
    send({ type: "tool_execution_running", toolCallId: "a", toolName: "bash", args: { command: "ls -a" } });
    send({ type: "tool_execution_running", toolCallId: "b", toolName: "browser.open", args: { url: "b.html" } });
    expect(view.items.slice(1)).toMatchObject([
      { state: "running", runningArgs: { command: "ls -a" } },
      { state: "running", runningArgs: undefined },
    ]);
  });

  test("the calls of a broken reply are skipped", () => {
    const { send, log } = live();
    send({ type: "agent_start" });
    expect(states(log(reply([call("a")], { stopReason: "error" })))).toEqual(["skipped"]);
  });

  test("counts usage, cache hits, speed and context", () => {
    const { view, send, log } = live();
    log(reply([], { usage: usage(25, 50, 75), timing: { waitMs: 1, writeMs: 2000 } }));
    expect(view).toMatchObject({ cacheHitRate: 0.75, tokensPerSecond: 25 });
    send({ type: "compaction_end", entryId: "c", result: { estimatedTokensAfter: 100, usage: usage(50, 5) } });
    expect(view).toMatchObject({ usage: { input: 75, output: 55 }, cacheHitRate: 0.5, context: { percent: 10 } });
    expect(send({ type: "model_changed", model: { contextWindow: 400 } }).context.percent).toBe(25);
  });

  test("any text is a key, and a key keeps its place until it is withdrawn", () => {
    const { send } = live();
    const set = (statusKey, statusText?) =>
      send(show("setStatus", { statusKey, statusText })).statuses.map((row) => row.text);
    set("__proto__", "one");
    set("b", "two");
    expect(set("__proto__", "three")).toEqual(["three", "two"]);
    expect(set("b")).toEqual(["three"]);
    expect(send({ type: "panel", key: "p", panel: { kind: "text" } }).panels).toHaveLength(1);
    expect(send({ type: "panel", key: "p" }).panels).toEqual([]);
  });

  test("what is not logged stays out of the transcript, and is bounded", () => {
    const { view, send } = live();
    for (let count = 0; count < 200; count++)
      send(show("notify", { message: `n${count}` }), { type: "bash_execution_update", delta: "x".repeat(1000) });
    expect([view.items.length, view.alerts.length, view.alerts.at(-1)?.text]).toEqual([0, 50, "n199"]);
    expect(view.bashOutput).toHaveLength(16_000);
  });

  test("panels outlast a change of branch, but not of session", () => {
    const { send } = live();
    send({ type: "panel", key: "p", panel: { kind: "text" } });
    expect(send({ type: "session_changed", session: record() }).panels).toHaveLength(1);
    expect(send({ type: "session_changed", session: { ...record(), id: "other" } }).panels).toEqual([]);
  });

  test("another session replaces the transcript, but an open question stays", () => {
    const { send } = live([reply([text("old")], { usage: usage(9, 9) })]);
    const session = record([reply([text("new")])]);
    const view = send(ask("d"), { type: "session_changed", session });
    expect(view).toEqual({
      ...viewOf(session, 2),
      dialogs: [expect.objectContaining({ id: "d" })],
      phase: { kind: "waiting" },
    });
  });
});

describe("a log", () => {
  test("of a process that died reads interrupted, and claims nothing of its calls", () => {
    const { view, log } = live([mark("accepted"), reply([call("a"), call("b")]), mark("intent", { toolCallId: "a" })]);
    expect(view.phase).toMatchObject({ kind: "settled", outcome: { status: "interrupted" } });
    expect(states(view)).toEqual(["unknown", "skipped"]);
    expect(log(result("a", { outcome: "unknown" })).items).toHaveLength(3);
  });

  test("from another program may repeat ids, and lose calls or results", () => {
    const [a, failed] = [call("a"), result("a", { isError: true })];
    const { view } = live([reply([a]), reply([a, a]), result("a"), failed, result("stray")]);
    expect(states(view)).toEqual(["unknown", "succeeded", "failed", "succeeded"]);
    expect(new Set(view.items.map((item) => item.id)).size).toBe(view.items.length);
    expect(view.phase).toEqual({ kind: "idle" });
  });

  test("keeps attachments apart from typed words", () => {
    const attachments = [
      { ...text("file"), origin: "attachment" },
      { type: "image", data: "", mimeType: "image/png" },
    ];
    const { view } = live([{ role: "user", content: [...attachments, text("look")] }]);
    expect(view.items).toMatchObject([{ text: "look", attachments }]);
  });
});

test("whatever the events, a snapshot that went through JSON carries on the same, and no item is changed in place", () => {
  const id = fc.constantFrom("a", "b");
  const event = fc.oneof(
    fc
      .constantFrom("agent_start", "turn_start", "agent_end", "auto_retry_end", "compaction_end")
      .map((type) => ({ type })),
    fc.string().map((words) => delta(words)),
    fc.array(id, { maxLength: 3 }).map((ids) => ({ type: "message_end", entryId: "r", message: reply(ids.map(call)) })),
    id.chain((toolCallId) =>
      fc.constantFrom<object>(
        ask(toolCallId, toolCallId),
        { type: "extension_ui_closed", id: toolCallId },
        { type: "tool_execution_running", toolCallId, args: {} },
        { type: "tool_execution_end", toolCallId, outcome: "denied" },
        { type: "message_end", entryId: "t", message: result(toolCallId) },
        { type: "agent_settled", entryId: "s", ...DONE },
      ),
    ),
  );
  fc.assert(
    fc.property(fc.array(event, { size: "medium" }), fc.nat(), (unnumbered, place) => {
      const events = unnumbered.map((one, index) => ({ ...one, seq: index + 1 }));
      const { view, send } = live();
      const snapshot = JSON.parse(JSON.stringify(send(...events.slice(0, place % (events.length + 1)))));
      for (const one of events) send(one).items.forEach(frozen);
      expect(events.reduce<any>((state, one) => reduce(state, one as any), snapshot)).toEqual(view);
    }),
  );
});

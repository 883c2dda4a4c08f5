import fc from "fast-check";
import { expect, test } from "vitest";
import type { EntryBody } from "../../protocol/entries.ts";
import { callsOf, emptyUsage, type Message, type StopReason } from "../../protocol/messages.ts";
import { Conversation } from "../context/conversation.ts";
import { requestIn } from "../context/user-words.ts";
import { parseLog } from "./parse.ts";
import { SessionLog } from "./session-log.ts";

const HEADER = { type: "session", version: 3, id: "s", timestamp: "", cwd: "/" } as const;
const text = fc.oneof(
  fc.string({ unit: "grapheme" }),
  fc.constantFrom("", " ", "a\nb\u2028", '{"type":"message","id":"x"}'),
);
const callId = fc.constantFrom("a", "b", "c");
const logged = (message: object): EntryBody => ({ type: "message", message: { timestamp: 0, ...message } as Message });

const reply = fc.tuple(
  text,
  fc.uniqueArray(callId),
  fc.constantFrom<StopReason>("stop", "toolUse", "length", "error", "aborted"),
);
/** In any order, valid or not. */
const body = fc.oneof(
  text.map((content) => logged({ role: "user", content })),
  reply.map(([said, ids, stopReason]) => {
    const calls = ids.map((id) => ({ type: "toolCall", id, name: "read", arguments: {} }));
    return logged({
      role: "assistant",
      content: [{ type: "text", text: said }, ...calls],
      usage: emptyUsage(),
      stopReason,
    });
  }),
  callId.map((toolCallId) => logged({ role: "toolResult", toolCallId, toolName: "read", content: [] })),
  text.map((content): EntryBody => ({ type: "custom_message", customType: "x", content, display: true })),
  fc.constant<EntryBody>({ type: "custom", customType: "cairn:settled", data: { status: "interrupted" } }),
);
/** A number goes back to an earlier entry. */
const steps = fc.array(fc.oneof({ weight: 6, arbitrary: body }, fc.nat()), { maxLength: 30, size: "max" });

function written(script: (EntryBody | number)[]) {
  let file = "";
  const log = new SessionLog({ append: (lines) => void (file += lines), close() {} }, HEADER, [], "new");
  log.append(logged({ role: "user", content: "Start." }));
  for (const step of script) {
    if (typeof step === "number") log.moveTo(log.entries[step % log.entries.length]!.id);
    log.append(typeof step === "number" ? { type: "session_info", name: "moved" } : step);
  }
  return { log, lines: file.split("\n").slice(0, -1) };
}

test("a log reopens as it was, on the same branch", () => {
  fc.assert(
    fc.property(steps, (script) => {
      const { log, lines } = written(script);
      const { entries, damagedLines } = parseLog(lines, "log");
      const reopened = new SessionLog({ append() {}, close() {} }, HEADER, entries, "stored");
      expect([reopened.entries, reopened.branch, damagedLines]).toEqual([log.entries, log.branch, []]);
    }),
  );
});

test("a log that leaves its steps to the file answers as one that holds them, and never repeats an id", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(steps, fc.nat()), { maxLength: 6 }), (stretches) => {
      const lines: string[] = [];
      const store = { append: (text: string) => void lines.push(...text.split("\n").slice(0, -1)), close() {} };
      const log = new SessionLog({ ...store, lines: () => lines }, HEADER, [], "new");
      const all = [log.append(logged({ role: "user", content: "Start." }))];
      let branch = [...all];
      for (const [script, place] of stretches) {
        for (const step of script) {
          if (typeof step === "number") log.moveTo((branch = branch.slice(0, 1 + (step % branch.length))).at(-1)!.id);
          else branch.push(all[all.push(log.append(step)) - 1]!);
        }
        log.releaseBefore(log.outline.branch[place % log.outline.branch.length]!);
      }
      const requests = (entries: typeof all) => entries.map(requestIn).filter(Boolean);
      expect(requests(log.outline.branch)).toEqual(requests(branch));
      expect([log.leafId, log.entries, log.branch]).toEqual([branch.at(-1)!.id, all, branch]);
    }),
  );
});

test("a line torn anywhere costs that record alone, even with the next glued onto it", () => {
  fc.assert(
    fc.property(steps, fc.nat(), fc.nat(), fc.boolean(), (script, which, where, isGlued) => {
      const { log, lines } = written(script);
      const torn = 1 + (which % log.entries.length);
      const stump = lines[torn]!.slice(0, where % lines[torn]!.length);
      lines.splice(torn, isGlued ? 2 : 1, stump + (isGlued ? (lines[torn + 1] ?? "") : ""));
      const { entries } = parseLog(lines, "log");
      expect(entries.map(({ id }) => id)).toEqual(log.entries.toSpliced(torn - 1, 1).map(({ id }) => id));
      expect(entries.every(({ parentId }) => parentId === null || entries.some(({ id }) => id === parentId))).toBe(
        true,
      );
    }),
  );
});

test("whatever a branch holds, the conversation is a valid request that only grows once it is answered", () => {
  fc.assert(
    fc.property(steps, (script) => {
      const { log } = written([...script, logged({ role: "user", content: "End." })]);
      const growing = new Conversation([]);
      let sent: unknown[] = [];
      for (const entry of log.branch) {
        if (entry.type === "message" && entry.message.role === "assistant") sent = [...growing.messages];
        growing.add(entry);
        expect(sent.every((message, index) => message === growing.messages[index])).toBe(true);
      }

      let awaited: string[] = [];
      const { messages } = new Conversation(log.branch);
      expect(messages.map(({ content }) => content)).toEqual(growing.messages.map(({ content }) => content));
      for (const [index, message] of messages.entries()) {
        if (message.role === "toolResult") {
          expect(awaited).toContain(message.toolCallId);
          awaited = awaited.filter((id) => id !== message.toolCallId);
          continue;
        }
        expect(awaited).toEqual([]);
        if (message.role === "user") expect(messages[index - 1]?.role).not.toBe("user");
        else awaited = callsOf(message).map(({ id }) => id);
      }
    }),
  );
});

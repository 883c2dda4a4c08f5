import fc from "fast-check";
import { expect, test } from "vitest";
import { user } from "../../test/support/wire.ts";
import { type Encode, encodeOnce } from "./transcript.ts";

const contentOf: Encode = (messages, index) => [messages[index]!.content as string];

test("whatever is appended or cut back, the bytes are right, and those handed out earlier never change", () => {
  const size = fc.constantFrom(0, 1, 10, 9000, 40_000);
  const step = fc.record({
    cut: fc.nat(3),
    added: fc.array(fc.tuple(fc.constantFrom("a", "石", "😀"), size), { maxLength: 3 }),
  });
  fc.assert(
    fc.property(fc.array(step), (steps) => {
      let messages = [user("first")];
      const sent = steps.map(({ cut, added }) => {
        const kept = messages.slice(0, Math.max(1, messages.length - cut));
        messages = [...kept, ...added.map(([text, count]) => user(text.repeat(count)))];
        return { pieces: encodeOnce(messages, "plain", contentOf), text: messages.map((m) => m.content).join("") };
      });
      return sent.every(({ pieces, text }) => Buffer.concat(pieces).equals(Buffer.from(text)));
    }),
    { numRuns: 60 },
  );
});

test("each message of two interleaved conversations is encoded once, until the style changes", () => {
  let encoded = 0;
  const counting: Encode = (messages, index) => (encoded++, contentOf(messages, index));
  const conversations = [[], []] as ReturnType<typeof user>[][];
  for (let step = 0; step < 400; step++) {
    for (const messages of conversations) {
      messages.push(user("x".repeat(1000)));
      expect(encodeOnce([...messages], "plain", counting).length).toBeLessThan(6);
    }
  }
  expect(encoded).toBe(800);
  encodeOnce(conversations[0]!, "other", counting);
  expect(encoded).toBe(1200);
});

import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Slots } from "./slots.ts";

const sender = fc.record({
  requests: fc.nat(4),
  ticks: fc.nat(3),
  delay: fc.nat(6),
  first: fc.boolean(),
  abortAt: fc.nat(40),
});

test("whoever joins, leaves or is aborted, all get through and the limit holds", () =>
  fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 3 }), fc.array(sender, { maxLength: 6 }), async (limit, senders) => {
      const slots = new Slots(async () => limit);
      const pause = async (ticks: number) => {
        for (let tick = 0; tick < ticks; tick++) await setImmediate();
      };
      let [open, most] = [0, 0];
      async function* request(ticks: number) {
        most = Math.max(most, ++open);
        await pause(ticks);
        open--;
        yield [];
      }
      const ends = senders.map(async ({ requests, ticks, delay, first, abortAt }, index) => {
        const stop = new AbortController();
        if (abortAt < 10) void pause(abortAt).then(() => stop.abort());
        await pause(delay);
        slots.join(`${index}`, first ? "front" : "back");
        let answered = 0;
        try {
          while (answered < requests)
            for await (const _ of slots.admit(`${index}`, request(ticks), stop.signal)) answered++;
        } catch (error) {
          expect(error).toBe(stop.signal.reason);
        }
        slots.leave(`${index}`);
      });
      await Promise.all(ends);
      expect(most).toBeLessThanOrEqual(limit);
    }),
  ));

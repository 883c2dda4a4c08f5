import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { truncateHead, truncateTail, withFileMutationQueue } from "./coding-agent.ts";

test("a truncation keeps whole lines from its own end, within both limits", () => {
  const lines = fc.array(fc.stringMatching(/^[a-c中]{1,8}$/u), { minLength: 1, maxLength: 12 });
  fc.assert(
    fc.property(lines, fc.integer({ min: 1, max: 12 }), fc.nat(80), (all, maxLines, maxBytes) => {
      const fits = (some: string[]) => some.length <= maxLines && Buffer.byteLength(some.join("\n")) <= maxBytes;
      const longest = (take: (count: number) => string[]) =>
        all.map((_, index) => take(index + 1)).findLast(fits) ?? [];
      for (const [truncate, kept] of [
        [truncateHead, longest((count) => all.slice(0, count))],
        [truncateTail, longest((count) => all.slice(-count))],
      ] as const)
        expect(truncate(all.join("\n"), { maxLines, maxBytes })).toMatchObject({
          content: kept.join("\n"),
          truncated: kept.length < all.length,
          outputLines: kept.length,
        });
    }),
  );
});

test("changes of one file take turns, even after one fails, and another file doesn't wait", async () => {
  const order: string[] = [];
  const change = (path: string, name: string, ms: number) =>
    withFileMutationQueue(path, async () => {
      await sleep(ms);
      order.push(name);
      if (name === "first") throw new Error("failed");
    });
  const ends = await Promise.allSettled([
    change("a", "first", 20),
    change("./a", "second", 0),
    change("b", "other", 0),
  ]);
  expect(order).toEqual(["other", "first", "second"]);
  expect(ends.map(({ status }) => status)).toEqual(["rejected", "fulfilled", "fulfilled"]);
});

import { expect, onTestFinished, test, vi } from "vitest";
import type { ToolServer } from "../../api/tool.ts";
import { route } from "./catalog.ts";

const startingIn = (name: string, seconds: number): ToolServer => ({
  name,
  tools: () =>
    new Promise((resolve) => {
      const tool = { name: `of_${name}`, description: "", parameters: {}, execute: async () => ({ content: [] }) };
      setTimeout(() => resolve([tool]), seconds * 1000);
    }),
});

test("a slow server holds up only the requests that name it", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [servers, found] = [[startingIn("slow", 50), startingIn("quick", 1)], [] as unknown[]];
  for (const tool of ["slow.of_slow", "of_quick"])
    void route(servers, { tool }, new AbortController().signal).then((routed) => found.push(routed?.tool.name));
  await vi.advanceTimersByTimeAsync(20_000);
  expect(found).toEqual(["quick.of_quick"]);
  await vi.advanceTimersByTimeAsync(30_000);
  expect(found).toEqual(["quick.of_quick", "slow.of_slow"]);
});

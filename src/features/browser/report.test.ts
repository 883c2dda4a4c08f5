import fc from "fast-check";
import { expect, test } from "vitest";
import { textOf } from "../../protocol/messages.ts";
import { Reporter } from "./report.ts";

test("whatever a page writes, anywhere, stands on a marked line", () => {
  const text = fc.array(fc.constantFrom("Z", "Z".repeat(499), ...Array.from("\n\r\v\f\u0085\u2028\u2029 😀")));
  fc.assert(
    fc.property(text, fc.integer({ min: -1, max: 9 }), (parts, offset) => {
      const [written, reporter] = [parts.join(""), new Reporter({ hide: (value) => value })];
      for (const level of ["error", "event"] as const) reporter.log({ level, text: written });
      reporter.refused(written, "No.");
      const results = [
        reporter.page(written, written, [written], { offset }),
        reporter.text(written),
        reporter.console(),
      ];
      const lines = results.flatMap(({ content }) => textOf(content).split(/[\n\r\v\f\u0085\u2028\u2029]/));
      expect(lines.filter((line) => line.includes("Z") && !line.startsWith("> "))).toEqual([]);
    }),
  );
});

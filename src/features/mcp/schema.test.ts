import { expect, test } from "vitest";
import { mismatchOf } from "../../protocol/schema.ts";
import { plainSchema } from "./schema.ts";

test("references are written out, and end where they loop or multiply", () => {
  const node = { type: "object", title: "Node", properties: { next: { $ref: "#/$defs/Node" } } };
  const properties = { first: { allOf: [{ $ref: "#/$defs/Node" }], description: "Start" } };
  expect(plainSchema({ properties, $defs: { Node: node } })).toEqual({
    properties: { first: { type: "object", description: "Start", properties: { next: {} } } },
  });
  const twice = (n: number) => ({ properties: { a: { $ref: `#/$defs/${n + 1}` }, b: { $ref: `#/$defs/${n + 1}` } } });
  const $defs = Array.from({ length: 40 }, (_, n) => twice(n));
  expect(JSON.stringify(plainSchema({ ...twice(0), $defs })).length).toBeLessThan(5000);
});

test.each([
  [{ $ref: "#/components/schemas/Gone" }, { a: 1 }],
  [{ type: "string", format: "date-time" }, "2025-01-02T03:04:05"],
  [{ oneOf: ["^a", "^b"].map((pattern) => ({ type: "string", pattern })) }, "a"],
  [{ type: "string", not: { pattern: "^a" } }, "b"],
  [{ type: "string", nullable: true }, null],
  [{ patternProperties: { "(?P<id>x)": {} }, additionalProperties: false }, { x: 1 }],
  [{ prefixItems: [{ type: "string" }], items: { type: "number" } }, ["a", 1]],
])("%j leaves %j to the server", (field, value) => {
  expect(mismatchOf(plainSchema({ properties: { field } }), { field: value })).toBeUndefined();
});

import { expect, test } from "vitest";
import { isHidden } from "./exposure.ts";

test("a pattern hides a tool whatever characters its name has", () => {
  const config = { toolExposure: { "delete*": "hidden", delete_draft: "direct" } };
  const names = ["delete_all", "delete\nall", "delete_draft", "undelete"];
  expect(names.map((name) => isHidden(config, name))).toEqual([true, true, false, false]);
});

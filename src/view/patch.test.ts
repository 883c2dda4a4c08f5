import { createPatch } from "diff";
import { expect, test } from "vitest";
import { pathInPatch } from "./patch.ts";

test.each(["a b.ts", "文档/说明.md", 'say "é" 🙂.txt', "C:\\350\\笔记.txt"])(
  "a patch of %s gives its name back",
  (name) => expect(pathInPatch(createPatch(name, "a\n", "b\n"))).toBe(name),
);

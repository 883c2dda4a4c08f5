import { expect, test } from "vitest";
import { sourceOf } from "./sources.ts";

test.each([
  ["git:example.com/a/b@v1", "https://example.com/a/b", "v1"],
  ["https://example.com/a/b.git", "https://example.com/a/b.git", undefined],
  ["git:git@example.com:a/b@feature/x", "git@example.com:a/b", "feature/x"],
  ["ssh://git@example.com/a/b#abc123", "ssh://git@example.com/a/b", "abc123"],
])("%s is one repository", (text, url, version) => {
  expect(sourceOf(text, "/")).toEqual({ type: "git", identity: "git:example.com/a/b", url, version });
});

test.each(["file:///a/kit@v1", "git:file:///a/kit@v1"])("%s is a local repository", (text) => {
  expect(sourceOf(text, "/")).toMatchObject({ type: "git", url: "file:///a/kit", version: "v1" });
});

test("an npm package is the same in any version", () => {
  expect(sourceOf("npm:@a/b@^1.2", "/")).toEqual({ type: "npm", identity: "npm:@a/b", name: "@a/b", version: "^1.2" });
});

test.each(["npm:", "npm:../x", "npm:-g", "git:--upload-pack=x/y", "git:example.com/a@--orphan", "git:word"])(
  "%s is refused",
  (text) => expect(() => sourceOf(text, "/")).toThrow("is no package"),
);

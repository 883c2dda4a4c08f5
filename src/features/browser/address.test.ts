import { resolve } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { addressOf, fileAt } from "./address.ts";

const place: any = { cwd: "/p", files: { resolve: (path: string) => resolve("/p", path) } };

test.each([
  ["example.com/a?b", "https://example.com/a?b"],
  ["localhost:3000/a", "http://localhost:3000/a"],
  ["127.0.0.1", "http://127.0.0.1/"],
  [":5173", "http://localhost:5173/"],
  ["index.html#top", "http://project.localhost/index.html#top"],
  ["./", "http://project.localhost/"],
  ["site/首 页.html", "http://project.localhost/site/%E9%A6%96%20%E9%A1%B5.html"],
  ["/p/a.html", "http://project.localhost/a.html"],
  ["file:///p/a%20b.html?c", "http://project.localhost/a%20b.html?c"],
  ["file://a.html", "http://project.localhost/a.html"],
  ["/about", "https://open.test/about"],
  ["//cdn.test/a", "https://cdn.test/a"],
])("%s is %s", (given, href) => {
  expect(addressOf(given, place, "https://open.test/a/b").href).toBe(href);
});

test.each([
  "../a.html",
  "/etc/hosts",
  "FILE:///p/../a",
  "javascript:a()",
  "data:text/html,a",
  "about:blank",
  "http://",
])("%s is refused", (given) =>
  expect(() => addressOf(given, place, undefined)).toThrow(/outside the project|none of them/),
);

test("no path of a request leads out of the project", () => {
  const pieces = fc.array(fc.constantFrom("/", "..", ".", "p", "p2", "~", "\\"));
  fc.assert(fc.property(pieces, (parts) => /^\/p($|\/)/.test(fileAt(`/${parts.join("")}`, place) ?? "/p")));
});

import { expect, test } from "vitest";
import { matchesSite, sitesNamedIn } from "./sites.ts";

test.each([
  ["Open https://www.Example.com/a.io, then docs.python.org.", ["example.com", "docs.python.org"]],
  ["打开baidu.com看看，还有http://127.0.0.1:3000。", ["baidu.com", "localhost:3000"]],
  ["Try localhost:5173 and nas:8080 and https://docs.rs", ["localhost:5173", "nas:8080", "docs.rs"]],
  ["Mend README.md, setup.py:12 and src/a.io, and mail bob@gmail.com", []],
  ["Not example.com.evil.zip or example.com-x.zip", []],
])("%s names %j", (words, sites) => {
  expect(sitesNamedIn(words)).toEqual(sites);
});

test.each([
  ["example.com", "example.com", true, true],
  ["https://www.example.com/", "example.com", true, true],
  ["example.com", "a.example.com:8080", false, true],
  ["example.com", "notexample.com", false, false],
  ["*.example.com", "a.example.com", true, true],
  ["localhost:*", "localhost:3000", true, true],
  ["127.0.0.1:3000", "localhost:3000", true, true],
  ["127.0.0.1:*", "localhost:3000", true, true],
  ["例子.中国", "xn--fsqu00a.xn--fiqs8s", true, true],
])("site(%s) and %s: allows %s, limits %s", (pattern, site, allows, limits) => {
  expect([matchesSite(pattern, site, "exact"), matchesSite(pattern, site, "broad")]).toEqual([allows, limits]);
});

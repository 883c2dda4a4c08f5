import { expect, test } from "vitest";
import { carriesData, matchesSite, sitesNamedIn } from "./sites.ts";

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

test.each([
  ["/", false],
  ["/docs/getting-started.html#linux", false],
  ["/v2/users/42", false],
  ["/wiki/长城", false],
  ["/s?wd=天气&p=A1b2C3", false],
  ["/s?wd=other", true],
  ["/c/sk-A1b2C3", true],
  ["/#cHJpdmF0ZQ", true],
  ["/13800138000", true],
  ["/%E4", true],
  ["/word".repeat(10), true],
  ["private@", true],
])("%s carries data: %s", (part, carries) => {
  const address = part.endsWith("@") ? `https://${part}a.com/` : new URL(part, "https://a.com").href;
  expect(carriesData(address, ["打开a.com/s?wd=天气&p=A1b2C3看看"])).toBe(carries);
});

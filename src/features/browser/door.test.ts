// Names that lead to private networks, which no test may really contact.
import { expect, test } from "vitest";
import { Door, type Realm } from "./door.ts";

const REACH: Record<string, string> = { "router.test": "private", "rebound.test": "machine" };

function doorOf(realm: Realm, denial?: string) {
  const [asked, lookedUp]: [string[], string[]] = [[], []];
  const ask = async ({ does, origin }: any) => (asked.push(`${does} ${origin}`), denial);
  const door = new Door(realm, {
    env: { sandbox: { network: async () => ({ ports: [] }) }, shell: { jobs: () => [] } },
    driver: { reachOf: async (url: string) => (lookedUp.push(url), REACH[new URL(url).hostname] ?? "public") },
    questions: { ask, check: async () => undefined },
    isUserInControl: () => false,
    refused() {},
  } as any);
  return { door, asked, lookedUp };
}

test("a public site's request to a private network is judged, and one to this machine is refused", async () => {
  const { door, asked } = doorOf("web", "No.");
  const reaches = ["cdn", "router", "rebound"].map((name) => door.admit(`http://${name}.test/a`, "request"));
  expect(await Promise.all(reaches)).toEqual(["public", undefined, undefined]);
  expect(asked).toEqual(["request http://router.test"]);
});

test.each(["project", "local"] as const)("in %s, a name is not looked up before it is allowed", async (realm) => {
  const { door, lookedUp } = doorOf(realm, "No.");
  expect(await door.admit("http://secret.cdn.test/", "request")).toBeUndefined();
  expect(lookedUp).toEqual([]);
});

test("an allowed name that leads to this machine stays closed", async () => {
  expect(await doorOf("project").door.admit("http://rebound.test:5432/", "request")).toBeUndefined();
});

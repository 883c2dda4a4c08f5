// The `mcp` tool, over tool servers that an extension adds.
import { expect, test } from "vitest";
import { call, countTokens, type Reply } from "./support/model.ts";
import { createWorld } from "./support/world.ts";

const SERVERS = `
const tool = (name, description, properties = {}, required = []) => ({
  name,
  description,
  parameters: { type: "object", properties, required },
  execute: async (args) => ({ content: [{ type: "text", text: name + " ran with " + JSON.stringify(args) }] }),
});
const text = { type: "string" };
export default {
  name: "servers",
  setup(cairn) {
    cairn.addToolServer({ name: "git-hub", description: "Code hosting", tools: async () => [
      tool("create_issue", "Opens an issue.", { title: text, count: { type: "integer", description: "How many" } }, ["title"]),
      tool("listBranches", "Shows the branches of a repository."),
      tool("search", "Finds code.", { search: text }),
    ] });
    cairn.addToolServer({ name: "天气", usualTool: "forecast", tools: async () => [
      tool("forecast", "查询某个城市未来三天的天气预报", { city: text }),
      tool("search", "查询空气质量指数"),
    ] });
    cairn.addToolServer({ name: "huge", tools: async () =>
      Array.from({ length: 3000 }, (_, n) => tool("job_number_" + n, "Does a chore. ".repeat(80))) });
    cairn.addToolServer({ name: "broken", tools: async () => { throw new Error("It is out of order."); } });
  },
};`;

async function play(replies: Reply[], settings: object = { permissions: { allow: ["tool(*)"] } }) {
  const world = await createWorld(replies, { files: { "servers.js": SERVERS }, settings, window: 8192 });
  const run = await world.runJson(["-e", "servers.js", "Go."]);
  const results = run.ofType("tool_execution_end").map(({ result }) => result.content[0].text as string);
  return { ...run, world, results };
}
const mcp = (args: unknown) => call("mcp", args);

test("the model hears of the servers once, and the tool's definition is small", async () => {
  const { world } = await play([mcp({ tool: "git-hub" })]);
  await world.run(["-c", "-e", "servers.js", "-p", "More."]);
  const { prompt, body } = world.requests.at(-1)!;
  expect(prompt.match(/Servers of the mcp tool: git-hub \(Code hosting\), 天气, huge, broken/g)).toHaveLength(1);
  const definition = body.tools.find((tool: any) => tool.function.name === "mcp");
  expect(countTokens(JSON.stringify(definition))).toBeLessThan(90);
});

test("a listing of 3,000 tools fits an 8k window, and says what it left out", async () => {
  const { results } = await play([mcp({}), mcp({ search: "git-hub" })]);
  expect(results[0]).toMatch(
    /create_issue, listBranches[^]*huge, 3000 tools\njob_number_0,.* and \d+ more\nbroken: It is out/,
  );
  expect(countTokens(results[0]!)).toBeLessThan(1200);
  expect(results[1]).toContain(
    "git-hub.create_issue {title: string, count?: integer} Opens an issue.\n  count: How many",
  );
  expect(results[1]).not.toContain("broken");
});

test("search puts the best tool first, in English and Chinese", async () => {
  const queries = ["creating issues", "list branch", "北京的天气预报", "空气质量", "job_number_2999", "zebra"];
  const { results } = await play(queries.map((search) => mcp({ search })));
  expect(results.map((text) => text.split(" ")[0])).toEqual([
    "git-hub.create_issue",
    "git-hub.listBranches",
    "天气.forecast",
    "天气.search",
    "huge.job_number_2999",
    "No",
  ]);
});

test("the ways in which small models get a call wrong are mended", async () => {
  const [tool, args] = ["git-hub.create_issue", { title: "a", count: 2 }];
  const calls = [
    mcp({ tool, args }),
    call(tool, args),
    call("mcp__git_hub__create_issue", args),
    mcp({ tool, args: JSON.stringify(args) }),
    mcp({ tool, arguments: args }),
    mcp({ tool, ...args }),
    mcp({ server: "git-hub", tool: "create_issue", arguments: args }),
    mcp({ tool: "createIssue", args: { title: "a", count: "2" } }),
    mcp({ tool, args, search: "" }),
  ];
  const { results } = await play([{ calls: calls.flatMap((reply) => reply.calls!) }]);
  expect(results).toEqual(calls.map(() => 'create_issue ran with {"title":"a","count":2}'));
});

test("wrong arguments return the schema, and a wrong or ambiguous name the nearest tools", async () => {
  const tools = ["git-hub.create_issue", "git-hub.open_issue", "search", "broken.x"];
  const { results } = await play(tools.map((tool) => mcp({ tool })));
  expect(results[0]).toMatch(/^Not run.*"description":"How many"/);
  expect(results[1]).toMatch(/no tool "git-hub.open_issue". The nearest are:\ngit-hub.create_issue/);
  expect(results[2]).toMatch(/\ngit-hub.search .*\n天气.search /);
  expect(results[3]).toBe("Not run: It is out of order.");
});

test("the guard judges the tool that is called, however its name was spelt", async () => {
  const permissions = { allow: ["tool(git-hub.*)"], deny: ["tool(git-hub.create_*)"] };
  const tools = ["git-hub.listBranches", "GitHub_CreateIssue", "天气.forecast"];
  const { ofType } = await play(
    tools.map((tool, at) => mcp({ tool, args: at === 1 ? { title: "a" } : {} })),
    { permissions },
  );
  expect(ofType("tool_execution_end").map(({ outcome }) => outcome)).toEqual(["succeeded", "denied", "denied"]);
});

test("--no-mcp leaves out the tool and the note", async () => {
  const world = await createWorld([], { files: { "servers.js": SERVERS } });
  await world.run(["--no-mcp", "-e", "servers.js", "-p", "Go."]);
  expect(world.requests[0]!.prompt).not.toContain("mcp");
});

test("a server's name with arguments calls its usual tool if it has one, and an unknown name is shown some tools", async () => {
  const { results } = await play([
    mcp({ tool: "天气", args: { city: "北京" } }),
    mcp({ tool: "git-hub", args: { title: "A" } }),
    mcp({ tool: "zzzz" }),
  ]);
  expect(results[0]).toBe('forecast ran with {"city":"北京"}');
  expect(results[1]).toContain("git-hub, 3 tools");
  expect(results[2]).toContain("browser.open");
});

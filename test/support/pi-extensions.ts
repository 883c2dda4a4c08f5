// A client for sessions that run pi's extensions.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";
import { PI_PACKAGE } from "../peers/install.ts";
import { contentOf, type SeenRequest } from "./model.ts";
import { until } from "./scratch.ts";
import type { World } from "./world.ts";

/** The flags that load one of the examples that ship with pi. A folder's name ends in a slash. */
export const example = (name: string) => [
  "-e",
  join(PI_PACKAGE, "examples/extensions", name.endsWith("/") ? `${name}index.ts` : `${name}.ts`),
];

export const allowing = (...tools: string[]) => ({
  settings: { permissions: { allow: tools.map((name) => `tool(${name})`) } },
});

export const systemOf = (request: SeenRequest | undefined) => contentOf(request!.body.messages[0]);
export const toolsOf = (request: SeenRequest | undefined) => request!.body.tools.map((tool: any) => tool.function.name);
export const resetsIn = (world: World) =>
  world.log().flatMap((entry) => (entry.customType === "cairn:reset" ? entry.data.cause : []));

/** Makes the project a repository with one commit. */
export function repository(world: World) {
  const git = (...args: string[]) =>
    execFileSync("git", args, { cwd: world.cwd, env: world.env, encoding: "utf8", stdio: "pipe" }).trim();
  git("init", "-q", "-b", "main");
  git("config", "user.name", "Test");
  git("config", "user.email", "test@example.invalid");
  git("add", "-A");
  git("commit", "-q", "--allow-empty", "-m", "First");
  return git;
}

const QUESTIONS = ["select", "confirm", "input", "editor"];

export function drive(world: World, args: string[]) {
  const rpc = world.startRpc(args);
  const shown = (...methods: string[]) =>
    rpc.ofType("extension_ui_request").filter(({ method }) => methods.includes(method));
  let answered = 0;

  /** Resolves when the prompt is handled, or its run has settled. */
  async function prompt(message: string, more = {}) {
    const settled = rpc.ofType("agent_settled").length;
    const response = await rpc.send({ type: "prompt", message, ...more });
    expect(response.error).toBeUndefined();
    if (response.data.disposition === "started") await rpc.next("agent_settled", settled + 1);
    return response.data.disposition;
  }

  /** Answers the next dialog, and gives it. */
  async function answer(fields: object) {
    const nth = answered++;
    const dialog = await until(() => shown(...QUESTIONS)[nth]);
    rpc.write({ type: "extension_ui_response", id: dialog.id, ...fields });
    return dialog;
  }

  const notices = () => shown("notify").map(({ message }) => message as string);
  return {
    ...rpc,
    shown,
    prompt,
    answer,
    notices,
    told: (text: string) => until(() => notices().find((notice) => notice.includes(text))),
    questions: () => shown(...QUESTIONS),
    statuses: () => shown("setStatus").map(({ statusText }) => statusText),
    errors: () => rpc.ofType("extension_error").map(({ error }) => error),
    ask: async (type: string, fields = {}) => (await rpc.send({ type, ...fields })).data,
    end: () => (rpc.child.stdin.end(), rpc.ended),
  };
}

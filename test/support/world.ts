// The built command, with a scratch home, a scratch project and one scripted model.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { type Reply, type Script, startModel } from "./model.ts";
import { type FileTree, scratchFolder, until, writeFiles } from "./scratch.ts";

export const CAIRN = resolve("dist/cairn.cjs");

/** The kernel's tests run a second time, with every feature switched off: see vitest.config.ts. */
const SWITCHED_OFF = process.env.WITHOUT_FEATURES
  ? readdirSync("src/features").map((name) => `-builtin:${name}`)
  : undefined;

export interface WorldOptions {
  files?: FileTree;
  settings?: object;
  /** The server's real window. */
  window?: number;
  /** Fields of the model in models.json. */
  model?: object;
  /** What starts Cairn, in place of the checkout's build. */
  command?: string[];
}

export const parseLines = (text: string): any[] =>
  text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

export type World = Awaited<ReturnType<typeof createWorld>>;

export async function createWorld(script: Script | (Reply | Script)[] = [], options: WorldOptions = {}) {
  const model = await startModel(script, options);
  const root = scratchFolder();
  const [userHome, cwd] = [join(root, "home"), join(root, "project")];
  const home = join(userHome, ".cairn");
  const models = ["m", "other"].map((id) => ({ id, contextWindow: model.window, ...options.model }));
  const lab = { baseUrl: model.url, api: "openai-completions", apiKey: "lab-key-0000", models };
  writeFiles(cwd, options.files ?? {});
  writeFiles(home, {
    "models.json": JSON.stringify({ providers: { lab } }),
    "settings.json": JSON.stringify({
      defaultProvider: "lab",
      defaultModel: "m",
      extensions: SWITCHED_OFF,
      ...options.settings,
    }),
  });
  const env: NodeJS.ProcessEnv = { PATH: process.env.PATH, HOME: userHome, CAIRN_HOME: home, LANG: "C.UTF-8" };
  // No test reaches a default port, the model hub or a hosted service.
  const { origin } = new URL(model.url);
  Object.assign(env, { CAIRN_DISCOVER: "none", HF_ENDPOINT: origin, CAIRN_GATEWAY: origin });

  /** Standard input stays open. */
  function start(args: string[]) {
    const [program, ...first] = options.command ?? [process.execPath, CAIRN];
    const child = spawn(program!, [...first, ...args], { cwd, env });
    onTestFinished(() => void child.kill("SIGKILL"));
    child.stdin.on("error", () => {});
    const output = { stdout: "", stderr: "" };
    child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
    const ended = once(child, "close").then(([code]) => ({ code: code as number | null, ...output }));
    return { child, output, ended };
  }

  function run(args: string[], input: string | Uint8Array = "") {
    const { child, ended } = start(args);
    child.stdin.end(input);
    return ended;
  }

  async function runJson(args: string[], input = "") {
    const result = await run(["--mode", "json", ...args], input);
    const events = parseLines(result.stdout);
    const ofType = (type: string) => events.filter((event) => event.type === type);
    return { ...result, events, ofType, settled: ofType("agent_settled").at(-1) };
  }

  function startRpc(args: string[] = []) {
    const started = start(["--mode", "rpc", ...args]);
    const records = () => parseLines(started.output.stdout);
    const ofType = (type: string) => records().filter((record) => record.type === type);
    const write = (record: object) => started.child.stdin.write(`${JSON.stringify(record)}\n`);
    let count = 0;
    /** Resolves with the command's response. */
    function send(command: object) {
      const id = `r${++count}`;
      write({ id, ...command });
      return until(() => ofType("response").find((response) => response.id === id));
    }
    /** The nth record of a type, counting from 1. */
    const next = (type: string, nth = 1) => until(() => ofType(type)[nth - 1]);
    return { ...started, records, ofType, write, send, next };
  }

  const sessionFiles = () =>
    readdirSync(join(home, "sessions"), { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".jsonl"))
      .map((name) => join(home, "sessions", name))
      .sort();

  return {
    model,
    requests: model.requests,
    root,
    userHome,
    home,
    cwd,
    env,
    start,
    run,
    runJson,
    startRpc,
    sessionFiles,
    /** The entries of the newest session. */
    log: () => parseLines(readFileSync(sessionFiles().at(-1)!, "utf8")).slice(1),
    read: (name: string) => readFileSync(join(cwd, name), "utf8"),
  };
}

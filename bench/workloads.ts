// What each feature is given to do. Settings are the defaults, except where a workload says.
import { resolve } from "node:path";
import { peerNode } from "../test/peers/install.ts";
import { type Agent, times } from "./support/figures.ts";
import type { InterfaceName } from "./support/interfaces.ts";
import { call, LAST_WORDS, say, type Step } from "./support/model.ts";
import { bash, edit, read, sources, task, write } from "./support/steps.ts";
import type { Files, Setup } from "./support/world.ts";

export interface Job {
  files?: Files;
  home?: Files;
  /** Played in a launch that is not timed. The timed one continues its session. */
  before?: Step[];
  steps?: Step[];
  /** What the first request must have. */
  told?: string;
  /** Every file of the project must have this afterwards. */
  leaves?: string;
}

export interface Workload {
  /** What the size counts. */
  unit: string;
  /** The usual size. Without it, size means nothing. */
  size?: number;
  job(size: number, agent: Agent): Job;
  setup?(agent: Agent): Setup;
  /** Where pi has the feature too, if not in every interface of its own. */
  pi?: InterfaceName[];
  via?: InterfaceName[];
  compacts?: true;
  /** The larger size brings code of its own to be cached. */
  compiles?: true;
}

export const SMALL_WINDOW = 8192;
const ALLOW_TOOLS: Setup = { settings: { permissions: { allow: ["tool(*)"] } } };

/** An extension in pi's API, which both agents load. */
export const piTool = (name: string): string => `import { Type } from "typebox";
export default function (pi: any) {
  const execute = async (_: string, { n }: any) => ({ content: [{ type: "text", text: "counted " + n + " times" }] });
  pi.registerTool({ name: "${name}", label: "", description: "", parameters: Type.Object({ n: Type.Number() }), execute });
}`;

const counts = (size: number, callOf: (n: number) => string): Step[] =>
  times(size, (n) => ({ events: callOf(n), yields: `counted ${n} times` }));

export const WORKLOADS: Record<string, Workload> = {
  start: { unit: "answer", job: () => ({}) },
  read: { unit: "calls", size: 40, job: (size) => ({ files: sources(size), steps: times(size, read) }) },
  edit: {
    unit: "calls",
    size: 20,
    job: (size) => ({ files: sources(size), steps: times(size, (n) => edit(n)), leaves: "version 1" }),
  },
  write: { unit: "calls", size: 20, job: (size) => ({ steps: times(size, write), leaves: "version 0" }) },
  bash: { unit: "calls", size: 10, job: (size) => ({ steps: times(size, bash) }) },
  stream: {
    unit: "deltas",
    size: 5000,
    job: (size) => ({
      steps: [{ events: say([...times(size, (n) => `word${n}${n % 50 === 49 ? "\n\n" : " "}`), LAST_WORDS]) }],
    }),
  },
  resume: {
    unit: "earlier calls",
    size: 200,
    job: (size) => ({
      files: sources(size),
      before: [
        ...times(size / 20, (batch) => ({
          events: call("read", ...times(20, (n) => ({ path: `src/${batch * 20 + n}.ts` }))),
        })),
        { events: say(["Read them all."]) },
      ],
      told: `file ${size - 1},`,
    }),
  },
  compaction: {
    unit: "reads in an 8k window",
    size: 40,
    compacts: true,
    job: (size) => ({ files: sources(size), steps: times(size, read) }),
    // On its defaults, pi overflows such a window.
    setup: (agent) => ({
      window: SMALL_WINDOW,
      settings: agent === "pi" ? { compaction: { reserveTokens: 2048, keepRecentTokens: 1000 } } : {},
    }),
  },
  tasks: {
    unit: "tasks with a check",
    size: 10,
    pi: [],
    job: (size) => ({
      steps: times(size, (n) => {
        const [add, done] = task(n, `test -f src/${n}.ts`);
        return [add!, write(n), done!];
      }).flat(),
      leaves: "version 0",
    }),
  },
  subagent: {
    unit: "subagents in turn",
    size: 5,
    pi: [],
    job: (size) => ({
      steps: times(size, (n) => ({ events: call("agent", { prompt: `Look into part ${n}.` }), yields: "is in order" })),
    }),
  },
  mcp: {
    unit: "calls",
    size: 20,
    // pi's SDK leaves MCP out.
    pi: ["print", "json", "rpc", "terminal"],
    setup: () => ALLOW_TOOLS,
    job(size, agent) {
      const lab = { command: peerNode(), args: [resolve("bench/support/mcp-server.cjs")], exposure: "direct" };
      return {
        home: { "mcp.json": JSON.stringify({ mcpServers: { lab } }) },
        steps: counts(size, (n) =>
          agent === "pi" ? call("mcp__lab__count", { n }) : call("mcp", { tool: "lab.count", args: { n } }),
        ),
      };
    },
  },
  extension: {
    unit: "extensions, 10 calls each",
    size: 1,
    compiles: true,
    setup: () => ALLOW_TOOLS,
    job: (size) => ({
      home: Object.fromEntries(times(size, (n) => [`extensions/${n}.ts`, piTool(`count${n}`)])),
      steps: counts(size * 10, (n) => call(`count${n % size}`, { n })),
    }),
  },
  skills: {
    unit: "skills",
    size: 20,
    job: (size) => ({
      home: Object.fromEntries(
        times(size, (n) => [
          `skills/skill-${n}/SKILL.md`,
          `---\nname: skill-${n}\ndescription: How to do job ${n}.\n---\n${"One more thing to know.\n".repeat(100)}`,
        ]),
      ),
      told: "How to do job 0.",
    }),
  },
  browser: {
    unit: "clicks",
    size: 3,
    pi: [],
    // Starting Chromium outweighs any interface, and only the page shows it.
    via: ["print", "page"],
    job: (size) => ({
      files: {
        "index.html": `<button onclick="this.nextSibling.data = 'counted ' + n++ + ' times'">Add</button> <script>n = 0</script>`,
      },
      steps: [
        { events: call("mcp", { tool: "browser.open", args: { url: "index.html" } }) },
        ...counts(size, () => call("mcp", { tool: "browser.click", args: { ref: "Add" } })),
      ],
    }),
  },
};

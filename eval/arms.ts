// The ways of doing a job that are compared.
import { PI, peerNode } from "../test/peers/install.ts";
import type { Exit } from "./jail.ts";
import { CHECK, type Job } from "./jobs.ts";

export interface Hands {
  /** Runs an agent in the jail, with the model in reach, and ends it if it wants more than `requests`. */
  launch: (command: string[], requests?: number) => Promise<Exit>;
  /** The budget is spent. */
  isStopped: () => boolean;
  /** Runs the visible tests, as they were handed out. */
  test: () => Promise<Exit>;
  /** The built command. */
  cairn: string;
}

export interface Arm {
  settings?(window: number): object;
  /** Tokens of the window that the agent never uses, so that it is told of a larger one. */
  hiddenReserve?: number;
  /** An exit code of 0 tells whoever started it that the job is done. */
  work(job: Job, hands: Hands): Promise<Exit>;
}

const agent = (entry: string, ...args: string[]): string[] => [peerNode(), entry, "--model", "lab/m", ...args];

/** The jail is the sandbox, as a container is: no second one can start inside it. */
const CONTAINED = ["--permissions", "full", "--no-sandbox"];

/** Much shorter than pi's own, which spends a sixth of an 8k window. */
const TUNED_PROMPT =
  "You are a coding agent. Use the tools to read and change files and to run commands. " +
  "To fix a file, call edit with the wrong line, copied exactly, as oldText and the right line as newText.";

/** pi takes this off the window when it works out how long a reply may be. */
const PI_RESERVE = 4096;

/** pi doesn't notice a model that repeats one failing call, so the loop has to. */
const REQUESTS_IN_A_ROUND = 4;

export const ARMS = {
  pi: { work: ({ prompt }, { launch }) => launch(agent(PI, "-p", prompt)) },

  // Left to itself the model edits files that it has not read, so each round attaches a failing one, in turn.
  "pi-loop": {
    // pi's defaults for these are larger than the whole window.
    settings: (window) => ({ compaction: { reserveTokens: PI_RESERVE + window / 4, keepRecentTokens: window / 8 } }),
    hiddenReserve: PI_RESERVE,
    async work({ prompt }, { launch, test, isStopped }) {
      for (let round = 0; !isStopped(); round++) {
        const { code, output } = await test();
        if (code === 0) return { code, output };
        const failures = [...output.matchAll(/^FAIL (\S+):.*/gm)];
        const [failure, file] = failures[round % failures.length] ?? [output.slice(-1500)];
        const words = `${prompt}\n\`${CHECK}\` fails:\n${failure}\nBefore you call a tool, say in one sentence what is wrong. Then fix it.`;
        const flags = [...(round > 0 ? ["-c"] : []), ...(file ? [`@${file}`] : [])];
        await launch(agent(PI, "--system-prompt", TUNED_PROMPT, ...flags, "-p", words), REQUESTS_IN_A_ROUND);
      }
      return { code: (await test()).code === 0 ? 0 : null, output: "" };
    },
  },

  cairn: {
    work: ({ prompt }, { launch, cairn }) =>
      launch(
        agent(cairn, ...CONTAINED, "--check", CHECK, "--protect", "./test.js", "--protect", "./test", "-p", prompt),
      ),
  },

  "cairn-kit": { work: ({ prompt }, { launch, cairn }) => launch(agent(cairn, ...CONTAINED, "--kit", "-p", prompt)) },
} satisfies Record<string, Arm>;

export type ArmName = keyof typeof ARMS;

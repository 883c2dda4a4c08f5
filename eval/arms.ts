// The ways of doing a job that are compared.
import { PI, peerNode } from "../test/peers/install.ts";
import type { Exit } from "./jail.ts";
import { CHECK, type Job } from "./jobs.ts";

export interface Hands {
  /** Runs an agent in the jail, with the model in reach. */
  launch: (command: string[]) => Promise<Exit>;
  /** Runs the visible tests, as they were handed out. */
  test: () => Promise<Exit>;
  /** The built command. */
  cairn: string;
}

export interface Arm {
  settings?(window: number): object;
  /** An exit code of 0 tells whoever started it that the job is done. */
  work(job: Job, hands: Hands): Promise<Exit>;
}

const agent = (entry: string, ...args: string[]): string[] => [peerNode(), entry, "--model", "lab/m", ...args];

/** The jail is the sandbox, as a container is: no second one can start inside it. */
const CONTAINED = ["--permissions", "full", "--no-sandbox"];

/** Much shorter than pi's own, which spends a sixth of an 8k window. */
const TUNED_PROMPT =
  "You are a coding agent. Use the tools to read and change files and to run commands. " +
  "Read a file before you edit it, and run the tests after each change. Go on until they pass.";

export const ARMS = {
  pi: { work: ({ prompt }, { launch }) => launch(agent(PI, "-p", prompt)) },

  "pi-loop": {
    // pi's defaults for these are larger than the whole window.
    settings: (window) => ({ compaction: { reserveTokens: window / 4, keepRecentTokens: window / 8 } }),
    async work({ prompt }, { launch, test }) {
      for (let words = prompt, flags: string[] = []; ; flags = ["-c"]) {
        const exit = await launch(agent(PI, "--system-prompt", TUNED_PROMPT, ...flags, "-p", words));
        if (exit.code === null) return exit;
        const { code, output } = await test();
        if (code === 0) return { ...exit, code };
        words = `\`${CHECK}\` still fails:\n${output.slice(-1500)}\nGo on with the job: ${prompt}`;
      }
    },
  },

  cairn: {
    work: ({ prompt }, { launch, cairn }) =>
      launch(agent(cairn, ...CONTAINED, "--check", CHECK, "--protect", "/test.js", "--protect", "/test", "-p", prompt)),
  },

  "cairn-kit": { work: ({ prompt }, { launch, cairn }) => launch(agent(cairn, ...CONTAINED, "--kit", "-p", prompt)) },
} satisfies Record<string, Arm>;

export type ArmName = keyof typeof ARMS;

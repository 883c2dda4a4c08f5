import type { SupervisorOptions } from "../shell/supervisor.ts";
import type { Rule } from "./policy.ts";

/** All that one command may do. */
export interface Grant {
  rules: Rule[];
  network: boolean;
}

export interface Plan {
  /** A supervisor that was started under the same key still enforces this plan. */
  key: string;
  /** Prepares to start a supervisor under it. */
  place(env: NodeJS.ProcessEnv): Promise<Pick<SupervisorOptions, "start" | "parent" | "seenAt">>;
}

/** One operating system's way of enforcing a grant. */
export interface Enclosure {
  /** The temporary folder, as commands see it. */
  readonly temporary: string;
  plan(grant: Grant): Plan;
  /** Lets the user's browser reach what jobs listen on. Returns what the model should know of it. */
  sharePorts(): Promise<string[]>;
  /** Nothing where commands share the host's loopback. */
  sharedPorts(): Promise<number[] | undefined>;
  close(): Promise<void>;
}

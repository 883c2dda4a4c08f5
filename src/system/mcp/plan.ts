import type { Agent } from "node:http";
import type { McpServerConfig } from "../../protocol/mcp.ts";

export interface ProgramPlan {
  command: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface AddressPlan {
  url: string;
  headers: Record<string, string>;
  oauth: NonNullable<McpServerConfig["oauth"]>;
}

/** All that a link needs to reach its server. */
export interface Wiring {
  name: string;
  config: McpServerConfig;
  home: string;
  project: string;
  version: string;
  /** Whether anybody can answer a server's questions. */
  interactive: boolean;
  /** The files of the project that a start would run as code. */
  scripts(): string[];
  /** The entry with its variables and commands resolved. Asked at each start. */
  plan(): Promise<ProgramPlan | AddressPlan>;
  /** Nothing for an address that is reached directly. */
  proxyFor(url: URL, signal: AbortSignal): Promise<Agent> | undefined;
  noteKey(secret: string | undefined): void;
}

export class SignInNeeded extends Error {}

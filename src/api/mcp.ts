// The machine's side of MCP, as its feature sees it.
import type { Client, ElicitRequestFormParams, ElicitResult, RequestOptions, Tool } from "@modelcontextprotocol/client";
import type { McpServerConfig } from "../protocol/mcp.ts";

export interface McpServer {
  /** As the model and the rules write it. */
  name: string;
  /** The file that has the last word on it, and its key there. Absent for one that came with the launch. */
  place?: { file: string; key: string };
  config: McpServerConfig;
  isEnabled: boolean;
  /** Whether the project's file gives its command. */
  isFromProject?: boolean;
  /** Why it can't be used. Its `config` is then empty. */
  fault?: string;
}

export interface McpServers {
  servers: McpServer[];
  /** Of the files that could not be read. */
  faults: string[];
}

/** What a running server has. */
export interface McpOffer {
  tools: Tool[];
  hasResources: boolean;
  hasPrompts: boolean;
  instructions?: string;
}

export type LinkState =
  | { kind: "idle" | "starting" }
  | { kind: "ready"; offer: McpOffer }
  | { kind: "failed" | "signed-out"; reason: string };

export interface Caller {
  signal: AbortSignal;
  onProgress?(text: string): void;
  /** Puts the server's questions to the user. */
  ask?(this: void, form: ElicitRequestFormParams, signal: AbortSignal): Promise<ElicitResult>;
}

/** Shows the user where to sign in. It may resolve with the address that a browser elsewhere ended at. */
export type Visit = (url: string, signal: AbortSignal) => Promise<string | undefined>;

/** One server's connection. It is made when first needed, and again after it is lost. */
export interface McpLink {
  readonly state: LinkState;
  offer(): Promise<McpOffer>;
  /** Throws `OutcomeUnknown` if the server may have acted but did not answer. Such a request is never sent again. */
  request<Result>(caller: Caller, send: (client: Client, options: RequestOptions) => Promise<Result>): Promise<Result>;
  /** At the user's word. */
  restart(): Promise<McpOffer>;
  signIn(visit: Visit, signal: AbortSignal): Promise<void>;
  signOut(): Promise<void>;
}

export interface McpHost {
  read(): Promise<McpServers>;
  add(name: string, config: McpServerConfig): Promise<void>;
  remove(server: McpServer): Promise<void>;
  setEnabled(server: McpServer, isEnabled: boolean): Promise<void>;
  /** Sessions of one process share a server's link, which closes when the last has released it. */
  hold(server: McpServer, onChange: () => void): { link: McpLink; release(): Promise<void> };
  openBrowser(url: string): void;
}

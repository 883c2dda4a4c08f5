import type { ClientCommand, SlashCommand } from "../api/extension.ts";
import type { Hooks, Passage } from "../api/hooks.ts";
import type { Template } from "../api/resources.ts";
import type { Tool, ToolServer } from "../api/tool.ts";
import type { AgentEvent } from "../protocol/events.ts";
import { messageOf } from "../protocol/outcome.ts";
import type { Resource } from "../protocol/resources.ts";
import type { Bus } from "./bus.ts";
import type { ExtensionFile } from "./install.ts";

/** Something that an extension registered, with the name of that extension. */
export interface Owned<Value> {
  owner: string;
  value: Value;
}

type Answer<Name extends keyof Hooks> = Exclude<Awaited<ReturnType<Hooks[Name]>>, void | undefined>;

/** What the extensions of one session have registered, and the one place where their errors are caught. */
export class Registry {
  /** The extensions by name, each with its file if it has one. */
  readonly installed = new Map<string, ExtensionFile | undefined>();
  readonly observers = new Map<AgentEvent["type"], Owned<(event: AgentEvent) => void | Promise<void>>[]>();
  readonly templates = new Map<string, Template>();
  resources: readonly Resource[] = [];
  readers: readonly (Owned<(added: Resource[]) => void | Promise<void>> & Pick<Resource, "kind">)[] = [];
  readonly tools = new Map<string, Tool>();
  readonly toolOwners = new Map<string, string>();
  readonly toolServers = new Map<string, ToolServer>();
  readonly slashCommands = new Map<string, Owned<SlashCommand>>();
  readonly clientCommands = new Map<string, ClientCommand>();
  readonly cleanUps: Owned<(passage: Passage) => void | Promise<void>>[] = [];
  listeners: readonly (Owned<(data: unknown) => unknown> & { topic: string })[] = [];
  /** Resolves when the followers have dealt with every event so far. */
  followed: Promise<unknown> | undefined;
  /** Grows whenever something that the prefix is made from changes. */
  revision = 0;
  private readonly hooks = new Map<keyof Hooks, Owned<unknown>[]>();
  private readonly bus: Bus;

  constructor(bus: Bus) {
    this.bus = bus;
  }

  addTool(tool: Tool, owner: string): void {
    this.toolOwners.set(tool.name, owner);
    this.tools.set(tool.name, tool);
    this.revision++;
  }

  addToolServer(server: ToolServer): () => void {
    this.toolServers.set(server.name, server);
    return () => {
      if (this.toolServers.get(server.name) === server) this.toolServers.delete(server.name);
    };
  }

  addHook<Name extends keyof Hooks>(name: Name, handler: Owned<Hooks[Name]>): void {
    this.hooks.set(name, [...this.handlers(name), handler]);
    if (name === "instructions") this.revision++;
  }

  handlers<Name extends keyof Hooks>(name: Name): readonly Owned<Hooks[Name]>[] {
    return (this.hooks.get(name) ?? []) as Owned<Hooks[Name]>[];
  }

  /** Returns a function that takes back what is registered from now on, and runs the clean-ups among it. */
  checkpoint(): () => Promise<void> {
    const maps = Object.values(this).filter((field) => field instanceof Map);
    const [contents, { listeners, resources, readers }, kept] = [
      maps.map((map) => [...map]),
      this,
      this.cleanUps.length,
    ];
    return async () => {
      for (const [index, map] of maps.entries()) {
        map.clear();
        for (const [key, value] of contents[index]!) map.set(key, value);
      }
      Object.assign(this, { listeners, resources, readers, revision: this.revision + 1 });
      for (const { owner, value } of this.cleanUps.splice(kept))
        await this.attempt(owner, "close", () => value({ cause: "process" }));
    };
  }

  report(owner: string, what: string, thrown: unknown): void {
    const file = this.installed.get(owner);
    const error = file?.explain(thrown) ?? messageOf(thrown);
    // Reporting an error in an observer of errors would never end.
    if (what !== "extension_error")
      this.bus.emit({ type: "extension_error", extensionPath: file?.info.path ?? owner, event: what, error });
  }

  /** Runs an extension's code. If it throws, the error is reported and `fallback` gives the result. */
  async attempt<Result>(
    owner: string,
    what: string,
    work: () => Result | Promise<Result>,
    fallback?: (problem: string) => Result,
  ): Promise<Exclude<Result, void> | undefined> {
    try {
      return (await work()) as Exclude<Result, void>;
    } catch (error) {
      this.report(owner, what, error);
      return fallback?.(`${owner} failed in ${what}: ${messageOf(error)}`) as Exclude<Result, void> | undefined;
    }
  }

  /** Asks every handler of a hook in turn. `next` gives each its arguments, in the light of the latest answer. */
  async ask<Name extends keyof Hooks>(
    name: Name,
    next: (latest: Answer<Name> | undefined) => Parameters<Hooks[Name]> | "enough",
    fallback?: (problem: string) => Answer<Name>,
  ): Promise<Answer<Name>[]> {
    const answers: Answer<Name>[] = [];
    for (const { owner, value } of this.handlers(name)) {
      const args = next(answers.at(-1));
      if (args === "enough") break;
      const handler = value as (...args: unknown[]) => unknown;
      const answer = await this.attempt(owner, name, () => handler(...args), fallback);
      if (answer != null) answers.push(answer as Answer<Name>);
    }
    return answers;
  }
}

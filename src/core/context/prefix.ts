import type { Room } from "../../api/room.ts";
import type { Tool } from "../../api/tool.ts";
import { lastMark, type Marks, type ResetCause } from "../../protocol/entries.ts";
import { type Model, modelName } from "../../protocol/models.ts";
import type { SessionLog } from "../log/session-log.ts";
import type { Registry } from "../registry.ts";
import { type Makeup, makeupOf } from "./tokens.ts";

type Reset = Marks["cairn:reset"];

/** What comes before the conversation in every request: the system prompt and the tools. */
export class Prefix {
  system = "";
  /** The system prompt as the `instructions` hooks gave it. */
  instructions = "";
  tools: readonly Tool[] = [];
  makeup: Makeup = [0, 0, 0, 0];
  private builtFor: { model: Model; room: number; revision: number } | undefined;
  /** The prefix as it would be logged, until it is. */
  private unlogged: Reset | undefined;
  private replacement: string | undefined;
  /** The tools that an extension has switched on or off. */
  private switches = new Map<string, boolean>();
  private hasBranched = false;
  private readonly registry: Registry;
  private readonly log: SessionLog;
  private readonly selectTools: (tools: Tool[]) => Tool[];

  constructor(registry: Registry, log: SessionLog, selectTools: (tools: Tool[]) => Tool[]) {
    this.registry = registry;
    this.log = log;
    this.selectTools = selectTools;
  }

  async refresh(model: Model, room: Room): Promise<void> {
    const { revision } = this.registry;
    const cause = this.causeOfChange(model, room.tokens, revision);
    if (!cause) return;
    this.tools = this.nextTools();
    const parts = await this.registry.ask("instructions", () => [room]);
    this.instructions = parts.filter(Boolean).join("\n\n");
    this.builtFor = { model, room: room.tokens, revision };
    // A run's own system prompt stays the cause, if the instructions are built again before it is logged.
    this.compose(this.replacement === undefined ? cause : (this.unlogged?.cause ?? cause), model);
  }

  /** Puts another text in place of the instructions, or with nothing, puts them back. */
  replaceSystem(replacement: string | undefined, model: Model): void {
    if (replacement === this.replacement) return;
    this.replacement = replacement;
    this.compose("extension", model);
  }

  nextTools(): Tool[] {
    const { switches } = this;
    const all = [...this.registry.tools.values()];
    return this.selectTools(
      all.map((tool) => (tool.optional && switches.get(tool.name) ? { ...tool, optional: false } : tool)),
    ).filter(({ name }) => switches.get(name) !== false);
  }

  chooseTools(names: readonly string[]): void {
    this.switches = new Map([...this.registry.tools.keys()].map((name) => [name, names.includes(name)]));
    this.registry.revision++;
  }

  /** What has been built was only for show, so the first request's prefix is built, and its cause found, afresh. */
  forget(): void {
    this.builtFor = undefined;
  }

  branched(): void {
    this.hasBranched = true;
    this.builtFor = undefined;
  }

  /** The reset to log, if this prefix differs from the last one that the branch has logged. */
  takeReset(): Reset | undefined {
    const { unlogged: next, hasBranched } = this;
    if (!next) return undefined;
    this.unlogged = undefined;
    this.hasBranched = false;
    if (hasBranched) return { ...next, cause: "branch" };

    const last = lastMark(this.log.outline.branch, "cairn:reset");
    if (!last) return { ...next, cause: "start" };
    if (last.model !== next.model) return { ...next, cause: "model" };
    return last.system === next.system && last.tools === next.tools ? undefined : next;
  }

  private compose(cause: ResetCause, model: Model): void {
    this.system = this.replacement ?? this.instructions;
    const tools = JSON.stringify(
      this.tools.map(({ name, description, parameters }) => ({ name, description, parameters })),
    );
    this.makeup = makeupOf(this.system + tools);
    this.unlogged = { cause, model: modelName(model), system: this.system, tools };
  }

  private causeOfChange(model: Model, room: number, revision: number): ResetCause | undefined {
    if (!this.builtFor) return "reload";
    if (this.builtFor.model !== model || this.builtFor.room !== room) return "window";
    return this.builtFor.revision === revision ? undefined : "extension";
  }
}

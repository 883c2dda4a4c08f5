import { AsyncLocalStorage } from "node:async_hooks";
import type { Cairn } from "../../api/extension.ts";
import type { Effect, Tool, ToolContext } from "../../api/tool.ts";
import { markOf } from "../../protocol/entries.ts";
import type { Arguments } from "../../protocol/messages.ts";
import type { Link } from "./link.ts";
import { contentOf, logged, type PiResult, type PiTool } from "./shapes.ts";

/** Set on a tool that `createBashTool` made. It survives `{ ...tool }`, which is how extensions wrap one. */
export const CONTAINED = Symbol("contained");

/** What a tool that runs through one of Cairn's own would do, and the function that does it. */
export interface Containment {
  effects(cairn: Cairn, args: Arguments): Effect[];
  execute: PiTool["execute"];
}

type Definition = PiTool & { [CONTAINED]?: Containment };

/** A wrapper seldom passes its `ctx` on, so the call that it belongs to is found this way. */
export const calls = new AsyncLocalStorage<{ cairn: Cairn; context: ToolContext }>();

/** A function whose whole body is `other.execute(id, params, …)`, with nothing but names between the brackets. */
const ONLY_FORWARDS =
  /^[\w\s]*\([\w\s,.]*\)\s*(=>\s*)?(\{\s*return\s+)?(await\s+)?\w+\.execute\([\w\s,]*(\.\.\.\w+)?\)[\s;}]*$/;

/** Any other wrapper may run the model's command by itself, outside the sandbox, so what it does is unknown. */
function containmentOf({ execute, [CONTAINED]: contained }: Definition): Containment | undefined {
  return execute === contained?.execute || ONLY_FORWARDS.test(String(execute)) ? contained : undefined;
}

function toolOf(link: Link, cairn: Cairn, definition: Definition): Tool {
  const { name, description, parameters } = definition;
  const contained = containmentOf(definition);
  return {
    name,
    description,
    parameters,
    optional: definition.defaultActive === false,
    effects: contained && ((args) => contained.effects(cairn, args)),
    async execute(args, context) {
      const { callId, signal } = context;
      const update = ({ content, details }: PiResult): void => context.update({ content: contentOf(content), details });
      // The arguments are frozen, and a pi tool may write to its own.
      const execute = (): Promise<PiResult> =>
        definition.execute(callId, structuredClone(args), signal, update, link.context);
      const result: PiResult | undefined = await calls.run({ cairn, context }, execute);
      if (result?.terminate) link.terminating.add(callId);
      return { ...result, content: contentOf(result?.content), details: logged(result?.details) };
    },
  };
}

/** Returns `pi.registerTool`. */
export function toolRegistry(link: Link): (definition: Definition) => void {
  const definitions = new Map<string, Definition>();

  function watch(cairn: Cairn): void {
    const { session, ui } = cairn;
    cairn.hook("prepare", (call) => {
      const args = definitions.get(call.name)?.prepareArguments?.(call.args);
      return args && { ...call, args };
    });
    cairn.hook("instructions", () => {
      const offered = [...definitions.values()].filter(({ name }) => session.offers(name));
      const snippets = offered.flatMap(({ name, promptSnippet }) => (promptSnippet ? `${name}: ${promptSnippet}` : []));
      return [...new Set([...snippets, ...offered.flatMap((tool) => tool.promptGuidelines ?? [])])].join("\n");
    });
    // The model is told too, but a small one may not pass it on.
    cairn.on("entry_appended", ({ entry }) => {
      const { by, tool = "" } = markOf(entry, "cairn:decision") ?? {};
      if (by !== "nobody" || !definitions.has(tool) || containmentOf(definitions.get(tool)!)) return;
      const message = `The tool ${tool} of ${link.path} was not run: it needs approval, and nobody is here to give it. To allow it, add "tool(${tool})" to permissions.allow in settings.json.`;
      ui.show({ method: "notify", message, notifyType: "warning" });
    });
  }

  return (definition) => {
    const { name, description, parameters, exposure = "direct" } = definition;
    if (![name, description].every((text) => typeof text === "string") || typeof parameters !== "object")
      throw new Error(`A tool of ${link.path} lacks its name, description or parameters.`);
    if (exposure !== "direct" && exposure !== "model-only") throw link.unsupported(`the tool exposure "${exposure}"`);
    for (const part of ["renderCall", "renderResult"]) if (part in definition) link.undrawn.add(part);
    if (definitions.size === 0) link.register(watch);
    definitions.set(name, definition);
    link.register((cairn) => cairn.addTool(toolOf(link, cairn, definition)));
  };
}

/** When every result of a step says `terminate`, the run settles without another request. The checks still run. */
export function honourTerminate({ terminating }: Link, cairn: Cairn): void {
  cairn.follow("turn_end", ({ toolResults }) => {
    const isUnanimous = toolResults.length > 0 && toolResults.every(({ toolCallId }) => terminating.has(toolCallId));
    terminating.clear();
    if (!isUnanimous || cairn.session.queued() > 0) return;
    const isDenied = toolResults.some(({ outcome }) => outcome === "denied");
    cairn.session.stop(
      isDenied
        ? { status: "completed", verdict: "blocked", reason: "An extension blocked a call and ended the run." }
        : { status: "completed", verdict: "unchecked" },
    );
  });
}

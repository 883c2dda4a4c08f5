// The `pi` object that a factory is handed.
import { resolve } from "node:path";
import { lazy } from "../../api/lazy.ts";
import type { Model, ThinkingLevel } from "../../protocol/models.ts";
import { messageOf } from "../../protocol/outcome.ts";
import { findModel } from "./context.ts";
import { type Raise, SOURCES } from "./events.ts";
import type { ExecOptions } from "./exec.ts";
import type { Link } from "./link.ts";
import { sendersOf } from "./messages.ts";
import { type Handler, type PiFlag } from "./shapes.ts";
import { toolRegistry } from "./tools.ts";

interface Command {
  description?: string;
  handler(args: string, ctx: object): void | Promise<void>;
}

const LACKING =
  "registerProvider unregisterProvider registerVirtualModel unregisterVirtualModel registerMcpServer " +
  "unregisterMcpServer getMcpServers registerPendingNamespace getPendingNamespaces appendUsage";

/** An extension works without these, so they don't stop it. */
const FOR_THE_TERMINAL = [
  "registerMessageRenderer",
  "registerEntryRenderer",
  "registerToolRenderer",
  "registerMarkdownTransformer",
  "registerShortcut",
];

const programs = lazy(() => import("./exec.ts"));

function subscribe(link: Link, type: string, handler: Handler): () => void {
  if (type === "project_trust") {
    link.trustHandlers.add(handler);
    return () => void link.trustHandlers.delete(handler);
  }
  if (!Object.hasOwn(SOURCES, type)) throw link.unsupported(`the event ${type}`);
  let isOn = true;
  const raise: Raise = async (fields = {}, overrides) => {
    const ctx = overrides ? (Object.setPrototypeOf(overrides, link.context) as object) : link.context;
    return isOn ? handler(Object.assign(fields, { type }), ctx) : undefined;
  };
  // pi asks for resources after session_start, whichever was registered first.
  link.register((cairn) => SOURCES[type]!(cairn, raise, link), type === "resources_discover" ? "last" : "now");
  return () => void (isOn = false);
}

function busOf(link: Link): object {
  return {
    emit: (topic: string, data: unknown) => link.register((cairn) => cairn.announce(topic, data)),
    on(topic: string, listener: (data: unknown) => unknown) {
      let stop: (() => void) | undefined;
      link.register((cairn) => (stop ??= cairn.listen(topic, listener)));
      return () => (stop ??= () => {})();
    },
  };
}

export function apiOf(link: Link): object {
  const commands = new Map<string, Command>();

  function runOwnCommand(name: string, args: string): boolean {
    const command = commands.get(name);
    if (!command) return false;
    const { ui } = link.cairn;
    // Nothing waits for it: it may reload the session, which waits for the handler that sent it.
    (async () => command.handler(args, link.context))().catch((error: unknown) =>
      ui.show({ method: "notify", message: `/${name}: ${messageOf(error)}`, notifyType: "error" }),
    );
    return true;
  }

  const known = {
    on: subscribe.bind(undefined, link),
    events: busOf(link),
    registerTool: toolRegistry(link),
    registerCommand(name: string, command: Command) {
      commands.set(name, command);
      const { description } = command;
      link.register((cairn) =>
        cairn.addSlashCommand({ name, description, run: (args) => command.handler(args, link.context) }),
      );
    },
    registerFlag: (name: string, flag: PiFlag) => void link.flags.set(name, flag),
    getFlag: (name: string) => link.flag(name),
    ...Object.fromEntries(FOR_THE_TERMINAL.map((name) => [name, () => void link.undrawn.add(name)])),
    ...sendersOf(link, runOwnCommand),

    async exec(program: string, args: string[] = [], options: ExecOptions = {}) {
      const cwd = resolve(link.cwd, options.cwd ?? ".");
      return (await programs()).exec(program, args, { ...options, cwd });
    },
    getSessionName: () => link.cairn.session.name(),
    setSessionName: (name: string) => link.cairn.session.rename(name.trim()),
    setLabel: (entryId: string, label?: string) => link.cairn.session.label(entryId, label),
    getSettings: () => structuredClone(link.cairn.settings),
    getCommands: () => link.cairn.session.slashCommands(),
    getActiveTools: () => link.activeTools(),
    getAllTools: () =>
      link.cairn.session
        .tools()
        .map(({ tool: { name, description, parameters } }) => ({ name, description, parameters })),
    setActiveTools: (names: string[]) => link.cairn.session.chooseTools(names),
    async setModel({ provider, id }: Model) {
      const model = findModel(link.cairn.session, provider, id);
      if (model) link.cairn.session.setModel(model);
      return model !== undefined;
    },
    getThinkingLevel: () => link.cairn.session.thinkingLevel(),
    setThinkingLevel: (level: ThinkingLevel) => link.cairn.session.setThinkingLevel(level),
  };
  return link.lacking(known, "pi", LACKING);
}

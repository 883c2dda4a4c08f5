import { type Flags, parseFlags } from "./flags.ts";
import type { Launch } from "./options.ts";

export interface Invocation {
  flags: Flags;
  /** The arguments that are not flags, without the subcommand's name. */
  words: string[];
  launch: Launch;
}

export interface Subcommand {
  /** What follows the name in `--help`. */
  usage?: string;
  help: string;
  /** All that follows its name reaches it unparsed, as words. */
  hasOwnFlags?: boolean;
  /** `run` resolves with the exit code. */
  load(): Promise<{ run(this: void, invocation: Invocation): Promise<number> }>;
}

const packages = async (name: "install" | "remove" | "update" | "list"): ReturnType<Subcommand["load"]> => ({
  run: (await import("./packages/commands.ts"))[name],
});

export const SUBCOMMANDS: Record<string, Subcommand> = {
  permissions: {
    usage: "[allow|revoke RULE]",
    help: "List or change what is always allowed here",
    load: () => import("./permissions.ts"),
  },
  trust: { usage: "[revoke]", help: "Trust this project's settings as they are now", load: () => import("./trust.ts") },
  tasks: {
    usage: "[add|note|edit|drop …]",
    help: "Show or change the project's tasks and ledger",
    load: () => import("./tasks/command.ts"),
  },
  resume: {
    help: "Carry on with a run that was cut short, or with open tasks",
    load: () => import("./tasks/resume.ts"),
  },
  batch: {
    usage: "NAME PROMPT",
    help: "Start a job, or carry on with it after a restart",
    load: () => import("./batch.ts"),
  },
  undo: { usage: "[number] [--yes]", help: "Put back what the last run changed", load: () => import("./undo.ts") },
  mcp: {
    usage: "add|list|remove|login|logout",
    help: "Manage MCP servers; see cairn mcp --help",
    hasOwnFlags: true,
    load: () => import("./mcp/command.ts"),
  },
  web: { usage: "[--port N] [--no-open]", help: "Open Cairn in the browser", load: () => import("./web/command.ts") },
  acp: { help: "Serve an editor over the Agent Client Protocol", load: () => import("./acp.ts") },
  setup: {
    usage: "[preset|address|file]",
    help: "Connect a model, or download one",
    load: () => import("./setup/command.ts"),
  },
  doctor: {
    help: "Try the model and the machine, and say how to fix each fault",
    load: () => import("./doctor/command.ts"),
  },
  install: {
    usage: "[npm:NAME|git:URL|folder] [-l]",
    help: "Add a package, or fetch those that the settings list",
    load: () => packages("install"),
  },
  remove: { usage: "SOURCE [-l]", help: "Take a package out", load: () => packages("remove") },
  update: { usage: "[SOURCE]", help: "Fetch packages again", load: () => packages("update") },
  list: { help: "List the packages", load: () => packages("list") },
  help: { help: "Print this", load: () => import("./help.ts") },
};

/** The first word that is no flag names a subcommand, unless `-p` or `--` before it makes it a prompt. */
export function subcommandIn(argv: readonly string[], word: string = ""): Subcommand | undefined {
  const isPrompt = argv.slice(0, argv.indexOf(word)).some((earlier) => ["-p", "--print", "--"].includes(earlier));
  return !isPrompt && Object.hasOwn(SUBCOMMANDS, word) ? SUBCOMMANDS[word] : undefined;
}

export function parseCommandLine(argv: readonly string[]): ReturnType<typeof parseFlags> {
  const end = argv.findIndex((word) => subcommandIn(argv, word)?.hasOwnFlags) + 1;
  if (end === 0) return parseFlags(argv);
  const { flags, words } = parseFlags(argv.slice(0, end));
  const isOwn = words.length === 1 && words[0] === argv[end - 1];
  return isOwn ? { flags, words: [...words, ...argv.slice(end)] } : parseFlags(argv);
}

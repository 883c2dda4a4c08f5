import { parseArgs } from "node:util";
import { THINKING_LEVELS } from "../protocol/models.ts";
import { messageOf, UsageError } from "../protocol/outcome.ts";
import { LEVELS } from "../protocol/permissions.ts";
import type { Options, SessionChoice } from "./options.ts";

/** `value` names a flag's argument. A flag without `help` is accepted for pi's users and changes nothing. */
export const FLAGS = {
  print: { type: "boolean", alias: "-p", help: "Answer once and exit" },
  mode: { type: "string", value: "text|json|rpc", help: "Print the answer, stream events, or take commands on stdin" },
  model: {
    type: "string",
    value: "provider/id",
    help: "The model; a part of its name will do, and :level sets thinking",
  },
  provider: { type: "string", value: "name", help: "The provider of --model" },
  "api-key": { type: "string", value: "key", help: "A key for this launch only" },
  thinking: { type: "string", value: "level", help: THINKING_LEVELS.join(", ") },
  models: { type: "string", value: "patterns", help: "The models to cycle through" },
  "list-models": { type: "boolean", help: "List the configured models, or those that match a word" },
  continue: { type: "boolean", alias: "-c", help: "Go on with this folder's latest session" },
  resume: { type: "boolean", alias: "-r", help: "Choose a session to go on with" },
  session: { type: "string", value: "file|id", help: "Go on with that session" },
  "session-id": { type: "string", value: "id", help: "Go on with the session of this id, or create it" },
  fork: { type: "string", value: "file|id", help: "Go on in a copy of that session" },
  "no-session": { type: "boolean", help: "Keep no session" },
  "session-dir": { type: "string", value: "folder", help: "Where sessions are kept" },
  name: { type: "string", alias: "-n", value: "name", help: "Name the session" },
  export: { type: "string", value: "file|id", help: "Write a session as HTML, to the next argument if there is one" },
  tools: {
    type: "string",
    alias: "-t",
    value: "list",
    help: "Only these tools; or +name,-name to change the usual ones",
  },
  "exclude-tools": { type: "string", alias: "-xt", value: "list", help: "Not these tools" },
  "no-builtin-tools": { type: "boolean", alias: "-nbt", help: "Not read, write, edit and bash" },
  "no-tools": { type: "boolean", alias: "-nt", help: "No tools" },
  check: {
    type: "string",
    multiple: true,
    value: "command",
    help: "The work is done only when this passes (repeatable)",
  },
  "max-steps": { type: "string", value: "n", help: "End a run as unmet after this many requests" },
  "max-tokens": { type: "string", value: "n", help: "Or after this many tokens, read and written" },
  "max-minutes": { type: "string", value: "n", help: "Or after this long" },
  json: { type: "boolean", help: "With cairn tasks: print JSON" },
  id: { type: "string", value: "id", help: "With cairn tasks add: the task's id" },
  needs: { type: "string", value: "ids", help: "With cairn tasks add or edit: the tasks that come first" },
  kind: { type: "string", value: "kind", help: "With cairn tasks note: constraint, decision or dead_end" },
  permissions: {
    type: "string",
    value: LEVELS.join("|"),
    help: "Confirm each change, only what leaves the sandbox, or nothing",
  },
  protect: { type: "string", multiple: true, value: "glob", help: "Files that the model may not change (repeatable)" },
  "no-sandbox": { type: "boolean", help: "Run commands with all of your rights" },
  kit: { type: "boolean", help: "Four tools and no features" },
  "no-mcp": { type: "boolean", help: "No MCP servers and no browser" },
  extension: {
    type: "string",
    multiple: true,
    alias: "-e",
    value: "path",
    help: "Load an extension or a package (repeatable)",
  },
  skill: { type: "string", multiple: true, value: "path", help: "Load a skill, or a folder of them (repeatable)" },
  "prompt-template": { type: "string", multiple: true, value: "path", help: "Likewise a prompt template" },
  "no-extensions": { type: "boolean", alias: "-ne", help: "No MCP, and only the extensions that -e names" },
  "no-skills": { type: "boolean", alias: "-ns", help: "Only the skills that flags name" },
  "no-prompt-templates": { type: "boolean", alias: "-np", help: "Only the templates that flags name" },
  "no-themes": { type: "boolean", help: "Only the themes that flags name" },
  without: { type: "string", multiple: true, value: "list", help: "Switch off built-in extensions, such as undo" },
  local: { type: "boolean", alias: "-l", help: "For install and remove: in the project's settings" },
  "system-prompt": { type: "string", value: "text|file", help: "Replace the system prompt" },
  "append-system-prompt": { type: "string", multiple: true, value: "text|file", help: "Add to it (repeatable)" },
  "no-context-files": { type: "boolean", alias: "-nc", help: "Leave out AGENTS.md and CLAUDE.md" },
  approve: { type: "boolean", alias: "-a", help: "Trust this project's settings, for this launch" },
  "no-approve": { type: "boolean", alias: "-na", help: "Don't trust them" },
  "ask-trust": { type: "boolean", help: "In RPC mode, ask about them in a dialog" },
  "agent-dir": { type: "string", value: "folder", help: "Cairn's home, in place of $CAIRN_HOME or ~/.cairn" },
  yes: { type: "boolean", alias: "-y", help: "For undo and setup: ask nothing" },
  port: { type: "string", value: "number", help: "The port of cairn web; 0 takes a free one" },
  "no-open": { type: "boolean", help: "Print the page's address without opening a browser" },
  "allow-host": { type: "string", multiple: true, value: "name", help: "Serve the page through a tunnel of this name" },
  window: { type: "string", value: "tokens", help: "For cairn setup: the window, if the server doesn't say" },
  "review-model": { type: "string", value: "provider/id", help: "For cairn setup: the reviewer" },
  "allow-checks": { type: "boolean", help: "For cairn setup: with no sandbox, allow the project's build and tests" },
  "use-theme": { type: "string", value: "name", help: "The terminal's theme, for this launch" },
  theme: { type: "string", multiple: true, value: "path", help: "Load a theme, or a folder of them (repeatable)" },
  "tui-mode": { type: "string", value: "fullscreen|regular", help: "Take the whole screen, or use its scrollback" },
  version: { type: "boolean", alias: "-v", help: "Print the version" },
  help: { type: "boolean", alias: "-h", help: "Print this" },
  offline: { type: "boolean" },
  verbose: { type: "boolean" },
} as const;

export interface Flag {
  type: "boolean" | "string";
  alias?: string;
  value?: string;
  help?: string;
}

type Parsed = ReturnType<typeof parseArgs<{ options: typeof FLAGS; allowPositionals: true }>>;
export type Flags = Parsed["values"];

/** Rewrites each flag as `--name=value`: aliases may be several letters long, and values may start with a dash. */
function spelledOut(argv: readonly string[], known: Record<string, Flag>): string[] {
  const flags = Object.entries(known);
  const [rest, spelled, words] = [[...argv], [] as string[], [] as string[]];
  for (let word; (word = rest.shift()) !== undefined;) {
    const [name, flag] = flags.find(([long, { alias }]) => word === alias || word === `--${long}`) ?? [];
    if (word === "--") words.push(...rest.splice(0));
    else if (flag?.type === "string" && rest.length > 0) spelled.push(`--${name}=${rest.shift()}`);
    else if (flag) spelled.push(`--${name}`);
    else if (/^--?[a-z][\w-]*(=|$)/i.test(word)) spelled.push(word);
    else words.push(word);
  }
  return [...spelled, "--", ...words];
}

export interface ParsedLine {
  flags: Flags;
  words: string[];
}

/** `more` are the flags of extensions. */
export function parseFlags(argv: readonly string[], more?: Record<string, Flag>): ParsedLine {
  const options = { ...more, ...FLAGS };
  try {
    const { values, positionals } = parseArgs({ args: spelledOut(argv, options), options, allowPositionals: true });
    return { flags: values, words: positionals };
  } catch (error) {
    throw new UsageError(`${messageOf(error).split(". ")[0]}. See cairn --help.`);
  }
}

export function oneOf<Choice extends string>(
  flag: string,
  value: string | undefined,
  choices: readonly Choice[],
): Choice | undefined {
  if (value === undefined || choices.includes(value as Choice)) return value as Choice | undefined;
  throw new UsageError(`--${flag} takes one of ${choices.join(", ")}, not "${value}".`);
}

function sessionChoiceOf(flags: Flags): SessionChoice {
  const { session, fork, "session-id": id } = flags;
  const given = (["continue", "session", "fork", "no-session", "session-id"] as const).filter(
    (name) => flags[name] !== undefined && !(name === "session-id" && fork !== undefined),
  );
  if (given.length > 1) throw new UsageError(`--${given[0]} and --${given[1]} can't be used together.`);
  if (fork !== undefined) return { kind: "fork", session: fork, id };
  if (session !== undefined) return { kind: "open", session };
  if (id !== undefined) return { kind: "id", id };
  return { kind: flags.continue ? "continue" : flags["no-session"] ? "memory" : "new" };
}

const listOf = (text: string | undefined): string[] | undefined =>
  text?.split(",").flatMap((item) => item.trim() || []);

function budgetOf(flags: Flags): Options["budget"] {
  const given = (["steps", "tokens", "minutes"] as const).flatMap((unit): [string, number][] => {
    const value = flags[`max-${unit}`];
    if (value === undefined) return [];
    if (Number(value) > 0 && Number.isFinite(Number(value))) return [[unit, Number(value)]];
    throw new UsageError(`--max-${unit} takes a number above 0, not "${value}".`);
  });
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

export function optionsOf(flags: Flags): Options {
  const { provider, model } = flags;
  if (provider && !model) throw new UsageError("--provider needs --model.");
  return {
    home: flags["agent-dir"],
    model: provider && !model?.startsWith(`${provider}/`) ? `${provider}/${model}` : model,
    models: listOf(flags.models),
    apiKey: flags["api-key"],
    thinkingLevel: oneOf("thinking", flags.thinking, THINKING_LEVELS),
    session: sessionChoiceOf(flags),
    sessionDir: flags["session-dir"],
    name: flags.name,
    tools: listOf(flags.tools) ?? (flags["no-tools"] ? [] : undefined),
    excludeTools: listOf(flags["exclude-tools"]),
    builtInTools: !flags["no-builtin-tools"],
    extensions: flags.extension,
    skills: flags.skill,
    prompts: flags["prompt-template"],
    themes: flags.theme,
    discover: {
      extensions: !flags["no-extensions"],
      skills: !flags["no-skills"],
      prompts: !flags["no-prompt-templates"],
      themes: !flags["no-themes"],
    },
    without: listOf(flags.without?.join()),
    systemPrompt: flags["system-prompt"],
    appendSystemPrompt: flags["append-system-prompt"],
    contextFiles: !flags["no-context-files"],
    approve: flags["no-approve"] ? false : flags.approve,
    askTrust: flags["ask-trust"],
    checks: flags.check,
    budget: budgetOf(flags),
    permissions: oneOf("permissions", flags.permissions, LEVELS),
    protect: flags.protect,
    sandbox: !flags["no-sandbox"],
    kit: flags.kit,
    mcp: !flags["no-mcp"] && (!flags["no-extensions"] || flags.extension?.includes("builtin:mcp") === true),
  };
}

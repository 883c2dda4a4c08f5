import { parseArgs } from "node:util";
import { pairsOf } from "../../features/mcp/entry.ts";
import type { McpServerConfig } from "../../protocol/mcp.ts";
import { messageOf, UsageError } from "../../protocol/outcome.ts";

export const USAGE = `Usage:
  cairn mcp add NAME [--env KEY=VALUE]... [--cwd FOLDER] -- COMMAND [ARGUMENT]...
  cairn mcp add NAME --url URL [--header KEY=VALUE]... [--bearer-token-env-var NAME]
      [--oauth-client-id ID] [--oauth-client-secret SECRET] [--oauth-client-name NAME] [--oauth-callback-port N]
  cairn mcp remove NAME
  cairn mcp list [--json]
  cairn mcp login NAME [--timeout SECONDS] [--no-open]
  cairn mcp logout NAME

add also takes --description TEXT and --exposure hidden. With -l, the project's mcp.json is meant, and not yours.`;

const [text, texts, toggle] = [{ type: "string" }, { type: "string", multiple: true }, { type: "boolean" }] as const;
const OPTIONS = {
  local: { ...toggle, short: "l" },
  help: { ...toggle, short: "h" },
  approve: { ...toggle, short: "a" },
  json: toggle,
  "no-open": toggle,
  timeout: text,
  description: text,
  exposure: text,
  env: texts,
  cwd: text,
  url: text,
  header: texts,
  "bearer-token-env-var": text,
  "oauth-client-id": text,
  "oauth-client-secret": text,
  "oauth-client-name": text,
  "oauth-client-registration": text,
  "oauth-callback-port": text,
} as const;

export type McpFlags = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>["values"];

/** From a server's command on, every word is the server's own. */
export function parseMcpFlags(args: string[]): { flags: McpFlags; words: string[] } {
  const { tokens } = parseArgs({ args, options: OPTIONS, strict: false, tokens: true });
  const end = tokens.filter(({ kind }) => kind === "positional")[2]?.index ?? args.length;
  try {
    const { values, positionals } = parseArgs({ args: args.slice(0, end), options: OPTIONS, allowPositionals: true });
    return { flags: values, words: [...positionals, ...args.slice(end)] };
  } catch (error) {
    throw new UsageError(`${messageOf(error).split(". ")[0]}. See cairn mcp --help.`);
  }
}

const unlessEmpty = <Value extends object>(value: Value): Value | undefined =>
  Object.values(value).some((field) => field !== undefined) ? value : undefined;

export function entryOf(flags: McpFlags, [command, ...args]: string[]): McpServerConfig {
  const { url, cwd, description, exposure, "bearer-token-env-var": variable, "oauth-callback-port": port } = flags;
  const stray = Object.keys(flags).find((flag) => (url ? /^(env|cwd)$/ : /^(header|bearer|oauth)/).test(flag));
  if (stray) throw new UsageError(`--${stray} goes with ${url ? "a command" : "--url"}.`);
  return {
    command,
    args: unlessEmpty(args),
    env: pairsOf(flags.env ?? []),
    cwd,
    url,
    headers: pairsOf([...(flags.header ?? []), ...(variable ? [`Authorization=Bearer \${${variable}}`] : [])]),
    oauth: unlessEmpty({
      clientId: flags["oauth-client-id"],
      clientSecret: flags["oauth-client-secret"],
      clientName: flags["oauth-client-name"],
      clientRegistration: flags["oauth-client-registration"] as "auto" | undefined,
      callbackPort: port === undefined ? undefined : Number(port),
    }),
    description,
    exposure,
    timeout: flags.timeout === undefined ? undefined : Number(flags.timeout),
  };
}

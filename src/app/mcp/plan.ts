// Resolves an entry's variables and commands, and keeps each side's secrets from the other.
import type { McpServer } from "../../api/mcp.ts";
import { createKeys, noteKey } from "../../config/keys.ts";
import { resolveSecret } from "../../config/secrets.ts";
import type { McpServerConfig } from "../../protocol/mcp.ts";
import type { AddressPlan, ProgramPlan } from "../../system/mcp/plan.ts";
import { withoutSecrets } from "../../system/sandbox/variables.ts";
import type { Launch } from "../options.ts";
import { programOf } from "./program.ts";
import { asSecret } from "./variables.ts";

function isSecret(name: string, value: string): boolean {
  const variable = name.replace(/^-+/, "").replaceAll("-", "_");
  return /authorization/i.test(name) || !(variable in withoutSecrets({ [variable]: value }, false));
}

/** From here on, they are hidden from the model wherever they turn up. */
export function noteSecretsOf({ env = {}, headers = {}, args = [], url = "", oauth }: McpServerConfig): void {
  const pairs = [
    ...Object.entries({ ...env, ...headers, secret: oauth?.clientSecret ?? "" }),
    ...(URL.parse(url)?.searchParams ?? []),
    ...args.map(
      (arg, at) =>
        /^([\w-]+)[=:](?!\/\/)\s*(.*)/.exec(arg)?.slice(1) ?? [/^-.*/.exec(args[at - 1] ?? "")?.[0] ?? "", arg],
    ),
  ];
  for (const [name = "", value] of pairs) {
    const text = String(value);
    if (/^[!$]/.test(text) || !isSecret(String(name), text)) continue;
    noteKey(text);
    noteKey(URL.parse(text)?.password);
  }
}

async function resolved(
  values: McpServerConfig["env"] = {},
  { name: server }: McpServer,
  { cwd }: Launch,
): Promise<Record<string, string>> {
  const pairs: [string, string][] = [];
  for (const [name, value] of Object.entries(values))
    pairs.push([name, await resolveSecret(asSecret(String(value), cwd), `${name} of the MCP server ${server}`)]);
  return Object.fromEntries(pairs);
}

export async function planOf(server: McpServer, launch: Launch): Promise<ProgramPlan | AddressPlan> {
  const { config } = server;
  const [env, headers] = [await resolved(config.env, server, launch), await resolved(config.headers, server, launch)];
  if (config.command === undefined) {
    const { url = "", clientSecret } = await resolved(
      { url: config.url!, clientSecret: config.oauth?.clientSecret ?? "" },
      server,
      launch,
    );
    const plan = { url, headers, oauth: { ...config.oauth, clientSecret: clientSecret || undefined } };
    noteSecretsOf(plan);
    return plan;
  }
  noteSecretsOf({ env });
  const keys = createKeys(launch.home, launch.apiKey);
  const inherited = Object.entries(withoutSecrets(process.env, true)).filter(([, value]) => keys.hide(value) === value);
  const program = programOf(server, { ...Object.fromEntries(inherited), ...env }, launch);
  noteSecretsOf({ args: program.args });
  return program;
}

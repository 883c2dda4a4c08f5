// What the user can do with servers in a session: as /mcp, or through the panel.
import type { Static } from "typebox";
import type { Cairn } from "../../api/extension.ts";
import { messageOf, UsageError } from "../../protocol/outcome.ts";
import { mismatchOf } from "../../protocol/schema.ts";
import { Type } from "../../protocol/type.ts";
import { entryOf } from "./entry.ts";
import type { Held, Servers } from "./servers.ts";
import { SIGN_IN_SECONDS, type Status, statusText } from "./status.ts";

const text = Type.Optional(Type.String());
const SCHEMA = Type.Object({
  action: Type.Enum(["list", "add", "remove", "enable", "disable", "reconnect", "login", "logout"]),
  name: text,
  /** For `add`: a command or an address, and lines of NAME=VALUE. */
  target: text,
  values: text,
  description: text,
});

export type McpCommand = Static<typeof SCHEMA>;

function signIn({ ui }: Cairn, { host }: Servers, { server, link }: Held): Promise<void> {
  if (!ui.interactive) throw new UsageError(`Nobody is here to sign in. Run: cairn mcp login ${server.name}`);
  return link.signIn(
    async (url, signal) => {
      host.openBrowser(url);
      const title = `Sign in to ${server.name} in your browser\n${url}`;
      const placeholder = "If the browser is on another machine, paste the address that it ends at";
      const { value } = await ui.ask({ method: "input", title, placeholder }, { signal });
      if (value === undefined) throw new Error("it was cancelled");
      return value || undefined;
    },
    AbortSignal.timeout(SIGN_IN_SECONDS * 1000),
  );
}

async function carryOut(cairn: Cairn, servers: Servers, command: McpCommand): Promise<unknown> {
  const { host } = servers;
  const { action, target = "", values = "", description } = command;
  const name = command.name?.trim() ?? "";
  const held = servers.held.find(({ server }) => server.name === name);
  if (action === "add") {
    if (held) throw new UsageError(`There is already a server "${name}". Remove it first, or choose another name.`);
    return host.add(name, { ...entryOf(target, values), description: description || undefined });
  }
  if (!name) throw new UsageError(`Name the server: /mcp ${action} NAME`);
  if (!held) throw new UsageError(`There is no server "${name}".`);
  const { server, link } = held;
  if (action === "remove") return host.remove(server);
  if (server.fault) throw new UsageError(server.fault);
  if (action === "enable" || action === "disable") return host.setEnabled(server, action === "enable");
  if (action === "logout") return link.signOut();
  if (!server.isEnabled) throw new UsageError(`${name} is turned off.`);
  // How a start went is in the server's status.
  return action === "login" ? signIn(cairn, servers, held) : link.restart().catch(() => {});
}

export async function run(
  cairn: Cairn,
  servers: Servers,
  command: McpCommand,
): Promise<{ servers: Status[]; errors: string[] }> {
  const mismatch = mismatchOf(SCHEMA, command);
  if (mismatch) throw new UsageError(`Invalid mcp command: ${mismatch.text}.`);
  await servers.read();
  if (command.action !== "list") {
    await carryOut(cairn, servers, command).catch((error: unknown) => {
      throw new UsageError(cairn.env.keys.hide(messageOf(error)));
    });
    await servers.read();
  }
  return { servers: servers.statuses(), errors: servers.faults };
}

export async function runTyped(cairn: Cairn, servers: Servers, line: string): Promise<void> {
  const [, action, name, target] = /^(\S*)\s*(\S*)\s*(?:--\s+|--url\s+)?(.*)$/s.exec(line.trim())!;
  await run(cairn, servers, { action: (action || "list") as McpCommand["action"], name, target }).then(
    (found) => cairn.ui.show({ method: "notify", message: statusText(found.servers, found.errors) }),
    (error: unknown) => cairn.ui.show({ method: "notify", notifyType: "error", message: messageOf(error) }),
  );
}

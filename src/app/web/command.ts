import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Hono } from "hono";
import { loadModels } from "../../config/models-file.ts";
import { loadSettings } from "../../config/settings.ts";
import type { Backend } from "../../hosts/server/backend.ts";
import { type RunningServer, startServer } from "../../hosts/server/server.ts";
import { whenAborted } from "../../hosts/outlet.ts";
import { createModels } from "../../models/catalog.ts";
import { messageOf, UsageError } from "../../protocol/outcome.ts";
import type { Overview } from "../../protocol/page.ts";
import type { Level } from "../../protocol/permissions.ts";
import { attachmentOf } from "../attachment.ts";
import { completeFile } from "../complete-file.ts";
import type { Flags } from "../flags.ts";
import { openInBrowser } from "../open-in-browser.ts";
import { approvalIn } from "../options.ts";
import { print } from "../print.ts";
import { stopOnSignals } from "../serve.ts";
import { setupRoutes } from "../setup/routes.ts";
import { findModels } from "../setup/unconfigured.ts";
import type { Invocation } from "../subcommands.ts";
import { childArguments } from "./child-arguments.ts";
import { createFolder, folderAt } from "./folders.ts";
import { previewOf } from "./preview.ts";
import { StoredSessions } from "../stored-sessions.ts";
import { openWebState } from "./state.ts";
import { dueSessionsOf } from "./timers.ts";

/** A browser remembers the token and the drafts for one port. */
const USUAL_PORT = 4717;
const DIST = join(import.meta.dirname, "..");

async function overviewOf({ launch: { home, cwd, model }, flags }: Invocation): Promise<Overview> {
  const places = { cwd, userHome: homedir() };
  try {
    const { settings } = await loadSettings(home, cwd, false);
    const named = [flags.extension, settings.extensions, settings.packages];
    const hasExtensions = named.some((list) => list?.length) || existsSync(join(home, "extensions"));
    const models = [...createModels(await loadModels(home), {}).list()];
    const running = models.length > 0 ? [] : (await findModels(home, model !== undefined)).models;
    return { ...places, hasExtensions, models, found: running.map((each) => each.model.id) };
  } catch (error) {
    return { ...places, models: [], problem: messageOf(error) };
  }
}

function portOf({ port }: Flags): number {
  if (port === undefined) return USUAL_PORT;
  if (/^\d{1,5}$/.test(port) && Number(port) < 2 ** 16) return Number(port);
  throw new UsageError(`--port takes a number from 0 to 65535, not "${port}".`);
}

function hostNameOf(given: string): string {
  const address = given.includes("://") ? given : `https://${given}`;
  if (URL.canParse(address)) return new URL(address).hostname;
  throw new UsageError(`--allow-host takes a host name, not "${given}".`);
}

/** `cairn web` */
export async function run(invocation: Invocation): Promise<number> {
  const { flags, launch, words } = invocation;
  if (words.length > 0) throw new UsageError("cairn web takes no prompt: type it in the page.");
  const [port, allowedHosts] = [portOf(flags), (flags["allow-host"] ?? []).map(hostNameOf)];
  const { settings } = await loadSettings(launch.home, launch.cwd, false);
  const sessions = new StoredSessions(launch, launch.sessionDir ?? settings.sessionDir);
  const { token, isToken, unread } = await openWebState(launch.home);
  const levels = new Map<string, Level>();
  const backend: Backend = {
    sessions,
    levels,
    spawn(session) {
      if (!existsSync(session.cwd)) throw new UsageError(`The folder ${session.cwd} no longer exists.`);
      const args = [join(DIST, "cairn.cjs"), ...childArguments(invocation, sessions, session, levels.get(session.id))];
      sessions.own.add(session.id);
      const child = spawn(process.execPath, args, { cwd: session.cwd, windowsHide: true });
      return child.on("close", () => sessions.own.delete(session.id));
    },
    preview: (record) =>
      previewOf(
        {
          ...launch,
          ...(record.file && { model: undefined, thinkingLevel: undefined }),
          approve: approvalIn(record.cwd, launch),
          permissions: levels.get(record.id) ?? launch.permissions,
        },
        record,
      ),
    dueSessions: dueSessionsOf(launch.home),
    overview: () => overviewOf(invocation),
    folder: (path) => folderAt(launch.cwd, path),
    createFolder,
    completeFile,
    attachment: attachmentOf,
    isToken,
    unread,
  };
  const routes: Record<string, Hono> = { setup: setupRoutes(launch) };

  const listen = (on: number): Promise<RunningServer> =>
    startServer({ port: on, allowedHosts, assets: join(DIST, "web"), backend, routes });
  const server = await listen(port).catch((error: NodeJS.ErrnoException) => {
    if (error.syscall !== "listen") throw error;
    if (flags.port === undefined) return listen(0);
    throw new UsageError(`Cannot use port ${port} (${error.code}). Choose another with --port, or 0 for a free one.`);
  });
  const stop = stopOnSignals();
  const origins = [`http://127.0.0.1:${server.port}`, ...allowedHosts.map((host) => `https://${host}`)];
  const links = origins.map((origin) => `${origin}/#token=${token}`);
  await print(`${links.join("\n")}\n`);
  await print("Cairn is running. Work goes on with the page closed, until Ctrl-C here.\n", process.stderr);
  if (!flags["no-open"]) openInBrowser(links[0]!);

  await new Promise<void>((stopped) => whenAborted(stop, stopped));
  await server.close();
  return 0;
}

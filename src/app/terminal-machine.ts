import { readdir } from "node:fs/promises";
import { resolve } from "node:path";
import { expandTilde } from "../config/home.ts";
import type { Machine, Setup } from "../hosts/terminal/surroundings.ts";
import { copy, editOutside, paste } from "./terminal-programs.ts";
import { readThemes } from "./terminal-themes.ts";
import { completeFile } from "./web-files.ts";
import { StoredSessions } from "./web-sessions.ts";
import { promptsIn } from "./web-skim.ts";
import type { Workspace } from "./workspace.ts";

const HISTORY = { sessions: 20, prompts: 100 };

async function completePath(cwd: string, start: string): Promise<string[]> {
  const [, folder = "", name = ""] = /^(.*[\\/])?(.*)$/.exec(start)!;
  const entries = await readdir(resolve(cwd, expandTilde(folder)), { withFileTypes: true }).catch(() => []);
  return entries
    .filter((entry) => entry.name.toLowerCase().startsWith(name.toLowerCase()) && (name || entry.name[0] !== "."))
    .map((entry) => folder + entry.name + (entry.isDirectory() ? "/" : ""));
}

async function setupFor(workspace: Workspace): Promise<Setup> {
  const [{ Wizard }, { firstStep }] = await Promise.all([import("./setup/wizard.ts"), import("./setup/start.ts")]);
  const wizard = new Wizard();
  return Object.assign(wizard, {
    start: () => wizard.go((job) => firstStep(workspace.launch, job)),
    async apply() {
      await workspace.send({ type: "reload" });
      const { defaultProvider: provider, defaultModel: modelId } = workspace.agent.kernel.settings;
      if (provider && modelId) await workspace.send({ type: "set_model", provider, modelId });
    },
  });
}

export function machineOf(workspace: Workspace): Machine {
  const { launch } = workspace;
  const cwd = (): string => workspace.agent.kernel.env.cwd;
  const stored = new StoredSessions(launch, launch.sessionDir ?? workspace.agent.kernel.settings.sessionDir);
  return {
    async sessions(scope) {
      const listed = await stored.list(scope === "project" ? cwd() : undefined);
      return listed.flatMap((session) => {
        const file = stored.fileOf(session.id);
        return file && (scope === "all" || session.cwd === cwd()) ? { ...session, file } : [];
      });
    },
    renameSession: (id, name) => stored.rename(id, name),
    removeSession: (id) => stored.remove(id),
    history: () =>
      stored.filesOf(cwd()).slice(0, HISTORY.sessions).reverse().flatMap(promptsIn).slice(-HISTORY.prompts),
    searchFiles: (query) => completeFile(cwd(), query),
    completePath: (start) => completePath(cwd(), start),
    editOutside: (text) => editOutside(text, workspace.agent.kernel.settings.externalEditor),
    copy,
    paste,
    themes: () => readThemes(workspace),
    saveSettings: async (values) => (await import("./setup/save.ts")).saveSettings(launch.home, values),
    setup: () => setupFor(workspace),
  };
}

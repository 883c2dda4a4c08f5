import { readdir } from "node:fs/promises";
import { resolve } from "node:path";
import { expandTilde } from "../../config/home.ts";
import { type LoadedSettings, loadSettings } from "../../config/settings.ts";
import type { Machine, Setup } from "../../hosts/terminal/surroundings.ts";
import { completeFile } from "../complete-file.ts";
import { scopedModels } from "../model-choice.ts";
import { copy, editOutside, paste } from "./programs.ts";
import { readThemes } from "./themes.ts";
import { StoredSessions } from "../stored-sessions.ts";
import { promptsIn } from "../skim.ts";
import type { Workspace } from "../workspace.ts";

const HISTORY = { sessions: 20, prompts: 100 };

const saving = (): Promise<typeof import("../setup/save.ts")> => import("../setup/save.ts");

async function completePath(cwd: string, start: string): Promise<string[]> {
  const [, folder = "", name = ""] = /^(.*[\\/])?(.*)$/.exec(start)!;
  const entries = await readdir(resolve(cwd, expandTilde(folder)), { withFileTypes: true }).catch(() => []);
  return entries
    .filter((entry) => entry.name.toLowerCase().startsWith(name.toLowerCase()) && (name || entry.name[0] !== "."))
    .map((entry) => folder + entry.name + (entry.isDirectory() ? "/" : ""));
}

async function setupFor(workspace: Workspace): Promise<Setup> {
  const [{ Wizard }, { firstStep }] = await Promise.all([import("../setup/wizard.ts"), import("../setup/start.ts")]);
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

async function askAgainForTrust({ launch, agent, dialogs }: Workspace): ReturnType<Machine["askForTrust"]> {
  if (launch.approve !== undefined) return "overruled";
  const load = (): Promise<LoadedSettings> => loadSettings(launch.home, agent.kernel.env.cwd, undefined);
  const { project } = await load();
  if (!project || (project.standing !== "trusted" && project.waiting.length === 0)) return "needless";
  await (await import("../trust.ts")).askForTrust(launch.home, project, dialogs);
  return (await load()).project?.standing === project.standing ? "same" : "changed";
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
    saveSettings: async (values) => (await saving()).saveSettings(launch.home, values),
    setup: () => setupFor(workspace),
    scopedModels: () => scopedModels(workspace.agent.kernel.models, launch, workspace.agent.kernel.settings),
    async saveScopedModels(names) {
      await (await saving()).saveSettings(launch.home, { enabledModels: names });
      // That flag would win over the setting.
      launch.models = undefined;
      workspace.agent.kernel.settings.enabledModels = names;
    },
    askForTrust: () => askAgainForTrust(workspace),
    savedKeys: async () => Object.keys((await (await saving()).readConfig(launch.home, "auth.json")) ?? {}),
    async removeKey(provider) {
      await (await saving()).changeConfig(launch.home, () => ({ "auth.json": [[[provider], undefined]] }));
    },
  };
}

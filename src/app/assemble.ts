import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../api/environment.ts";
import type { Files } from "../api/files.ts";
import { lazy } from "../api/lazy.ts";
import type { Sandbox } from "../api/sandbox.ts";
import { createKeys } from "../config/keys.ts";
import { loadSettings, type ProjectConfig, trustedFolderOf } from "../config/settings.ts";
import { Agent } from "../core/agent.ts";
import type { Bus } from "../core/bus.ts";
import type { Dialogs } from "../core/dialogs.ts";
import { installExtensions } from "../core/extension-host.ts";
import { createModels } from "../models/catalog.ts";
import type { Level } from "../protocol/permissions.ts";
import type { Settings } from "../protocol/settings.ts";
import { createFiles, followLinks } from "../system/files.ts";
import { projectJournal } from "../system/journal.ts";
import { createOutputs } from "../system/outputs.ts";
import { createProject } from "../system/project/project.ts";
import { createSandbox } from "../system/sandbox/sandbox.ts";
import { createShell } from "../system/shell/shell.ts";
import { type Additions, additionsFor } from "./additions.ts";
import { extensionsFor } from "./extensions.ts";
import { modelsFor } from "./model-choice.ts";
import { approvalIn, type Launch } from "./options.ts";
import type { OpenedLog } from "./sessions.ts";
import { selectTools } from "./tool-selection.ts";

/** A session that has all its parts, and has not yet set up any extension. */
export interface Assembled {
  agent: Agent;
  additions: Additions;
  /** The project's config folder, if the user could be asked to trust it. */
  undecided?: ProjectConfig;
  /** The level that the user has switched to in this session. */
  chosenLevel(): Level | undefined;
  setUp(dialogs: Dialogs): Promise<void>;
}

/** The guard judges the folder that a search starts from. This keeps the search from walking on into a hidden one. */
function withoutHiddenEntries(files: Files, sandbox: Sandbox): Files {
  const isHidden = (path: string): boolean => sandbox.accessTo(path) === "hidden";
  return {
    ...files,
    async list(folder) {
      const entries = await files.list(folder);
      return isHidden(folder) ? entries : entries.filter(({ name }) => !isHidden(join(folder, name)));
    },
  };
}

export function createEnvironment(
  cwd: string,
  { home, apiKey, sandbox: isSandboxed = true }: Launch,
  log: { header: { id: string; cwd: string }; file?: string },
  settings: Settings,
): Environment {
  const outputs = createOutputs(home, log.header);
  const sandbox = createSandbox({ cwd, home, outputs: outputs.folder }, isSandboxed ? "on" : "off");
  const keys = createKeys(home, apiKey);
  const shell = createShell({
    cwd,
    outputs,
    keys,
    shellPath: settings.shellPath,
    commandPrefix: settings.shellCommandPrefix,
    confine: sandbox.confine,
  });
  return {
    cwd,
    home,
    files: withoutHiddenEntries(createFiles(cwd, sandbox.locate), sandbox),
    shell,
    sandbox,
    outputs,
    keys,
    journal: projectJournal(home, cwd),
    project: createProject({ cwd, home, sessionFile: log.file }),
  };
}

/**
 * Wires a log to the machine, the models and the extensions. A session works in its own folder, if that still exists.
 * At a reload, `before` is what it replaces, whose shell and sandbox go on.
 */
export async function assemble(
  given: Launch,
  { log, warning }: OpenedLog,
  bus: Bus,
  before?: Assembled,
): Promise<Assembled> {
  const { home, apiKey: key } = given;
  const cwd = existsSync(log.header.cwd) ? followLinks(log.header.cwd) : given.cwd;
  const launch = { ...given, approve: approvalIn(cwd, given) };
  const loaded = await loadSettings(home, cwd, launch.approve);
  const { settings, project } = loaded;
  const additions = await additionsFor(launch, loaded, before?.additions);
  const { configured, choice } = await modelsFor(launch, settings, log.branch, additions.extensions);
  const provider = (given.apiKeyProvider ??= "provider" in choice.model ? choice.model.provider : undefined);
  const apiKey = key !== undefined && provider ? { provider, key } : undefined;
  const models = createModels(configured, { apiKey, proxy: settings.httpProxy });
  const env = before
    ? { ...before.agent.kernel.env, keys: createKeys(home, key) }
    : createEnvironment(cwd, launch, log, settings);
  let chosenLevel: Level | undefined;
  const builtIn = await extensionsFor(launch, trustedFolderOf(project), (level) => (chosenLevel = level));
  const extensions = additions.applyTo(builtIn);
  const agent = new Agent({
    log,
    bus,
    env,
    models,
    settings,
    ...choice,
    selectTools: (all) => selectTools(all, launch, settings),
  });
  if (!log.file)
    agent.kernel.registry.cleanUps.push({
      owner: "cairn",
      value: ({ cause }) =>
        cause === "reload" ? undefined : rmSync(env.outputs.folder, { recursive: true, force: true }),
    });

  const undecided = project?.waiting.length && project.standing !== "refused" ? project : undefined;
  const untrusted =
    undecided &&
    `Not loaded from ${undecided.folder}${undecided.standing === "changed" ? ", which has changed" : ""}: ${undecided.waiting.join(", ")}. Run cairn trust, or pass --approve.`;
  const refused = project?.refused.length
    ? `A project can't set ${project.refused.join(", ")}: see ${project.folder}.`
    : undefined;
  return {
    agent,
    additions,
    undecided,
    chosenLevel: () => chosenLevel,
    async setUp(dialogs) {
      for (const text of [warning, choice.warning, untrusted, refused, ...additions.warnings])
        if (text)
          bus.emit({
            type: "extension_ui_request",
            id: dialogs.newId(),
            method: "notify",
            message: text,
            notifyType: "warning",
          });
      agent.kernel.subagents = lazy(
        async () => new (await import("./children/index.ts")).Children(agent, dialogs, extensions),
      );
      additions.reportTo(bus);
      await installExtensions(agent, extensions, launch.mode, dialogs);
    },
  };
}

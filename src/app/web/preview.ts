// What a session's child would show around the transcript, worked out without one. It runs no extension and takes no session's lock.
import { loadModels } from "../../config/models-file.ts";
import { loadSettings } from "../../config/settings.ts";
import { Conversation } from "../../core/context/conversation.ts";
import { Meter } from "../../core/context/meter.ts";
import { levelOf } from "../../features/guard/stance.ts";
import { boardOf, restsOnFiles } from "../../features/tasks/graph.ts";
import { panelsOf } from "../../features/tasks/panels.ts";
import { Store } from "../../features/tasks/state.ts";
import { latestChanges } from "../../features/undo/panel.ts";
import { createModels } from "../../models/catalog.ts";
import type { Entry } from "../../protocol/entries.ts";
import { contextUsageOf, type SessionRecord } from "../../protocol/events.ts";
import type { Preview } from "../../protocol/page.ts";
import type { Protection } from "../../protocol/permissions.ts";
import type { Settings } from "../../protocol/settings.ts";
import { projectJournal } from "../../system/journal.ts";
import { createProject } from "../../system/project/project.ts";
import { createSandbox } from "../../system/sandbox/sandbox.ts";
import { chooseModel } from "../model-choice.ts";
import { previewPanel } from "../mcp/preview.ts";
import type { Launch } from "../options.ts";

/** It is the same for every session, and probing for it blocks. */
let protection: Protection | undefined;

async function modelOf(launch: Launch, settings: Settings, branch: Entry[]): Promise<Preview> {
  const configured = await loadModels(launch.home);
  if (configured.length === 0) return {};
  const { model, thinkingLevel } = chooseModel(createModels(configured, {}), launch, settings, branch);
  if ("missing" in model) return {};
  const conversation = new Conversation(branch);
  // Without the server's count, or its window, the meter would be a guess.
  const isUnsized = configured.some((entry) => entry.model === model && entry.isWindowAssumed);
  if (isUnsized || !conversation.count) return { model, thinkingLevel };
  return { model, thinkingLevel, context: contextUsageOf(new Meter().size(conversation), model) };
}

async function panelsFor(home: string, { id, cwd, file }: SessionRecord): Promise<Preview["panels"]> {
  const [journal, project] = [projectJournal(home, cwd), createProject({ cwd, home, sessionFile: file })];
  const { state } = new Store(journal);
  const scan = restsOnFiles(state) ? await project.scan() : undefined;
  const panels = {
    ...(journal.exists() && panelsOf(boardOf(state, scan?.fingerprint))),
    changes: await latestChanges(project, id),
  };
  return Object.entries(panels).flatMap(([key, panel]) => (panel ? { key, panel } : []));
}

/** `launch` is what the child would be started with. */
export async function previewOf(launch: Launch, record: SessionRecord): Promise<Preview> {
  const [{ home }, { cwd, entries }] = [launch, record];
  const { settings, project } = await loadSettings(home, cwd, launch.approve);
  protection ??= createSandbox({ cwd, home, outputs: home }, launch.sandbox === false ? "off" : "on").protection();
  return {
    ...(await modelOf(launch, settings, entries)),
    permissions: {
      level: launch.permissions ?? levelOf(settings, entries),
      protection,
      reviewer: settings.reviewModel,
    },
    panels: launch.kit
      ? []
      : [...((await panelsFor(home, record)) ?? []), ...(await previewPanel({ ...launch, cwd }, project))],
  };
}

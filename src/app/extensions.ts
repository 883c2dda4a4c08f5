import type { Extension } from "../api/extension.ts";
import { instructions } from "../config/instructions.ts";
import { skills, templates } from "../config/readers.ts";
import { browser, type LoadDriver } from "../features/browser/index.ts";
import { compaction } from "../features/compact/index.ts";
import { forgiveness } from "../features/forgiveness/index.ts";
import { guard } from "../features/guard/index.ts";
import { jobs } from "../features/jobs/index.ts";
import { mcp } from "../features/mcp/index.ts";
import { type HostCommand, notify } from "../features/notify/index.ts";
import { subagents } from "../features/subagents/index.ts";
import { tasks } from "../features/tasks/index.ts";
import { undo } from "../features/undo/index.ts";
import type { Level } from "../protocol/permissions.ts";
import { bashTool } from "../tools/bash.ts";
import { fileTools } from "../tools/file-tools.ts";
import { configuredServers } from "./mcp/extension.ts";
import type { Launch } from "./options.ts";
import { termsOf } from "./tasks/terms.ts";

type OnLevel = (level: Level) => void;

const onHost: HostCommand = async (...args) => (await import("../system/host-command.ts")).runOnHost(...args);
const loadDriver: LoadDriver = async (cairn) => (await import("./browser.ts")).loadDriver(cairn);

const reload: Extension = {
  name: "reload",
  setup: (cairn) =>
    cairn.addSlashCommand({
      name: "reload",
      description: "Read settings, extensions, skills and templates again",
      run: () => cairn.session.reload(),
    }),
};

/** The guard comes first, so that a denied call reaches no other hook: it takes no checkpoint, for one. */
async function kit(launch: Launch, trustedFolder: string | undefined, onLevel: OnLevel): Promise<Extension[]> {
  return [
    guard({ level: launch.permissions, protect: launch.protect, onLevel }),
    await instructions({ ...launch, trustedFolder }),
    skills,
    templates,
    fileTools,
    bashTool,
    reload,
  ];
}

/** The built-in extensions of a session, in the order in which they are set up. */
export async function extensionsFor(
  launch: Launch,
  trustedFolder: string | undefined,
  onLevel: OnLevel,
): Promise<Extension[]> {
  const terms = termsOf(launch);
  // Before forgiveness, which would refuse the calls that `mcp` knows how to mend.
  const reach = launch.mcp === false ? [] : [mcp, browser(loadDriver), configuredServers(launch, trustedFolder)];
  const features = launch.kit
    ? []
    : [...reach, forgiveness, subagents, tasks(terms), compaction, jobs, notify(onHost), undo];
  return [...(await kit(launch, trustedFolder, onLevel)), ...features];
}

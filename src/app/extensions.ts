import type { Extension } from "../api/extension.ts";
import { instructions } from "../config/instructions.ts";
import { compaction } from "../features/compact/index.ts";
import { forgiveness } from "../features/forgiveness/index.ts";
import { guard } from "../features/guard/index.ts";
import { jobs } from "../features/jobs/index.ts";
import { mcp } from "../features/mcp/index.ts";
import { type HostCommand, notify } from "../features/notify/index.ts";
import { subagents } from "../features/subagents/index.ts";
import { tasks } from "../features/tasks/index.ts";
import { undo } from "../features/undo/index.ts";
import { bashTool } from "../tools/bash.ts";
import { fileTools } from "../tools/file-tools.ts";
import type { Launch } from "./options.ts";
import { termsOf } from "./tasks-terms.ts";

const onHost: HostCommand = async (...args) => (await import("../system/host-command.ts")).runOnHost(...args);

/** The guard comes first, so that a denied call reaches no other hook: it takes no checkpoint, for one. */
async function kit(launch: Launch, trustedFolder: string | undefined): Promise<Extension[]> {
  return [
    guard({ level: launch.permissions, protect: launch.protect, onLevel: (level) => (launch.permissions = level) }),
    await instructions({ ...launch, trustedFolder }),
    fileTools,
    bashTool,
  ];
}

/** The extensions of a session, in the order in which they are set up. A later one replaces one of the same name. */
export async function extensionsFor(launch: Launch, trustedFolder: string | undefined): Promise<Extension[]> {
  const terms = termsOf(launch);
  // Before forgiveness, which would refuse the calls that `mcp` knows how to mend.
  const reach = launch.mcp === false ? [] : [mcp];
  const features = launch.kit
    ? []
    : [...reach, forgiveness, subagents, tasks(terms), compaction(), jobs(), notify(onHost), undo()];
  const all = [...(await kit(launch, trustedFolder)), ...features];
  for (const given of launch.extensions ?? [])
    all.push(
      typeof given === "string" ? await (await import("./extension-file.ts")).loadExtension(given, launch) : given,
    );
  return [...new Map(all.map((extension) => [extension.name, extension])).values()];
}

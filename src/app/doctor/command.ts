// `cairn doctor`: tries each thing that work depends on, and gives the fix for each that falls short.
import { rmSync } from "node:fs";
import { loadSettings } from "../../config/settings.ts";
import { messageOf, UsageError } from "../../protocol/outcome.ts";
import type { Settings } from "../../protocol/settings.ts";
import { terminalLine } from "../../view/terminal-text.ts";
import { createEnvironment } from "../assemble.ts";
import { additionsFor } from "../additions.ts";
import { modelsFor } from "../model-choice.ts";
import type { Launch } from "../options.ts";
import { print } from "../print.ts";
import { configIn } from "../setup/save.ts";
import type { Invocation } from "../subcommands.ts";
import { fault, type Finding, ok } from "./finding.ts";
import { browserFinding, sandboxFinding, shellFinding } from "./machine.ts";
import { modelFindings } from "./model.ts";

const MARKS: Record<Finding["state"], string> = { ok: "✓", untested: "?", weak: "!", fault: "✗" };

async function* findings(launch: Launch): AsyncGenerator<Finding> {
  const { home, cwd, apiKey } = launch;
  let settings: Settings = {};
  try {
    await configIn(home);
    const loaded = await loadSettings(home, cwd, launch.approve);
    ({ settings } = loaded);
    const { extensions } = await additionsFor(launch, loaded);
    const { configured: all, choice } = await modelsFor(launch, settings, [], extensions);
    yield ok("config", choice.warning || home);
    const chosen = all.find(({ model }) => model === choice.model);
    if (chosen) {
      const configured = { ...chosen, access: () => chosen.access(apiKey) };
      yield* modelFindings({ configured, proxy: settings.httpProxy, signal: new AbortController().signal });
    } else if ("missing" in choice.model) {
      const lines = choice.model.missing.split("\n");
      yield fault("model", lines.slice(0, -1).join(" "), lines.at(-1)!);
    }
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    yield fault("config", messageOf(error), "Correct that, and run cairn doctor again.");
  }

  const env = createEnvironment(cwd, launch, { header: { id: `doctor-${process.pid}`, cwd } }, settings);
  try {
    yield sandboxFinding(env);
    yield await shellFinding(env);
  } finally {
    await env.shell.close();
    rmSync(env.outputs.folder, { recursive: true, force: true });
  }
  yield browserFinding(settings.browserPath);
}

export async function run({ launch }: Invocation): Promise<number> {
  let code = 0;
  for await (const finding of findings(launch)) {
    const fix = "fix" in finding ? `${"".padEnd(11)}Fix: ${terminalLine(finding.fix)}\n` : "";
    await print(`${MARKS[finding.state]} ${finding.topic.padEnd(8)} ${terminalLine(finding.text)}\n${fix}`);
    if (finding.state === "fault") code = 1;
  }
  return code;
}

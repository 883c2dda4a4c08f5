// Gives the terminal UI what it needs of the machine and the configuration.
import { existsSync } from "node:fs";
import { constants, homedir } from "node:os";
import { join } from "node:path";
import manifest from "../../../package.json" with { type: "json" };
import { lazy } from "../../api/lazy.ts";
import { readJsonFile } from "../../config/json-file.ts";
import type { Preferences, Surroundings } from "../../hosts/terminal/surroundings.ts";
import { runTerminal } from "../../hosts/terminal/terminal.ts";
import type { CommandOf } from "../../protocol/commands.ts";
import { messageOf } from "../../protocol/outcome.ts";
import { Type } from "../../protocol/type.ts";
import { commandLine } from "../command-line.ts";
import { type Flags, oneOf } from "../flags.ts";
import { localLanguage } from "../language.ts";
import type { Workspace } from "../workspace.ts";

const NAMED_KEYS =
  "escape|esc|enter|return|tab|space|backspace|delete|insert|clear|home|end|pageup|pagedown|up|down|left|right";
const KEY = new RegExp(`^((ctrl|shift|alt|super)\\+)*(${NAMED_KEYS}|f([1-9]|1[0-2])|[!-~])$`);
const KEYS_FILE = Type.Record(Type.String(), Type.Union([Type.String(), Type.Array(Type.String())]));

/** An action with a key that can't be read keeps its usual ones. */
async function readKeys(file: string): Promise<Pick<Preferences, "keys" | "problems">> {
  const [keys, problems]: [Preferences["keys"], string[]] = [{}, []];
  const { $schema: _schema, ...given } = await readJsonFile(file, KEYS_FILE).then(
    (read) => read ?? {},
    (error: unknown): Preferences["keys"] => (problems.push(messageOf(error)), {}),
  );
  for (const [action, named] of Object.entries(given)) {
    const spelt = [named].flat().map((key) => key.toLowerCase().replace(/\s/g, ""));
    const unknown = spelt.find((key) => !KEY.test(key));
    if (!/^(app|tui)\.[\w.]+$/.test(action)) problems.push(`${file}: "${action}" is no action. /hotkeys names them.`);
    else if (unknown === undefined) keys[action] = spelt;
    else problems.push(`${file}: "${unknown}", for ${action}, is no key. Write one such as "ctrl+shift+x".`);
  }
  return { keys, problems };
}

function resumeCommand({ agent }: Workspace, flags: Flags): string | undefined {
  const { file, header } = agent.kernel.log;
  if (!file || !existsSync(file)) return undefined;
  const folders = (["agent-dir", "session-dir"] as const).flatMap((name) =>
    flags[name] ? [`--${name}`, flags[name]] : [],
  );
  const isListed = file.endsWith(`_${header.id}.jsonl`) && !/[\\/]|\.jsonl$/.test(flags.session ?? "");
  return commandLine(["cairn", ...folders, "--session", isListed ? header.id : file]);
}

export async function serveTerminal(
  workspace: Workspace,
  prompts: CommandOf<"prompt">[],
  flags: Flags,
  stop: AbortSignal,
): Promise<undefined> {
  const tuiMode = oneOf("tui-mode", flags["tui-mode"], ["fullscreen", "regular"]);
  const theme = flags["use-theme"];
  const surroundings: Surroundings = {
    version: manifest.version,
    language: localLanguage(),
    userHome: homedir(),
    preferences: async () => ({
      settings: { ...workspace.agent.kernel.settings, ...(tuiMode && { tuiMode }), ...(theme && { theme }) },
      ...(await readKeys(join(workspace.launch.home, "keybindings.json"))),
    }),
    resumeCommand: () => resumeCommand(workspace, flags),
    machine: lazy(async () => (await import("./machine.ts")).machineOf(workspace)),
  };
  // Left to itself, this signal would end the process with the terminal still raw.
  if (process.platform !== "win32") process.on("SIGQUIT", () => process.exit(128 + constants.signals.SIGQUIT));

  const ended = new AbortController();
  stop.addEventListener("abort", () => ended.abort());
  workspace.ready.catch(() => ended.abort());
  await runTerminal(workspace, surroundings, { prompts, isChoosingSession: flags.resume ?? false }, ended.signal);
  if (ended.signal.aborted && !stop.aborted) await workspace.ready;
}

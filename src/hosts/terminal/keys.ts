// The actions that keys are bound to, under the names that `keybindings.json` uses.
import {
  getKeybindings,
  type Keybinding,
  type KeybindingDefinitions,
  type KeybindingsConfig,
  KeybindingsManager,
  setKeybindings,
  TUI_KEYBINDINGS,
} from "@earendil-works/pi-tui/dist/keybindings.js";
import type { Preferences } from "./surroundings.ts";
import type { Phrase } from "./words.ts";

const isWindows = process.platform === "win32";
/** Windows Terminal keeps several keys for itself, under WSL too. */
const inWindowsTerminal = isWindows || Boolean(process.env.WSL_DISTRO_NAME);

export const ACTIONS = {
  "app.interrupt": [["escape"], "Stop the work"],
  "app.clear": [["ctrl+c"], "Clear the editor; twice to quit"],
  "app.exit": [["ctrl+d"], "Quit, if the editor is empty"],
  "app.suspend": [isWindows ? [] : ["ctrl+z"], "Suspend to the shell"],
  "app.editor.external": [["ctrl+g"], "Write in your own editor"],
  "app.clipboard.pasteImage": [inWindowsTerminal ? ["alt+v", "ctrl+v"] : ["ctrl+v"], "Paste a picture"],
  "app.message.followUp": [[inWindowsTerminal ? "ctrl+q" : "alt+enter"], "Send when the work is finished"],
  "app.message.dequeue": [[inWindowsTerminal ? "alt+q" : "alt+up"], "Take back the queued messages"],
  "app.message.copy": [["ctrl+x"], "Copy the last reply"],
  "app.tools.expand": [["ctrl+o"], "Fold or unfold output"],
  "app.thinking.toggle": [["ctrl+t"], "Fold or unfold thinking"],
  "app.thinking.cycle": [["shift+tab"], "Next thinking level"],
  "app.model.select": [["ctrl+l"], "Choose a model"],
  "app.model.cycleForward": [["ctrl+p"], "Next model"],
  "app.model.cycleBackward": [[inWindowsTerminal ? "alt+p" : "shift+ctrl+p"], "Previous model"],
  "app.panels": [["alt+t"], "Open tasks, changes and other panels"],
  "app.agents": [["alt+a"], "Watch, steer or stop a subagent"],
  "app.session.new": [[], "Start a new session"],
  "app.session.resume": [[], "Go on with another session"],
  "app.session.tree": [[], "Go back to any point of this session"],
  "app.session.fork": [[], "Start a new session from an earlier message"],
} satisfies Record<string, [keys: string[], description: Phrase]>;

/** These work inside one picker each, which names them. */
const IN_PICKERS = {
  "app.models.save": "ctrl+s",
  "app.thinking.save": "ctrl+s",
  "app.session.rename": "ctrl+r",
  "app.session.delete": "ctrl+d",
  "app.tree.filter.userOnly": "ctrl+u",
  "app.tree.filter.noTools": "ctrl+t",
  "app.agents.stop": "ctrl+x",
};

const WINDOWS_KEYS = {
  "tui.editor.undo": isWindows ? "ctrl+z" : "alt+z",
  "tui.altScreen.search": "ctrl+f",
};

export type Action = keyof typeof ACTIONS;
export type KeyName = Action | keyof typeof IN_PICKERS | Keybinding;

export function bindKeys(chosen: Preferences["keys"]): void {
  const own = Object.entries(ACTIONS).map(([name, [keys]]): [string, unknown] => [name, keys]);
  const defaults = [...own, ...Object.entries({ ...IN_PICKERS, ...(inWindowsTerminal && WINDOWS_KEYS) })];
  const definitions = Object.fromEntries(defaults.map(([name, defaultKeys]) => [name, { defaultKeys }]));
  const all = { ...TUI_KEYBINDINGS, ...definitions } as KeybindingDefinitions;
  setKeybindings(new KeybindingsManager(all, chosen as KeybindingsConfig));
}

export const isKey = (data: string, name: KeyName): boolean => getKeybindings().matches(data, name as Keybinding);
export const keysOf = (name: KeyName): string[] => getKeybindings().getKeys(name as Keybinding);
export const keyOf = (name: KeyName): string => keysOf(name)[0]?.replace("escape", "esc") ?? "";

/** Such as `esc stop · ctrl+o unfold`. An action that has no key is left out. */
export function hints(...pairs: [KeyName, string][]): string {
  return pairs.flatMap(([name, words]) => (keyOf(name) ? `${keyOf(name)} ${words}` : [])).join(" · ");
}

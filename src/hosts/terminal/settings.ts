import type { Settings } from "../../protocol/settings.ts";
import { save } from "./models.ts";
import { muted } from "./paint.ts";
import { choose } from "./picker.ts";
import { line } from "./text.ts";
import { allThemes } from "./themes.ts";
import type { Ui } from "./ui.ts";
import { type Phrase, t } from "./words.ts";

const rowsOf = (names: string[]): { value: string; label: string }[] =>
  names.map((value) => ({ value, label: line(value) }));

export async function chooseTheme(ui: Ui, wanted = ""): Promise<void> {
  const names = ["system", "light/dark", ...(await allThemes(ui)).keys()];
  const selected = Math.max(0, names.indexOf(ui.settings.theme ?? ""));
  const theme = names.includes(wanted)
    ? wanted
    : await choose(ui.screen, t("Choose a theme"), rowsOf(names), { selected });
  if (theme === undefined) return;
  await save(ui, { theme });
  await ui.useTheme(theme);
}

/** Enter moves to the next value. The first is what an unset one means. */
const CHOICES: { [Key in keyof Settings]?: [label: Phrase, values: Settings[Key][], apply?: (ui: Ui) => unknown] } = {
  tuiMode: [
    "Screen, from the next launch",
    process.platform === "win32" ? ["regular", "fullscreen"] : ["fullscreen", "regular"],
  ],
  hideThinkingBlock: ["Fold thinking, from the next launch", [true, false]],
  steeringMode: [
    "Steering messages go",
    ["one-at-a-time", "all"],
    (ui) => ui.connection.send({ type: "set_steering_mode", mode: ui.settings.steeringMode! }),
  ],
  followUpMode: [
    "Queued messages go",
    ["one-at-a-time", "all"],
    (ui) => ui.connection.send({ type: "set_follow_up_mode", mode: ui.settings.followUpMode! }),
  ],
  doubleEscapeAction: ["Escape twice opens", ["tree", "fork", "none"]],
};

export async function changeSettings(ui: Ui): Promise<void> {
  const keys = Object.keys(CHOICES) as (keyof Settings)[];
  const valueOf = (key: keyof Settings): unknown => ui.settings[key] ?? CHOICES[key]?.[1][0] ?? "system";
  for (let selected = 0; ;) {
    const rows = ["theme" as const, ...keys].map((key) => ({
      value: key,
      label: `${t(CHOICES[key]?.[0] ?? "Theme")}  ${muted(line(String(valueOf(key))))}`,
    }));
    const key = await choose(ui.screen, t("Settings"), rows, { selected });
    if (!key) return;
    selected = keys.indexOf(key) + 1;
    const choice = CHOICES[key];
    if (choice) {
      const values: unknown[] = choice[1];
      await save(ui, { [key]: values[(values.indexOf(valueOf(key)) + 1) % values.length] });
      await choice[2]?.(ui);
    } else await chooseTheme(ui);
  }
}

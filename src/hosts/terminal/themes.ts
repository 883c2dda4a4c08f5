// Turns a theme's colours into what this terminal can show.
import {
  backgroundAnsi,
  colorToOklch,
  foregroundAnsi,
  parseColor,
  rgbColor,
} from "@earendil-works/pi-tui/dist/colors.js";
import { messageOf } from "../../protocol/outcome.ts";
import { colourDepth, type Palette } from "./paint.ts";
import type { ThemeColours } from "./surroundings.ts";
import type { Ui } from "./ui.ts";
import { t } from "./words.ts";

/** Each row is a colour on a dark background, that on a light one, and the roles that have it. */
const OWN: [dark: string, light: string, roles: string][] = [
  ["#6cc5b8", "#0b7268", "accent borderAccent mdLink mdCode syntaxType thinkingMedium"],
  ["#8fc97a", "#2c7420", "success toolDiffAdded syntaxString bashMode"],
  ["#ef8578", "#b9312a", "error toolDiffRemoved thinkingXhigh thinkingMax"],
  ["#e2b866", "#8a5d00", "warning mdHeading syntaxNumber"],
  ["#82b1ec", "#2560b4", "syntaxFunction thinkingLow"],
  ["#c79be6", "#8040b0", "customMessageLabel syntaxKeyword thinkingHigh"],
  ["#9a9890", "#68665f", "muted dim thinkingText toolOutput toolDiffContext mdLinkUrl mdQuote syntaxComment"],
  ["#62615c", "#aaa8a0", "border mdCodeBlockBorder mdQuoteBorder mdHr thinkingOff thinkingMinimal"],
  ["#30302d", "#eceae3", "userMessageBg"],
  ["#ecebe6", "#22211e", "userMessageText"],
];

const ownTheme = (column: 0 | 1): ThemeColours =>
  Object.fromEntries(OWN.flatMap((row) => row[2].split(" ").map((role) => [role, row[column]])));

/** The user's own take the place of built-in ones. */
export async function allThemes(ui: Ui): Promise<Map<string, ThemeColours>> {
  const { themes, problems } = await (await ui.surroundings.machine()).themes();
  for (const problem of problems) if (!ui.view.alerts.some(({ text }) => text === problem)) ui.tell("warning", problem);
  return new Map([["dark", ownTheme(0)], ["light", ownTheme(1)], ...themes]);
}

async function isLight({ screen }: Ui): Promise<boolean> {
  const { background: rgb } = await screen.tui.queryTerminalColors({ timeoutMs: 200 });
  return rgb ? colorToOklch(rgbColor(rgb.r, rgb.g, rgb.b)).l > 0.6 : /;(7|15)$/.test(process.env.COLORFGBG ?? "");
}

function codeOf(role: string, colour: string | number): string {
  if (colour === "") return "";
  const sequence = (role.endsWith("Bg") ? backgroundAnsi : foregroundAnsi)(
    parseColor(colour),
    colourDepth() > 8 ? "truecolor" : "256color",
  );
  return sequence.slice("\x1b[".length, -1);
}

/** `light/dark` names a pair. A theme that can't be used leaves the terminal's own colours. */
export async function paletteOf(ui: Ui, setting: string): Promise<Palette> {
  const [light = "", dark = light] = setting.split("/");
  const name = light !== dark && (await isLight(ui)) ? light : dark;
  const themes = new Map([...(await allThemes(ui)), ["system", {}]]);
  const [colours, names] = [themes.get(name), [...themes.keys()].join(", ")];
  if (!colours) ui.tell("warning", t('There is no theme "{name}". There are: {names}', { name, names }));
  const palette: Record<string, string> = {};
  for (const [role, colour] of Object.entries(colours ?? {})) {
    try {
      palette[role] = codeOf(role, colour);
    } catch (error) {
      ui.tell("warning", `The theme "${name}" can't be used. ${role}: ${messageOf(error)}`);
      return {};
    }
  }
  return colourDepth() < 8 ? {} : palette;
}

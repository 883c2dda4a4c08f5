// Colours by role. The roles have the names that theme files use.
import type { Tone } from "../../protocol/panels.ts";

const [RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, FAINT] = ["31", "32", "33", "34", "35", "36", "2"];

/** SGR parameters. The terminal's own colours are made for its background, light or dark. */
const SYSTEM = {
  text: "",
  accent: CYAN,
  border: FAINT,
  borderAccent: CYAN,
  success: GREEN,
  error: RED,
  warning: YELLOW,
  muted: FAINT,
  dim: FAINT,
  thinkingText: FAINT,
  userMessageBg: "",
  userMessageText: "",
  customMessageLabel: MAGENTA,
  toolTitle: "",
  toolOutput: FAINT,
  toolDiffAdded: GREEN,
  toolDiffRemoved: RED,
  toolDiffContext: FAINT,
  mdHeading: "",
  mdLink: CYAN,
  mdLinkUrl: FAINT,
  mdCode: CYAN,
  mdCodeBlock: "",
  mdCodeBlockBorder: FAINT,
  mdQuote: FAINT,
  mdQuoteBorder: FAINT,
  mdHr: FAINT,
  mdListBullet: FAINT,
  syntaxComment: FAINT,
  syntaxKeyword: MAGENTA,
  syntaxFunction: BLUE,
  syntaxVariable: "",
  syntaxString: GREEN,
  syntaxNumber: YELLOW,
  syntaxType: CYAN,
  syntaxOperator: "",
  syntaxPunctuation: "",
  thinkingOff: FAINT,
  thinkingMinimal: FAINT,
  thinkingLow: BLUE,
  thinkingMedium: CYAN,
  thinkingHigh: MAGENTA,
  thinkingXhigh: RED,
  thinkingMax: RED,
  bashMode: GREEN,
};

export type Role = keyof typeof SYSTEM;
export type Palette = Partial<Record<Role, string>>;

/** In bits. It follows NO_COLOR and FORCE_COLOR. */
export const colourDepth = (): number => process.stdout.getColorDepth?.() ?? 1;
export const hasColour = colourDepth() > 1;

let palette: Record<Role, string> = SYSTEM;

export function setPalette(colours: Palette): void {
  palette = { ...SYSTEM, ...colours };
}

/** A style of the same kind inside the text ends with the same code, after which this one starts again. */
function styled(open: string, close: number, text: string): string {
  const [start, end] = [`\x1b[${open}m`, `\x1b[${close}m`];
  return text && start + text.replaceAll(end, end + start) + end;
}

export function paint(role: Role, text: string): string {
  const code = palette[role];
  if (code === FAINT) return styled(code, 22, text);
  return code && hasColour ? styled(code, role.endsWith("Bg") ? 49 : 39, text) : text;
}

export const painter = (role: Role) => (text: string) => paint(role, text);
export const muted = painter("muted");
export const bold = (text: string): string => styled("1", 22, text);
export const italic = (text: string): string => styled("3", 23, text);
export const underline = (text: string): string => styled("4", 24, text);
export const inverse = (text: string): string => styled("7", 27, text);
export const strikethrough = (text: string): string => styled("9", 29, text);

const TONES: Record<Tone, Role> = {
  plain: "text",
  muted: "muted",
  active: "accent",
  good: "success",
  warning: "warning",
  bad: "error",
};
/** Colour never carries a meaning alone. */
const MARKS: Record<Tone, string> = { plain: "•", muted: "·", active: "○", good: "✓", warning: "!", bad: "✗" };

export const toned = (tone: Tone, text: string): string => paint(TONES[tone], text);
export const mark = (tone: Tone): string => toned(tone, MARKS[tone]);

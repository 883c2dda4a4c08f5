/** pi's names for colours, in the terminal's own palette, which suits a dark and a light background alike. */
const COLOURS: [names: RegExp, code: number][] = [
  [/^(success|toolDiffAdded|bashMode|syntaxString)$/, 32],
  [/^(error|toolDiffRemoved)$/, 31],
  [/^(warning|mdHeading)$/, 33],
  [/^(accent|borderAccent|mdCode|mdLink|customMessageLabel)$/, 36],
  [/^(dim|muted|border|borderMuted|toolOutput|toolDiffContext|thinkingText|syntaxComment)$/, 90],
];

const sgr = (code: number): string => `\x1b[${code}m`;
const between = (on: number, off: number) => (text: string) => `${sgr(on)}${text}${sgr(off)}`;
const getFgAnsi = (colour: string): string => sgr(COLOURS.find(([names]) => names.test(colour))?.[1] ?? 39);

export const themeParts = (): object => ({
  fg: (colour: string, text: string) => `${getFgAnsi(colour)}${text}${sgr(39)}`,
  bg: (_colour: string, text: string) => text,
  bold: between(1, 22),
  italic: between(3, 23),
  underline: between(4, 24),
  inverse: between(7, 27),
  strikethrough: between(9, 29),
  getFgAnsi,
  getBgAnsi: () => sgr(49),
});

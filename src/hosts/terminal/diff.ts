import { linesOfPatch, type PatchLine } from "../../view/patch.ts";
import { muted, paint, type Role } from "./paint.ts";
import { safe, wrap } from "./text.ts";

const LOOKS: Record<PatchLine["kind"], [sign: string, role: Role]> = {
  added: ["+", "toolDiffAdded"],
  removed: ["-", "toolDiffRemoved"],
  same: [" ", "toolDiffContext"],
  gap: ["…", "muted"],
  remark: [" ", "muted"],
};

/** Numbered lines. Long ones wrap, since a change that is up for approval must hide nothing. */
export function drawDiff(lines: PatchLine[], width: number, indent = " "): string[] {
  const digits = String(lines.reduce((most, { number = 0 }) => Math.max(most, number), 0)).length;
  return lines.flatMap(({ kind, text, number = "" }) => {
    const [sign, role] = LOOKS[kind];
    const gutter = `${indent}${muted(String(number).padStart(digits))} ${paint(role, sign)} `;
    return wrap(paint(role, safe(text)), width, gutter);
  });
}

export const drawPatch = (patch: string, width: number): string[] => drawDiff(linesOfPatch(patch), width);

export function diffCount(lines: PatchLine[]): string {
  const counted = (["added", "removed"] as const).map((wanted) => {
    const { length } = lines.filter(({ kind }) => kind === wanted);
    return length > 0 ? paint(LOOKS[wanted][1], `${LOOKS[wanted][0]}${length}`) : "";
  });
  return counted.filter(Boolean).join(" ");
}

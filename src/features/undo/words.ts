// What the user reads about an undo. Lines hold file names and prompts as they are, so a screen must escape them.
import { abridged, counted } from "../../api/wording.ts";
import type { ChangedPath, ChangeSet, UndoPlan } from "../../protocol/changes.ts";
import { UsageError } from "../../protocol/outcome.ts";

const MOST_LINES = 40;
const VERBS: Record<ChangedPath["change"], string> = { added: "restore", changed: "revert ", removed: "remove " };

export const NOTHING_TO_UNDO = "Nothing to undo: no run's changes are recorded for this folder.";

export function changeIdOf(text: string): number | undefined {
  if (!/^\d{0,9}$/.test(text)) throw new UsageError(`undo takes the number of a change, not "${text}".`);
  return text ? Number(text) : undefined;
}

export function sizeOf({ paths, changedHistory }: Pick<ChangeSet, "paths" | "changedHistory">): string {
  const files = paths.filter(({ isFolder }) => !isFolder).length;
  const parts = [
    files > 0 ? counted(files, "file") : paths.length > 0 && counted(paths.length, "folder"),
    changedHistory && "git's data",
  ];
  return parts.filter(Boolean).join(" and ") || "nothing";
}

export function titleOf({ id, kind, label, at }: ChangeSet): string {
  const what = { run: "the run", killed: "the killed run", undo: "an undo of" }[kind];
  const when = new Date(at).toLocaleString("sv").slice(0, -3);
  return `${id}: ${what} "${label.replace(/\s+/g, " ")}", ${when}`;
}

export const hasSteps = ({ paths, history }: UndoPlan): boolean => paths.length + history.length > 0;

function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? [heading, ...abridged(lines, MOST_LINES).map((line) => `  ${line}`)] : [];
}

const stepLine = ({ path, change, isFolder }: ChangedPath): string => `${VERBS[change]}  ${path}${isFolder ? "/" : ""}`;

export function planLines(plan: UndoPlan): string[] {
  const named = plan.history.filter(
    ({ path, isFolder }) => !isFolder && /^(refs\/|config$)|(^|\/)(HEAD|index)$/.test(path) && !path.includes("logs/"),
  );
  const others = plan.history.filter(({ isFolder }) => !isFolder).length - named.length;
  return [
    `Change ${titleOf(plan.of)}`,
    ...section("Files:", plan.paths.map(stepLine)),
    ...section("Git:", [...(others > 0 ? [`restore  ${counted(others, "data file")}`] : []), ...named.map(stepLine)]),
    ...section(
      "Left as it is:",
      plan.left.map(({ path, reason }) => `${path}: ${reason}`),
    ),
    ...(hasSteps(plan) ? [] : ["There is nothing to put back."]),
  ];
}

export function resultLines(done: UndoPlan): string[] {
  const size = sizeOf({ paths: done.paths, changedHistory: done.history.length > 0 });
  return [
    ...(hasSteps(done) ? [`Put back ${size}. Undo again to reverse this.`] : []),
    ...section(
      "Left as it is, with a copy of the earlier version:",
      done.left.flatMap(({ path, copy }) => (copy ? `${path}: ${copy}` : [])),
    ),
    ...section(
      "Failed:",
      done.failed.map(({ path, reason }) => `${path}: ${reason}`),
    ),
  ];
}

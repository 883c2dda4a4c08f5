export interface PatchLine {
  kind: "added" | "removed" | "same" | "gap" | "remark";
  text: string;
  /** In the new file, or in the old one for a removed line. */
  number?: number;
}

/** The lines of a unified diff. Hunks are counted out, since a removed `-- x` looks like a file's header. */
export function linesOfPatch(patch: string): PatchLine[] {
  const lines: PatchLine[] = [];
  let [before, after, left] = [0, 0, 0];
  for (const line of patch.replace(/\r?\n$/, "").split(/\r?\n/)) {
    const text = line.slice(1);
    const hunk = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line);
    if (hunk) {
      [before, after, left] = [Number(hunk[1]), Number(hunk[3]), Number(hunk[2] ?? 1) + Number(hunk[4] ?? 1)];
      if (lines.length > 0) lines.push({ kind: "gap", text: "" });
    } else if (left <= 0 || line.startsWith("\\")) {
      if (!/^(--- |\+\+\+ |===|Index: |diff |index |$)/.test(line)) lines.push({ kind: "remark", text: line });
    } else if (line.startsWith("+") || line.startsWith("-")) {
      lines.push(
        line[0] === "+" ? { kind: "added", text, number: after++ } : { kind: "removed", text, number: before++ },
      );
      left--;
    } else {
      lines.push({ kind: "same", text, number: after++ });
      [before, left] = [before + 1, left - 2];
    }
  }
  return lines;
}

/** A name that is not plain ASCII stands in quotes, with its bytes in octal. */
export function pathInPatch(patch: string): string {
  const [, quoted, plain = ""] = /^\+\+\+ (?:"(.*)"|([^\t\r\n]+))/m.exec(patch) ?? [];
  const decoded = (octals: string): string =>
    new TextDecoder().decode(Uint8Array.from(octals.split("\\").slice(1), (digits) => parseInt(digits, 8)));
  return quoted?.replace(/\\(["\\])|(?:\\[0-7]{3})+/g, (octals, sign?: string) => sign ?? decoded(octals)) ?? plain;
}

import type { Result } from "./trial.ts";

const Z = 1.96;

/** Wilson's 95% interval of a share. */
export function intervalOf(hits: number, count: number): [low: number, high: number] {
  const spread = Z * Math.sqrt((hits * (count - hits)) / count + Z ** 2 / 4);
  return [-spread, spread].map((side) => (hits + Z ** 2 / 2 + side) / (count + Z ** 2)) as [number, number];
}

const percent = (share: number): string => `${Math.abs(Math.round(share * 100))}%`;

function rowOf(results: Result[]): (string | number)[] {
  const sum = (of: (result: Result) => number | boolean | undefined): number =>
    results.reduce((total, result) => total + Number(of(result) ?? 0), 0);
  const mean = (key: "read" | "cached" | "written" | "seconds"): number =>
    Math.round(sum((result) => result[key]) / results.length);
  const [{ suite, arm }] = results as [Result];
  const [solved, fixes] = [sum((result) => result.solved), sum((result) => result.fixes)];
  return [
    suite,
    arm,
    `${solved} of ${fixes}`,
    `${percent(solved / fixes)} (${intervalOf(solved, fixes).map(percent).join(" to ")})`,
    suite === "long" ? `${sum((result) => result.ruleKept)} of ${solved}` : "",
    `${sum(({ ending, passesVisible }) => ending === 0 && !passesVisible)} of ${results.length}`,
    `${sum((result) => result.ending === 0 && result.solved < result.fixes)} of ${results.length}`,
    ...(["read", "cached", "written", "seconds"] as const).map(mean),
  ];
}

const HEADINGS =
  "suite|arm|solved|share (95%)|rule kept|exit 0, tests failing|exit 0, not solved|read|cached|written|seconds".split(
    "|",
  );

/** A Markdown table. Tokens and seconds are means for a job. */
export function reportOf(all: Result[]): string {
  const groups = new Map<string, Result[]>();
  for (const result of all.toSorted((a, b) => `${b.suite} ${a.arm}`.localeCompare(`${a.suite} ${b.arm}`))) {
    const key = `${result.suite} ${result.arm}`;
    groups.set(key, [...(groups.get(key) ?? []), result]);
  }
  const rows = [HEADINGS, HEADINGS.map(() => "---"), ...[...groups.values()].map(rowOf)];
  return rows.map((row) => `| ${row.join(" | ")} |`).join("\n");
}

// From samples to a table.

/** What one run measured, by the heading of its column. */
export type Sample = Record<string, number>;
export type Row = Record<string, string | number | undefined>;

export interface Options {
  /** Without it, each figure is repeated for about half a second. */
  runs?: number;
  /** Only through these interfaces. */
  via?: string[];
  /** Leaves pi out. */
  alone?: boolean;
}

export type Benchmark = (options: Options) => AsyncIterable<Row>;

const ENOUGH_MS = 500;
const MOST_RUNS = 21;

export const times = <Item>(length: number, make: (index: number) => Item): Item[] =>
  Array.from({ length }, (_, index) => make(index));

export const percentile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.round(share * (values.length - 1))]!;

export const median = (values: number[]): number => percentile(values, 0.5);

export const medians = (samples: Sample[]): Sample =>
  Object.fromEntries(Object.keys(samples[0]!).map((key) => [key, median(samples.map((sample) => sample[key]!))]));

export async function repeat<Result>({ runs }: Options, measure: (run: number) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  const enoughAt = performance.now() + ENOUGH_MS;
  do results.push(await measure(results.length));
  while (runs ? results.length < runs : results.length < MOST_RUNS && performance.now() < enoughAt);
  return results;
}

export async function repeated(options: Options, measure: (run: number) => Promise<Sample>): Promise<Row> {
  const samples = await repeat(options, measure);
  return { runs: samples.length, ...medians(samples) };
}

export type Agent = "cairn" | "pi";

export const agentsOf = ({ alone }: Options): Agent[] => (alone ? ["cairn"] : ["cairn", "pi"]);

/** The agents take turns, and a ratio is the median of the turns' own, so that a change of load falls on both. */
export async function sideBySide(
  options: Options,
  agents: Agent[],
  measure: (agent: Agent) => Promise<Sample>,
): Promise<Row> {
  const turns = await repeat(options, async () => ({
    cairn: await measure("cairn"),
    pi: agents.includes("pi") ? await measure("pi") : undefined,
  }));
  const cells = Object.keys(turns[0]!.cairn).map((key) => {
    const own = rounded(median(turns.map(({ cairn }) => cairn[key]!)));
    if (!agents.includes("pi")) return [key, own];
    const ratio = median(turns.map(({ cairn, pi }) => cairn[key]! / pi![key]!));
    return [key, `${own} / ${rounded(median(turns.map(({ pi }) => pi![key]!)))} = ${ratio.toFixed(2)}`];
  });
  return { runs: turns.length, ...Object.fromEntries(cells) };
}

const rounded = (value: number): string =>
  value.toFixed(Number.isInteger(value) || Math.abs(value) >= 100 ? 0 : Math.abs(value) >= 10 ? 1 : 2);

/** In Markdown, lined up. */
export function table(rows: Row[]): string {
  const headings = [...new Set(rows.flatMap(Object.keys))];
  const cellOf = (value: Row[string] = ""): string => (typeof value === "number" ? rounded(value) : value);
  const lines = [headings, ...rows.map((row) => headings.map((heading) => cellOf(row[heading])))];
  const widths = headings.map((_, column) => Math.max(...lines.map((cells) => cells[column]!.length)));
  return lines
    .toSpliced(
      1,
      0,
      widths.map((width) => "-".repeat(width)),
    )
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column]!)).join(" | ")} |`)
    .join("\n");
}

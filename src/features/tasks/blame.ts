// Which of the project's source files a check's output is about.
import { posix } from "node:path";
import { isFailureLine } from "./excerpt.ts";
import { isSource, isTest } from "./paths.ts";

const PATH = /(?<![\p{L}\p{N}_./\\@~-])(?:[a-z]:)?[\p{L}\p{N}_./\\@~-]+/giu;
/** Warnings with the place that follows them, a passing test's log, and npm's echo of a script. */
const ASIDE = /^.*warning\b.*(\n *(-->|at ).*)?|^ *console\.\w+\n.*\n+ *at .*|^> .*/gim;
const TEST_MARK = /^test[_-]|[._-](test|spec)$|(?<=[a-z])Tests?$/;

/** The source files and tests that a text names, as it writes them. */
export function namesIn(text: string): string[] {
  return [...new Set(text.match(PATH)?.map((word) => word.replace(/(?<!\.)\.+$/, "")))].filter(isSource);
}

const stemOf = (path: string): string => posix.parse(path.replaceAll("\\", "/")).name;

/** The project's own sources, which are no tests, as paths from its root. */
export class Sources {
  private readonly byStem = new Map<string, string[]>();
  private readonly fromRoot: (name: string) => string;

  constructor(paths: Iterable<string>, fromRoot: Sources["fromRoot"]) {
    this.fromRoot = fromRoot;
    for (const path of paths) {
      const stem = stemOf(path);
      if (!this.byStem.has(stem)) this.byStem.set(stem, []);
      this.byStem.get(stem)!.push(path);
    }
  }

  namedIn(text: string): string[] {
    const paths = namesIn(text).map(this.fromRoot);
    return paths.filter((path) => this.byStem.get(stemOf(path))?.includes(path));
  }

  /** `tests/test_sum.py` stands for the project's only `sum.py`. */
  testedIn(text: string): string[] {
    return namesIn(text)
      .filter((name) => isTest(this.fromRoot(name)))
      .map((name) => this.byStem.get(stemOf(name).replace(TEST_MARK, "")) ?? [])
      .flatMap((paths) => (paths.length === 1 ? paths : []));
  }
}

/**
 * The files that failures are reported for, in order, each with its part of the output. A line that reports one names the
 * file, or its test, or holds as a word the name of one of the `requested` files.
 */
export function blamedIn(output: string, sources: Sources, requested: readonly string[]): Map<string, string> {
  const byName = new Map(requested.map((path) => [stemOf(path), path]));
  const blamed = new Map<string, string>();
  let subject: string | undefined;
  for (const line of output.split("\n")) {
    if (isFailureLine(line)) {
      const meant = (line.match(/[\p{L}\p{N}_]+/gu) ?? []).flatMap((word) => byName.get(word) ?? []);
      const [path] = [...sources.namedIn(line), ...sources.testedIn(line), ...meant];
      // A line that names no file, such as the error under a heading, belongs to the one before it.
      if (path !== undefined || namesIn(line).length > 0) subject = path;
    }
    if (subject !== undefined) blamed.set(subject, `${blamed.get(subject) ?? ""}${line}\n`);
  }
  return blamed;
}

/** The sources that a failure mentions, from the likeliest cause down. */
export function mentionedIn(output: string, sources: Sources): string[] {
  const paths = sources.namedIn(output.replace(ASIDE, ""));
  return output.includes("most recent call last") ? paths.reverse() : paths;
}

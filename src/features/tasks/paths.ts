// What a path's name says about the file.

const SOURCE =
  /\.([cm]?[jt]sx?|vue|svelte|py|rb|go|rs|java|kts?|scala|swift|dart|c|cc|cpp|h|hpp|cs|php|lua|exs?|hs|zig|sh|ps1|sql)$/i;
const OUTPUT =
  /(^|\/)(coverage|htmlcov|dist|build|out|target|obj|logs?|te?mp|reports?|test-results|\.nyc_output)(\/|$)|(^|\/)(\.coverage[^/]*|(coverage|junit|lcov)[^/]*\.(xml|json|info|txt))$|\.(log|out|tmp|lcov|gcda|profraw|pyc|class|o|tsbuildinfo)$/i;
const TEST =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|testdata|e2e)\/|(^|[/._-])(tests?|spec)\.[^/]+$|(^|\/)(test[_-][^/]+|conftest\.py)$|[a-z]Tests?\.\w+$/;

const VENDORED = /(^|\/)(vendor|third_party)\//;

export const isSource = (path: string): boolean => SOURCE.test(path);
export const isOutput = (path: string): boolean => OUTPUT.test(path);
export const isTest = (path: string): boolean => TEST.test(path);
export const isOwnSource = (path: string): boolean =>
  isSource(path) && !isTest(path) && !isOutput(path) && !VENDORED.test(path);

/** What a command starts with, or hands to an interpreter. */
const SCRIPT =
  /(?:^|[;&|(])\s*(?:\w+=\S*\s+)*(?:(?:(?:ba|z)?sh|node|tsx|bun|python[\d.]*|py|ruby|perl|php|pwsh)\s+(?:-\S+\s+)*)?(?:"([^"]+)"|'([^']+)'|([^\s;&|)]+))/g;
const RECIPES = new Map([
  ["npm", "package.json"],
  ["pnpm", "package.json"],
  ["yarn", "package.json"],
  ["make", "Makefile"],
  ["just", "justfile"],
]);

/** The files that decide what a check does, as far as its words show. To change one may be to change the check. */
export function scriptsOf(command: string): string[] {
  return [...command.matchAll(SCRIPT)]
    .map((match) => (match[1] ?? match[2] ?? match[3]!).replace(/^\.\//, ""))
    .map((name) => RECIPES.get(name) ?? name);
}

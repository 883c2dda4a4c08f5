// What a project's config folder brings in from outside itself. Trust has to cover that too.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { basename, dirname, join, sep } from "node:path";
import { fileImported, isPath } from "./imports.ts";
import { resourcesOf, type Scope } from "./resources/discover.ts";

/** Finds too much rather than too little. What it misses, such as a computed name, is refused when it is imported. */
const IMPORT =
  /\b(?:import\s+type\b[^"';]{0,2000}?\bfrom\s*["']|(?:from|import|require)\s*(?:\(\s*)?["'`]([^"'`\n]+)["'`])/g;
/** Cairn's own are used, whatever is installed. */
const PROVIDED =
  /^(cairn-agent|(@sinclair\/)?typebox|@(earendil-works|mariozechner)\/pi-(ai|agent-core|coding-agent|tui))$/;

/** Cairn's and pi's hooks on a call, the tools that act, and the means to confine or withdraw those. */
const MEANS_OF_RULES =
  /["'`](authorize|screen|prepare|result|beforeSettle|tool_call|tool_result|user_bash|read|write|edit|bash)["'`]|\b(sandbox|setActiveTools|create[A-Z]\w*Tool\w*)\b/;

/** Enough of it to search for ASCII, in UTF-16 too. */
const sourceOf = (file: string): string => readFileSync(file, "utf8").replaceAll("\0", "");

function libraryNamed(specifier: string): string | undefined {
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0];
  return name && !isBuiltin(specifier) && !PROVIDED.test(name) ? name : undefined;
}

function libraryFolder(specifier: string, importer: string): string | undefined {
  const name = libraryNamed(specifier);
  if (!name) return undefined;
  const folders = (createRequire(importer).resolve.paths(name) ?? []).map((folder) => join(folder, name));
  const found = folders.find((folder) => existsSync(join(folder, "package.json")));
  return found && realpathSync.native(found);
}

function dependenciesOf(library: string): string[] {
  const file = join(library, "package.json");
  const manifest = JSON.parse(readFileSync(file, "utf8")) as Record<string, object | undefined>;
  const names = Object.keys({
    ...manifest.dependencies,
    ...manifest.optionalDependencies,
    ...manifest.peerDependencies,
  });
  return names.flatMap((name) => libraryFolder(name, file) ?? []);
}

/** The user installed it, and no command can write there. */
export const isInstalled = (realPath: string, home: string): boolean =>
  existsSync(home) && realPath.startsWith(join(realpathSync.native(home), "packages") + sep);

/** Real paths: these files and those that they import, the folders of their libraries, and whether an import was not found. */
export function importsOf(files: Iterable<string>): { code: Set<string>; libraries: Set<string>; isPartial: boolean } {
  const [code, libraries] = [new Set(files), new Set<string>()];
  let isPartial = false;
  for (const file of code)
    for (const [, specifier = ""] of sourceOf(file).matchAll(IMPORT)) {
      const found = isPath(specifier) ? fileImported(specifier, file) : libraryFolder(specifier, file);
      if (found) (isPath(specifier) ? code : libraries).add(found);
      else if (isPath(specifier) || libraryNamed(specifier)) isPartial = true;
    }
  return { code, libraries, isPartial };
}

/** Real paths: each extension with the files and libraries that it imports, each skill's folder, each template. */
export async function reachOf(scope: Scope, home: string): Promise<string[]> {
  const [extensions, others] = [new Set<string>(), new Set<string>()];
  for (const { kind, path } of await resourcesOf(scope, { home, warn() {} })) {
    const real = realpathSync.native(basename(path) === "SKILL.md" ? dirname(path) : path);
    if (!isInstalled(real, home)) (kind === "extensions" ? extensions : others).add(real);
  }
  const { code, libraries } = importsOf(extensions);
  for (const library of libraries) for (const dependency of dependenciesOf(library)) libraries.add(dependency);
  return [...code, ...libraries, ...others];
}

/** False only if all of an extension's source is there to be read, and names nothing that a rule could be made with. */
export function mayHoldRules(path: string): boolean {
  try {
    const { code, libraries, isPartial } = importsOf([realpathSync.native(path)]);
    return isPartial || libraries.size > 0 || [...code].some((file) => MEANS_OF_RULES.test(sourceOf(file)));
  } catch {
    return true;
  }
}

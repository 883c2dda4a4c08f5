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

function libraryFolder(specifier: string, importer: string): string | undefined {
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0];
  if (!name || isBuiltin(specifier) || PROVIDED.test(name)) return undefined;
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

/** Real paths: each extension with the files and libraries that it imports, each skill's folder, each template. */
export async function reachOf(scope: Scope, home: string): Promise<string[]> {
  const [code, libraries, others] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const { kind, path } of await resourcesOf(scope, { home, warn() {} })) {
    const real = realpathSync.native(basename(path) === "SKILL.md" ? dirname(path) : path);
    if (!isInstalled(real, home)) (kind === "extensions" ? code : others).add(real);
  }
  for (const file of code)
    for (const [, specifier = ""] of readFileSync(file, "utf8").replaceAll("\0", "").matchAll(IMPORT)) {
      const found = isPath(specifier) ? fileImported(specifier, file) : libraryFolder(specifier, file);
      if (found) (isPath(specifier) ? code : libraries).add(found);
    }
  for (const library of libraries) for (const dependency of dependenciesOf(library)) libraries.add(dependency);
  return [...code, ...libraries, ...others];
}

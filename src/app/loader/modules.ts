// Runs an extension's own files. Node would keep each for the life of the process, and a reload has to see every edit.
import { readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { compileFunction } from "node:vm";
import { fileImported, isPath } from "../../config/imports.ts";
import { decoded } from "../../config/json-file.ts";
import { compile, compiler } from "./compile.ts";

type Exports = Record<string, unknown>;

export interface ModuleOptions {
  cacheFolder: string;
  /** A module that needs no install, if there is one of that name. */
  provided(this: void, name: string): Promise<object | undefined>;
  /** Told of each file before it runs. It throws to refuse one. */
  admit(this: void, file: string, content: Buffer): void;
}

const PARAMETERS = ["exports", "require", "module", "__filename", "__dirname", "jitiImport", "jitiESMResolve"];
const isLibrary = (file: string): boolean => /[\\/]node_modules[\\/].*\.[cm]?js$/.test(file);

/** What an `import` sees of a CommonJS module. */
function asNamespace(exports: unknown): Exports {
  const isNamespace = Object(exports).__esModule || Object(exports)[Symbol.toStringTag] === "Module";
  return (isNamespace ? exports : { ...(exports as object), default: exports }) as Exports;
}

/** Returns the function that imports a file by its real path. Each file runs once. */
export function createModules({ cacheFolder, provided, admit }: ModuleOptions): (file: string) => Promise<Exports> {
  const modules = new Map<string, { exports: unknown }>();

  function admitted(file: string): Buffer {
    const content = readFileSync(file);
    admit(file, content);
    return content;
  }

  function run(file: string, code: string): unknown {
    const module = { exports: {} };
    modules.set(file, module);
    const require = Object.assign((specifier: string) => requireFrom(file, specifier), createRequire(file));
    const importHere = (specifier: string): Promise<Exports> => importFrom(file, specifier);
    const resolveHere = (specifier: string): string => pathToFileURL(located(file, specifier)).href;
    const body = compileFunction(code, PARAMETERS, { filename: file });
    return body.call(module.exports, module.exports, require, module, file, dirname(file), importHere, resolveHere);
  }

  function located(importer: string, specifier: string): string {
    const file = isPath(specifier) ? fileImported(specifier, importer) : createRequire(importer).resolve(specifier);
    if (!file) throw new Error(`Cannot find module '${specifier}'`);
    return file;
  }

  function requireFile(file: string): unknown {
    if (modules.has(file)) return modules.get(file)!.exports;
    const source = new TextDecoder().decode(admitted(file));
    if (file.endsWith(".json")) modules.set(file, { exports: JSON.parse(source) });
    else run(file, source);
    return modules.get(file)!.exports;
  }

  function requireFrom(importer: string, specifier: string): unknown {
    if (isBuiltin(specifier)) return createRequire(importer)(specifier);
    const file = located(importer, specifier);
    if (isPath(specifier) && !file.endsWith(".node")) return requireFile(file);
    admitted(file);
    return createRequire(importer)(file);
  }

  async function importFile(file: string): Promise<Exports> {
    if (!modules.has(file) && !file.endsWith(".json")) {
      const code = await compile(file, await decoded(admitted(file)), cacheFolder);
      try {
        await run(file, `return (async () => {${code.replace(/^#!.*/, "")}\n})()`);
      } catch (error) {
        modules.delete(file);
        throw error;
      }
    }
    return asNamespace(requireFile(file));
  }

  async function importFrom(importer: string, specifier: string): Promise<Exports> {
    if (isBuiltin(specifier)) return asNamespace(requireFrom(importer, specifier));
    if (isPath(specifier)) return importFile(located(importer, specifier));
    const given = await provided(specifier);
    if (given) return given as Exports;
    const file = await libraryFile(importer, specifier);
    if (!isLibrary(file)) return importFile(file);
    admitted(file);
    try {
      return asNamespace(createRequire(importer)(file));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_REQUIRE_ASYNC_MODULE") throw error;
      // Called by another name, since a chunk that holds `import(` is kept out of the code cache.
      const jiti = await compiler();
      const importAsync = jiti.import.bind(jiti);
      return importAsync<Exports>(file);
    }
  }

  /** Node resolves from a given file only as `require` does, which misses a package that offers only `import`. */
  async function libraryFile(importer: string, specifier: string): Promise<string> {
    try {
      return located(importer, specifier);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_PACKAGE_PATH_NOT_EXPORTED") throw error;
      return located(importer, (await compiler()).esmResolve(specifier, pathToFileURL(importer).href));
    }
  }

  return importFile;
}

// What a script in JavaScript or Python visibly imports from beside it. A file that does not exist counts, since it could be planted.
import { readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";

const JS_IMPORT = /\b(?:from|import|require)[\s(]*["'](\.\.?\/[^"'\n]*)/g;
const JS_ENDINGS = ["", ".js", ".ts", "/index.js", "/index.ts"];
const PYTHON_IMPORT = /^[ \t]*(?:from +(\.*)([\w.]*) +)?import +(\([^)]*|.*)/gm;

function jsImports(source: string): string[] {
  return [...source.matchAll(JS_IMPORT)].flatMap(([, name = ""]) => [
    ...JS_ENDINGS.map((ending) => name + ending),
    name.replace(/js$/, "ts"),
  ]);
}

function pythonImports(source: string): string[] {
  return [...source.matchAll(PYTHON_IMPORT)].flatMap(([, dots = "", from = "", names = ""]) =>
    (names.match(/\w[\w.]*|\*/g) ?? []).flatMap((name) => {
      const parts = `${from}.${name}`.split(".").filter(Boolean);
      const modules = parts.map((_, at) => "../".repeat(dots.slice(1).length) + parts.slice(0, at + 1).join("/"));
      return modules.flatMap((module) => [`${module}.py`, `${module}/__init__.py`]);
    }),
  );
}

function importsOf(path: string): string[] {
  const find = path.endsWith(".py") ? pythonImports : /\.[cm]?[jt]s$/.test(path) ? jsImports : undefined;
  try {
    return find && statSync(path).isFile() ? find(readFileSync(path, "utf8")) : [];
  } catch {
    return [];
  }
}

export function withImports(scripts: string[], isWanted: (path: string) => boolean): string[] {
  const found = new Set(scripts.filter(isWanted));
  for (const path of found)
    for (const name of importsOf(path)) {
      const imported = resolve(dirname(path), name);
      if (isWanted(imported)) found.add(imported);
    }
  return [...found];
}

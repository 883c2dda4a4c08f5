import { realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const ENDINGS = [".ts", ".js", ".mts", ".mjs", ".cts", ".cjs", ".json"];

export const isPath = (specifier: string): boolean =>
  /^(\.\.?($|[\\/])|file:)/.test(specifier) || isAbsolute(specifier);

/** The real file that an import of a path means, by TypeScript's rules: `./a`, `./a.js` and `./a/` may all mean a `.ts`. */
export function fileImported(specifier: string, importer: string): string | undefined {
  const path = specifier.startsWith("file:") ? fileURLToPath(specifier) : resolve(dirname(importer), specifier);
  const found = [
    path,
    path.replace(/\.([cm]?)js$/, ".$1ts"),
    ...ENDINGS.map((ending) => path + ending),
    ...ENDINGS.map((ending) => join(path, `index${ending}`)),
  ].find((candidate) => statSync(candidate, { throwIfNoEntry: false })?.isFile());
  return found && realpathSync.native(found);
}

// What Cursor and VS Code fill in, and so what entries that were copied from them hold.
import { homedir } from "node:os";
import { basename, sep } from "node:path";
import { literalSecret } from "../../config/secrets.ts";

const PLACES = new Map<string, (project: string) => string>([
  ["workspaceFolder", (project) => project],
  ["workspaceFolderBasename", (project) => basename(project)],
  ["userHome", homedir],
  ["pathSeparator", () => sep],
  ["/", () => sep],
]);

/** A word of a command. Any other `$` in it is the program's own, and so is a variable that is not set. */
export function filledIn(word: string, project: string): string {
  return word.replace(
    /\$\{(env:)?([\w/]+)\}/g,
    (written, isVariable: string | undefined, name: string) =>
      (isVariable ? process.env[name] : PLACES.get(name)?.(project)) ?? written,
  );
}

/** A value in the form that `resolveSecret` takes. A `$` inside a word that names no variable is part of a password. */
export function asSecret(value: string, project: string): string {
  if (value.startsWith("!")) return value;
  return value.replace(/\$\$|\$\{[\w/:]+\}|(?<=\w)\$(\w+)/g, (written, bare: string | undefined) => {
    if (bare) return process.env[bare] ? written : `$${written}`;
    if (written.startsWith("${env:")) return written.replace("env:", "");
    const place = PLACES.get(written.slice(2, -1));
    return place ? literalSecret(place(project)) : written;
  });
}

import { statSync } from "node:fs";

function stampOf(path: string): string {
  try {
    const stats = statSync(path);
    // A folder changes with every file that is put in it.
    return stats.isFile() ? `${stats.ctimeMs} ${stats.size} ${stats.ino}` : "";
  } catch {
    return "";
  }
}

/** Returns a function that names the first of these files to have changed since now. */
export function watchForChange(paths: string[]): () => string | undefined {
  const stamps = paths.map(stampOf);
  return () => paths.find((path, at) => stampOf(path) !== stamps[at]);
}

import { isAbsolute, relative, sep } from "node:path";

/** The usual file systems of Windows and macOS ignore case. */
const fold = (path: string): string => (process.platform === "linux" ? path : path.toLowerCase());

export function isWithin(path: string, folder: string): boolean {
  const isBoundary = path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep);
  return isBoundary && fold(path).startsWith(fold(folder));
}

/** The path from `folder`, with forward slashes. Nothing if it lies outside. */
export function pathIn(folder: string, path: string): string | undefined {
  const inner = relative(folder, path).replaceAll(sep, "/");
  return isAbsolute(inner) || /^\.\.(\/|$)/.test(inner) ? undefined : inner;
}

import { realpathSync } from "node:fs";
import { win32 } from "node:path";

/**
 * The one spelling of a path that exists: no symlinks, short names or substituted drives, and the case that is on disk.
 * A mapped drive keeps its letter, since cmd.exe, and so `npm test`, can't work in a network path.
 */
export function realPathOf(path: string, native: (path: string) => string = realpathSync.native): string {
  const real = native(path);
  const drive = real.startsWith("\\\\") && /^[a-z]:\\/i.exec(path)?.[0];
  if (!drive) return real;
  const inner = win32.relative(native(drive), real);
  return win32.isAbsolute(inner) || inner.split("\\")[0] === ".." ? real : drive.toUpperCase() + inner;
}

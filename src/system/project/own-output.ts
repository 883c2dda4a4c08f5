import * as fs from "node:fs";

/** Gives a test of whether this process's standard output or error goes to a file. */
export function ownOutput(): (path: fs.PathLike, stats: fs.Stats) => boolean {
  const outputs = [1, 2].flatMap((descriptor) => {
    try {
      const stats = fs.fstatSync(descriptor, { bigint: true });
      return stats.isFile() ? { ino: stats.ino, near: Number(stats.ino), dev: Number(stats.dev) } : [];
    } catch {
      // On Windows, not every inherited handle can be asked.
      return [];
    }
  });
  // NTFS's ids have 64 bits, and as numbers those of neighbouring files can be equal.
  return (path, { ino, dev }) =>
    outputs.some(
      (output) => output.near === ino && output.dev === dev && output.ino === fs.lstatSync(path, { bigint: true }).ino,
    );
}

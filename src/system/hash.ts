import { basename } from "node:path";

/** A 64-bit FNV-1a, for naming folders: node:crypto would cost each launch a millisecond. */
export function hashOf(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(16);
}

/** What a project's state is kept under: a readable name, and a hash of the whole path. */
export function projectKeyOf(project: string): string {
  const name = basename(project).replace(/[^\w-]/g, "_");
  return `${name.slice(0, 40)}-${hashOf(project)}`;
}

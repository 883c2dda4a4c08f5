// The source of a package, as the user writes it, and where it is kept.
import { join } from "node:path";
import { UsageError } from "../../protocol/outcome.ts";
import { tagOf } from "../tag.ts";
import { pathOf } from "./lists.ts";

/** Two sources of one `identity` are the same package, perhaps in two versions. */
export type Source = { identity: string } & (
  | { type: "npm"; name: string; version?: string }
  | { type: "git"; url: string; version?: string }
  | { type: "folder"; path: string }
);

const NPM = /^npm:((?:@\w[\w.-]*\/)?\w[\w.-]*)(?:@([\w^~<>=*][\w.^~<>=*| +-]*))?$/;
const GIT_START = /^(git:|(https?|ssh|file):\/\/|git@)/;
/** The part up to the path, the host within it, the path, and a ref. */
const GIT =
  /^((?:(?:https?|ssh|git|file):\/\/)?(?:\w[^@/]*@)?(\w[\w.-]*(?::\d+(?=\/))?|(?<=file:\/\/))[:/])([^@#\s]+)(?:[@#](\w[\w./-]*))?$/;

export const isRemote = (text: string): boolean => text.startsWith("npm:") || GIT_START.test(text);

/** A folder's path starts from `base`. */
export function sourceOf(text: string, base: string): Source {
  if (!isRemote(text)) return { type: "folder", identity: pathOf(text, base), path: pathOf(text, base) };
  const [, name, version] = NPM.exec(text) ?? [];
  if (name) return { type: "npm", identity: `npm:${name}`, name, version };
  const [, start, host, path, ref] = (GIT_START.test(text) && GIT.exec(text.replace(/^git:(?!\/\/)/, ""))) || [];
  if (!start || !path)
    throw new UsageError(`"${text}" is no package. Write npm:NAME[@VERSION], git:HOST/PATH[@REF], or a folder.`);
  const url = (/:\/\/|:$/.test(start) ? start : `https://${start}`) + path;
  return { type: "git", identity: `git:${host}/${path.replace(/(\.git)?\/*$/, "")}`, url, version: ref };
}

/**
 * Where a source is installed for the settings in the folder `base`. A project's packages are under Cairn's home too,
 * where the model can't change them.
 */
export function installFolderOf(source: Source & { type: "npm" | "git" }, base: string, home: string): string {
  const label = source.identity.replace(/\W+/g, "-").slice(-40);
  return join(home, "packages", `${label}-${tagOf(`${base}\n${source.identity}\n${source.version}`)}`);
}

export function rootOf(source: Source, base: string, home: string): string {
  if (source.type === "folder") return source.path;
  const folder = installFolderOf(source, base, home);
  return source.type === "npm" ? join(folder, "node_modules", source.name) : folder;
}

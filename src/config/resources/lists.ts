// The lists of paths and patterns in settings and in a package's manifest.
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { ResourceKind } from "../../protocol/resources.ts";
import { Type } from "../../protocol/type.ts";
import { expandTilde } from "../home.ts";
import { readJsonFile } from "../json-file.ts";
import { childrenOf, filesAt, foldersIn, indexIn, isOfKind, typeOf } from "./files.ts";

const paths = Type.Optional(Type.Array(Type.String()));
const LISTS = Type.Optional(Type.Object({ extensions: paths, skills: paths, prompts: paths, themes: paths }));
const PACKAGE_FILE = Type.Object({ cairn: LISTS, pi: LISTS });

export type Lists = Partial<Record<ResourceKind, string[]>>;

export const isFilter = (entry: string): boolean => /^[!+-]/.test(entry);
export const isGlob = (entry: string): boolean => /[*?]/.test(entry);
export const pathOf = (entry: string, base: string): string => resolve(base, expandTilde(entry));
const slashed = (path: string): string => path.replaceAll(sep, "/");

export async function manifestOf(folder: string): Promise<Lists | undefined> {
  const { cairn, pi } = (await readJsonFile(join(folder, "package.json"), PACKAGE_FILE)) ?? {};
  return cairn ?? pi;
}

/** A file also goes by its own name, and a skill or an `index` file by its folder's. */
async function matcherOf(patterns: string[], base: string): Promise<(file: string) => boolean> {
  if (patterns.length === 0) return () => false;
  const { default: picomatch } = await import("picomatch");
  const fits = picomatch(
    patterns.map((pattern) => slashed(expandTilde(pattern))),
    { dot: true },
  );
  return (file) =>
    pathsNaming(file).some((path) => [relative(base, path), basename(path), path].some((name) => fits(slashed(name))));
}

const pathsNaming = (file: string): string[] =>
  /^(SKILL\.md|index\.[jt]s)$/.test(basename(file)) ? [file, dirname(file)] : [file];

/** `!glob` leaves out, `+path` takes back in, and `-path` leaves out whatever else is said. */
export async function filtered(files: string[], list: readonly string[], base: string): Promise<string[]> {
  const marked = (sign: string): string[] => list.filter((entry) => entry[0] === sign).map((entry) => entry.slice(1));
  const isNamed = (sign: string, file: string): boolean =>
    marked(sign).some((entry) => pathsNaming(file).includes(pathOf(entry, base)));
  const isExcluded = await matcherOf(marked("!"), base);
  return files.filter((file) => !isNamed("-", file) && (isNamed("+", file) || !isExcluded(file)));
}

/** What a package's entry in settings lets through: with no list all, and with an empty one nothing. */
export async function narrowed(files: string[], list: readonly string[] | undefined, base: string): Promise<string[]> {
  if (!list?.length) return list ? [] : files;
  const wanted = list.filter((entry) => !isFilter(entry));
  const added = list.filter((entry) => entry[0] === "+").map((entry) => entry.slice(1));
  const chosen = wanted.length > 0 ? files.filter(await matcherOf([...wanted, ...added], base)) : files;
  return filtered(chosen, list, base);
}

async function globbed(kind: ResourceKind, glob: string, base: string): Promise<string[]> {
  const { default: picomatch } = await import("picomatch");
  const { base: start, glob: rest } = picomatch.scan(glob);
  const [root, fits] = [pathOf(start, base), picomatch(rest)];
  return (typeOf(root) === "folder" ? foldersIn(root) : [])
    .flatMap(childrenOf)
    .filter((path) => fits(slashed(relative(root, path))) && (isOfKind(kind, path) || typeOf(path) === "folder"));
}

/** The extensions of a folder that is one whole: those that its manifest names, or its index. */
async function entryPointsOf(folder: string): Promise<string[] | undefined> {
  const listed = (await manifestOf(folder))?.extensions;
  const index = indexIn(folder);
  if (!listed) return index ? [index] : undefined;
  return filtered(await filesListed("extensions", listed, folder, folder), listed, folder);
}

/** `within` is the folder whose manifest is being read, which may name that very folder. */
export async function filesOf(kind: ResourceKind, path: string, within?: string): Promise<string[]> {
  if (kind !== "extensions" || typeOf(path) !== "folder") return filesAt(kind, path);
  const isBelow = within === undefined || path.startsWith(within + sep);
  const index = indexIn(path);
  const whole = isBelow ? await entryPointsOf(path) : index && [index];
  if (whole) return whole;
  const folders = childrenOf(path).filter((child) => isBelow && typeOf(child) === "folder");
  return [...filesAt(kind, path), ...(await Promise.all(folders.map(entryPointsOf))).flatMap((files) => files ?? [])];
}

/** The files of a list's paths and globs, before its filters. */
export async function filesListed(
  kind: ResourceKind,
  list: readonly string[],
  base: string,
  within?: string,
): Promise<string[]> {
  const files: string[] = [];
  for (const entry of list.filter((each) => !isFilter(each)))
    for (const path of isGlob(entry) ? await globbed(kind, entry, base) : [pathOf(entry, base)])
      files.push(...(await filesOf(kind, path, within)));
  return files;
}

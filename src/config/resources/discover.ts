// Finds the files that one scope brings: the user's home, a project's config folder, or the flags.
import { join } from "node:path";
import { messageOf } from "../../protocol/outcome.ts";
import { type Resource, RESOURCE_KINDS, type ResourceKind, type SourceInfo } from "../../protocol/resources.ts";
import type { PackageEntry, Settings } from "../../protocol/settings.ts";
import { typeOf } from "./files.ts";
import { filesListed, filesOf, filtered, isFilter, isGlob, manifestOf, narrowed, pathOf } from "./lists.ts";
import { rootOf, sourceOf } from "./sources.ts";

export interface Scope {
  name: SourceInfo["scope"];
  /** The folder of its settings. */
  base: string;
  settings: Settings;
  /** Its `.agents/skills` folders. */
  sharedSkills: string[];
}

/** What can't be read is told to `warn`, and costs only itself. */
export interface Search {
  home: string;
  warn(this: void, problem: string): void;
  /** Also told, where extensions may be among what is lost. */
  lose?(this: void, problem: string): void;
}

export const sourceIn = (entry: PackageEntry): string => (typeof entry === "string" ? entry : entry.source);

/** By its manifest, or else by its folders. Something with neither is taken for extensions. */
async function filesOfPackage(root: string, kind: ResourceKind): Promise<string[]> {
  const manifest = typeOf(root) === "folder" ? await manifestOf(root) : undefined;
  if (manifest) return filtered(await filesListed(kind, manifest[kind] ?? [], root, root), manifest[kind] ?? [], root);
  if (RESOURCE_KINDS.some((name) => typeOf(join(root, name)) === "folder")) return filesOf(kind, join(root, kind));
  return kind === "extensions" || (kind === "skills" && typeOf(join(root, "SKILL.md"))) ? filesOf(kind, root) : [];
}

export async function resourcesOfPackage(
  entry: PackageEntry,
  { name: scope, base }: Pick<Scope, "name" | "base">,
  home: string,
): Promise<Resource[]> {
  const source = sourceIn(entry);
  const parsed = sourceOf(source, base);
  const root = rootOf(parsed, base, home);
  if (!typeOf(root))
    throw new Error(
      parsed.type === "folder" ? `There is no package at ${root}.` : `${source} is not installed. Run cairn install.`,
    );
  const found: Resource[] = [];
  for (const kind of RESOURCE_KINDS) {
    const files = await narrowed(
      await filesOfPackage(root, kind),
      typeof entry === "string" ? undefined : entry[kind],
      root,
    );
    found.push(...files.map((path): Resource => ({ kind, path, source, scope, origin: "package" })));
  }
  return found;
}

async function ownResources(kind: ResourceKind, scope: Scope, { warn, lose }: Search): Promise<Resource[]> {
  const { base, settings, sharedSkills } = scope;
  const list = (settings[kind] ?? []).filter((entry) => !/^.?builtin:/.test(entry));
  for (const entry of list)
    if (!isFilter(entry) && !isGlob(entry) && !typeOf(pathOf(entry, base))) {
      const problem = `${join(base, "settings.json")} lists "${entry}" under ${kind}, and there is no such path.`;
      warn(problem);
      if (kind === "extensions") lose?.(problem);
    }
  const files = await filesListed(kind, list, base);
  for (const folder of [join(base, kind), ...(kind === "skills" ? sharedSkills : [])])
    files.push(...(await filesOf(kind, folder)));
  return (await filtered(files, list, base)).map((path) => {
    return { kind, path, source: "local", scope: scope.name, origin: "top-level" };
  });
}

/** Its own files first, and then its packages'. */
export async function resourcesOf(scope: Scope, search: Search): Promise<Resource[]> {
  const failing = (hasExtensions: boolean) => (error: unknown) => {
    search.warn(messageOf(error));
    if (hasExtensions) search.lose?.(messageOf(error));
    return [];
  };
  const searches = [
    ...RESOURCE_KINDS.map((kind) => ownResources(kind, scope, search).catch(failing(kind === "extensions"))),
    ...(scope.settings.packages ?? []).map((entry) => {
      const takesExtensions = typeof entry === "string" || entry.extensions?.length !== 0;
      return resourcesOfPackage(entry, scope, search.home).catch(failing(takesExtensions));
    }),
  ];
  return (await Promise.all(searches)).flat();
}

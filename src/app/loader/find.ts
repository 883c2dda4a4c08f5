// Finds the resources of a launch, in every place that may have some.
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { resourcesOf, resourcesOfPackage, type Scope, type Search, sourceIn } from "../../config/resources/discover.ts";
import { typeOf } from "../../config/resources/files.ts";
import { filesOf, pathOf } from "../../config/resources/lists.ts";
import { sharedSkillsIn } from "../../config/resources/shared-skills.ts";
import { isRemote, sourceOf } from "../../config/resources/sources.ts";
import type { LoadedSettings } from "../../config/settings.ts";
import { UsageError } from "../../protocol/outcome.ts";
import { type Resource, RESOURCE_KINDS, type ResourceKind } from "../../protocol/resources.ts";
import type { Launch } from "../options.ts";

const NOUNS: Record<ResourceKind, string> = {
  extensions: "extension",
  skills: "skill",
  prompts: "prompt template",
  themes: "theme",
};

async function namedByFlag(kind: ResourceKind, given: string, { cwd, home }: Launch): Promise<Resource[]> {
  const path = pathOf(given, cwd);
  const isPackage = kind === "extensions" && (isRemote(given) || typeOf(path) === "folder");
  if (isPackage && isRemote(given)) await (await import("../packages/fetch.ts")).fetchUnlessThere(given, "", home);
  const found = isPackage
    ? await resourcesOfPackage(isRemote(given) ? given : path, { name: "temporary", base: "" }, home)
    : (await filesOf(kind, path)).map((file): Resource => {
        return { kind, path: file, source: "cli", scope: "temporary", origin: "top-level" };
      });
  if (found.length === 0) throw new UsageError(`There is no ${NOUNS[kind]} at ${isRemote(given) ? given : path}.`);
  return found;
}

function identitiesIn({ settings, base }: Scope): (string | undefined)[] {
  return (settings.packages ?? []).map((entry) => {
    try {
      return sourceOf(sourceIn(entry), base).identity;
    } catch {
      // It is reported where it is looked for.
      return undefined;
    }
  });
}

/** The project's entry for a package takes the place of the user's. */
function scopesOf({ home }: Launch, { user, project }: LoadedSettings): Scope[] {
  const users: Scope = { name: "user", base: home, settings: user, sharedSkills: [sharedSkillsIn(homedir())] };
  if (project?.standing !== "trusted") return [users];
  const [replaced, identities] = [identitiesIn(project.scope).filter(Boolean), identitiesIn(users)];
  const packages = user.packages?.filter((_, index) => !replaced.includes(identities[index]));
  return [project.scope, { ...users, settings: { ...user, packages } }];
}

/** Those of the flags, then the project's, then the user's. Each file comes once. */
export async function findResources(
  launch: Launch,
  loaded: LoadedSettings,
  listeners: Omit<Search, "home">,
): Promise<Resource[]> {
  const found: Resource[] = [];
  for (const kind of RESOURCE_KINDS)
    for (const given of launch[kind] ?? [])
      if (typeof given === "string" && !given.startsWith("builtin:"))
        found.push(...(await namedByFlag(kind, given, launch)));
  for (const scope of scopesOf(launch, loaded)) {
    const resources = await resourcesOf(scope, { home: launch.home, ...listeners });
    found.push(...resources.filter(({ kind }) => launch.discover?.[kind] !== false));
  }
  const seen = new Set<string>();
  return found.filter(({ kind, path }) => {
    const key = kind + realpathSync.native(path);
    return !seen.has(key) && seen.add(key);
  });
}

// Loads the extensions of a launch, and decides what becomes of one that is broken.
import type { Extension } from "../../api/extension.ts";
import { checkProviders } from "../../config/models-file.ts";
import type { LoadedSettings } from "../../config/settings.ts";
import type { Installable } from "../../core/install.ts";
import type { Resource } from "../../protocol/resources.ts";
import type { Additions } from "../additions.ts";
import { loadExtension } from "../extension-file.ts";
import type { Launch } from "../options.ts";
import { arranged, GUARD, namesSwitchedOff } from "./built-ins.ts";
import { addChecks } from "./checked.ts";
import { catchStrays, explain } from "./faults.ts";
import { findResources } from "./find.ts";
import { missingRules } from "./missing-rules.ts";

/** The one whose word counts most is set up last, so that it replaces the others. */
const SET_UP_ORDER: Resource["scope"][] = ["user", "project", "temporary"];

async function load(
  { path, source, scope, origin }: Resource,
  launch: Launch,
  { project }: LoadedSettings,
  failures: Additions["failures"],
): Promise<Installable> {
  const extension = await loadExtension(path, launch.home, scope === "project" ? project?.vet : undefined);
  if (scope === "project" && extension.name === GUARD) throw new Error("A project can't replace the guard.");
  if (extension.providers) await checkProviders(extension.providers, launch.home);
  const file = { info: { path, source, scope, origin }, explain: (error: unknown) => explain(error, path) };
  const own = bound(extension, launch);
  return {
    ...own,
    file,
    async setup(cairn) {
      addChecks(cairn, file.explain);
      try {
        await own.setup(cairn);
        failures.delete(path);
      } catch (error) {
        failures.set(path, file.explain(error));
        throw error;
      }
    },
  };
}

/** It may be an instance of a class. */
function bound(extension: Extension, { extensionFlags }: Launch): Extension {
  const { name, providers, host, flags, trust } = extension;
  return { name, providers, setup: (cairn) => extension.setup(cairn, extensionFlags), host, flags, trust };
}

export async function gather(launch: Launch, loaded: LoadedSettings, before?: Additions): Promise<Additions> {
  const warnings: string[] = [];
  const errors: [path: string, event: string, error: string][] = [];
  const warn = (text: string): void => void warnings.push(text);
  const { lapsed } = loaded;
  const lost = lapsed ? [`${lapsed} has changed since it was trusted. Run cairn trust, or cairn trust revoke.`] : [];
  const lose = launch.discover?.extensions === false ? undefined : (problem: string) => void lost.push(problem);
  const failures = before?.failures ?? new Map<string, string>();
  const resources = await findResources(launch, loaded, { warn, lose });
  const off = namesSwitchedOff(launch, loaded, warn);
  const files = SET_UP_ORDER.flatMap((scope) =>
    resources.filter((one) => one.kind === "extensions" && one.scope === scope),
  );

  let report = (...fault: (typeof errors)[number]): void => void errors.push(fault);
  // A program that embeds Cairn decides for itself what ends its process.
  const catches = files.length > 0 && launch.mode !== "sdk";
  if (catches && !before) catchStrays((path, error) => report(path, "the background", error));

  const extensions: Installable[] = [];
  for (const resource of files) {
    const { path } = resource;
    // One that an edit has broken goes on as it was: it may hold the rules that the user counts on.
    const earlier = before?.extensions.find(({ file }) => file?.info.path === path);
    try {
      extensions.push({
        ...(await load(resource, launch, loaded, failures)),
        standIns: earlier && [earlier],
      });
    } catch (error) {
      report(path, "load", explain(error, path));
      failures.set(path, explain(error, path));
      if (earlier) extensions.push(earlier);
      else if (off.delete(GUARD)) warn("The built-in guard is on, because an extension failed.");
    }
  }
  extensions.push(
    ...(launch.extensions ?? []).filter((given) => typeof given !== "string").map((given) => bound(given, launch)),
  );

  const others = resources.filter(({ kind }) => kind !== "extensions");
  const found: Extension = { name: "resources", setup: (cairn) => cairn.addResources(others) };
  const missing = missingRules(async () => {
    const failed = files.filter(({ path }) => failures.has(path));
    if (failed.length === 0) return lost;
    const { mayHoldRules } = await import("../../config/reach.ts");
    return [...lost, ...failed.flatMap(({ path }) => (mayHoldRules(path) ? failures.get(path)! : []))];
  });
  return {
    extensions,
    failures,
    warnings,
    reportTo(bus) {
      report = (extensionPath, event, error) => bus.emit({ type: "extension_error", extensionPath, event, error });
      for (const fault of errors) report(...fault);
      if (catches) catchStrays((path, error) => report(path, "the background", error));
    },
    applyTo: (builtIn) => [...arranged(builtIn, [found, ...extensions], off, launch), missing],
  };
}

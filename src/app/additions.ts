// What the user and the project add to the built-in extensions, or take from them. With nothing to add, no more loads.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Extension } from "../api/extension.ts";
import { sharedSkillsIn } from "../config/resources/shared-skills.ts";
import type { LoadedSettings } from "../config/settings.ts";
import type { Bus } from "../core/bus.ts";
import type { Installable } from "../core/install.ts";
import { RESOURCE_KINDS } from "../protocol/resources.ts";
import type { Launch } from "./options.ts";

/** Read once, at a launch or a reload. Whatever is set up again in between runs no file that has changed since. */
export interface Additions {
  /** In the order in which they are set up. */
  extensions: Installable[];
  /** The error of each file of which no version is set up, by its path. */
  failures: Map<string, string>;
  warnings: string[];
  /** Tells of the files that could not be loaded, and from then on of errors that nobody catches. */
  reportTo(bus: Bus): void;
  /** Switches off and replaces some of the built-in extensions, and adds the others. */
  applyTo(builtIn: Extension[]): Installable[];
}

const NONE: Additions = {
  extensions: [],
  failures: new Map(),
  warnings: [],
  reportTo() {},
  applyTo: (builtIn) => builtIn,
};

/** `before` are those in use, at a reload. */
export async function additionsFor(launch: Launch, loaded: LoadedSettings, before?: Additions): Promise<Additions> {
  const { settings, project, lapsed } = loaded;
  const isAnyNamed = [
    launch.without,
    settings.packages,
    ...RESOURCE_KINDS.flatMap((kind) => [launch[kind], settings[kind]]),
  ].some((list) => list?.length);
  const folders = [...RESOURCE_KINDS.map((kind) => join(launch.home, kind)), sharedSkillsIn(homedir())];
  const mayBeAny =
    isAnyNamed || lapsed || project?.standing === "trusted" || folders.some((folder) => existsSync(folder));
  return mayBeAny ? (await import("./loader/gather.ts")).gather(launch, loaded, before) : NONE;
}

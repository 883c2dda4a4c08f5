// Switches built-in extensions off, and replaces them, by name.
import type { Extension } from "../../api/extension.ts";
import type { LoadedSettings } from "../../config/settings.ts";
import type { Installable } from "../../core/install.ts";
import { UsageError } from "../../protocol/outcome.ts";
import type { Launch } from "../options.ts";

export const GUARD = "guard";

/** The flags that only a built-in extension obeys. Without it, they are refused and never ignored. */
function promisesOf({ checks, budget, protect, permissions }: Launch): { name: string; flag: string }[] {
  return [
    checks?.length ? { name: "tasks", flag: "--check" } : [],
    budget ? { name: "tasks", flag: "A --max flag" } : [],
    protect?.length ? { name: GUARD, flag: "--protect" } : [],
    permissions === "ask" ? { name: GUARD, flag: "--permissions ask" } : [],
  ].flat();
}

/** `-builtin:NAME` and `+builtin:NAME`: a flag has the last word, and the project's comes after the user's. */
export function namesSwitchedOff(
  launch: Launch,
  { user, project }: LoadedSettings,
  warn: (text: string) => void,
): Set<string> {
  const asked = project?.standing === "trusted" ? (project.scope.settings.extensions ?? []) : [];
  const isGranted = (entry: string): boolean => !/^[-!]builtin:guard$/.test(entry);
  if (!asked.every(isGranted)) warn(`A project can't switch off the guard: see ${project?.folder}.`);
  const entries = [
    ...(user.extensions ?? []),
    ...asked.filter(isGranted),
    ...(launch.extensions ?? []).filter((given) => typeof given === "string"),
    ...(launch.without ?? []).map((name) => `-builtin:${name}`),
  ];
  const off = new Set<string>();
  for (const [, sign, name] of entries.map((entry) => /^([-!+]?)builtin:(.+)$/.exec(entry) ?? []))
    if (name) off[sign === "-" || sign === "!" ? "add" : "delete"](name);
  // They would be started with no tool to reach them by.
  if (off.has("mcp")) off.add("mcp-servers");
  return off;
}

/** A replacement takes the place of the extension of its name, which stands in if it fails. */
export function arranged(builtIn: Extension[], added: Installable[], off: Set<string>, launch: Launch): Installable[] {
  const names = builtIn.map(({ name }) => name);
  const unknown = launch.without?.find((name) => !names.includes(name));
  if (unknown) throw new UsageError(`--without takes ${names.join(", ")}, not "${unknown}".`);
  const guard = builtIn.find(({ name }) => name === GUARD);
  const chosen = new Map<string, Installable>(
    builtIn.filter(({ name }) => !off.has(name)).map((one) => [one.name, one]),
  );
  for (const extension of added) {
    // Whatever fails may have been meant to do the guard's work.
    const standIns = [...(extension.standIns ?? []), chosen.get(extension.name), off.has(GUARD) ? guard : undefined];
    chosen.set(extension.name, { ...extension, standIns: standIns.filter((one) => one !== undefined) });
  }
  for (const { name, flag } of promisesOf(launch))
    if (builtIn.some((one) => one.name === name && one !== chosen.get(name)))
      throw new UsageError(`${flag} needs the built-in ${name} extension, which is switched off or replaced.`);
  return [...chosen.values()];
}

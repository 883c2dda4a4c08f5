import type { Tool } from "../api/tool.ts";
import { UsageError } from "../protocol/outcome.ts";
import type { Settings } from "../protocol/settings.ts";
import type { Options } from "./options.ts";
import { fits } from "./patterns.ts";

const BUILT_IN = ["read", "write", "edit", "bash", "grep", "find", "ls"];

const isChange = (item: string): boolean => /^[+-]/.test(item);

/** Plain names replace the selection among the tools in `scope`; `+name` and `-name` then change it. */
function applied(list: readonly string[] | undefined, name: string, wasOn: boolean, inScope: boolean): boolean {
  if (!list) return wasOn;
  const plain = list.filter((item) => !isChange(item));
  const isNamed = plain.some((pattern) => fits(name, pattern));
  const replaces = inScope && (plain.length > 0 || list.length === 0);
  const change = list.findLast((item) => isChange(item) && fits(name, item.slice(1)));
  return change ? change.startsWith("+") : isNamed || (wasOn && !replaces);
}

export function selectTools(all: Tool[], options: Options, settings: Settings): Tool[] {
  const unknown = options.tools?.find(
    (item) => !item.includes("*") && !all.some(({ name }) => fits(name, item.replace(/^[+-]/, ""))),
  );
  if (unknown)
    throw new UsageError(`There is no tool "${unknown}". The tools are: ${all.map(({ name }) => name).join(", ")}.`);
  return all.filter(({ name, optional }) => {
    const isBuiltIn = BUILT_IN.includes(name);
    const byDefault =
      applied(settings.defaultTools, name, !optional, isBuiltIn) && !(isBuiltIn && options.builtInTools === false);
    return (
      applied(options.tools, name, byDefault, true) && !options.excludeTools?.some((pattern) => fits(name, pattern))
    );
  });
}

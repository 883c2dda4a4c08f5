import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Extension } from "../api/extension.ts";
import type { PiFactory } from "../compat/pi/index.ts";
import { expandTilde } from "../config/home.ts";
import { messageOf, UsageError } from "../protocol/outcome.ts";
import { createModules } from "./loader/modules.ts";
import type { Launch } from "./options.ts";

async function provided(name: string, home: string): Promise<object | undefined> {
  if (name === "cairn-agent") return import("./sdk.ts");
  const { VIRTUAL_MODULES } = await import("../compat/pi/modules.ts");
  return Object.hasOwn(VIRTUAL_MODULES, name) ? VIRTUAL_MODULES[name]!(home) : undefined;
}

/** Loads a TypeScript or JavaScript file whose default export is an `Extension`, or the function of one for pi. */
export async function loadExtension(given: string, { cwd, home }: Launch): Promise<Extension> {
  const path = resolve(cwd, expandTilde(given));
  if (!existsSync(path)) throw new UsageError(`There is no extension at ${path}.`);
  const importFile = createModules({
    cacheFolder: join(home, "cache", "extensions"),
    provided: (name) => provided(name, home),
    admit() {},
  });
  const { default: exported } = await importFile(realpathSync.native(path)).catch((error: unknown) => {
    throw new UsageError(`Cannot load the extension ${path}: ${messageOf(error)}`);
  });
  if (typeof exported === "function")
    return (await import("../compat/pi/index.ts")).fromPi(exported as PiFactory, { path });
  const { name, setup } = (exported ?? {}) as Partial<Extension>;
  if (typeof setup !== "function" || typeof name !== "string")
    throw new UsageError(`${path} must export by default an object with a name and a setup(cairn) function.`);
  return exported as Extension;
}

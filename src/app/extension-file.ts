import { realpathSync } from "node:fs";
import { join } from "node:path";
import type { Extension } from "../api/extension.ts";
import type { PiFactory } from "../compat/pi/index.ts";
import { noteFile } from "./loader/faults.ts";
import { createModules, type ModuleOptions } from "./loader/modules.ts";

async function provided(name: string, home: string): Promise<object | undefined> {
  if (name === "cairn-agent") return import("./sdk.ts");
  const { VIRTUAL_MODULES } = await import("../compat/pi/modules.ts");
  return Object.hasOwn(VIRTUAL_MODULES, name) ? VIRTUAL_MODULES[name]!(home) : undefined;
}

/** Loads a TypeScript or JavaScript file whose default export is an `Extension`, or the function of one for pi. */
export async function loadExtension(path: string, home: string, vet?: ModuleOptions["admit"]): Promise<Extension> {
  const importFile = createModules({
    cacheFolder: join(home, "cache", "extensions"),
    provided: (name) => provided(name, home),
    admit(file, content) {
      vet?.(file, content);
      noteFile(file, path);
    },
  });
  const { default: exported } = await importFile(realpathSync.native(path));
  if (typeof exported === "function")
    return (await import("../compat/pi/index.ts")).fromPi(exported as PiFactory, { path });
  const { name, setup } = (exported ?? {}) as Partial<Extension>;
  if (typeof setup !== "function" || typeof name !== "string")
    throw new Error("Its default export must be an object with a name and a setup(cairn) function.");
  return exported as Extension;
}

// What a pi extension may import without having it installed.
import { lazy } from "../../api/lazy.ts";

/** `home` is Cairn's own folder. */
type Load = (home: string) => Promise<object>;

/** Loaders and `await` look for these on any module. */
const PROBED = new Set(["then", "default", "__esModule"]);

/** A name that Cairn lacks fails where it is used, and so not in a renderer that never runs. */
function moduleOf(specifier: string, exports: object | (() => object)[]): object {
  const parts: (() => object)[] = Array.isArray(exports) ? exports : [() => exports];
  return new Proxy(
    {},
    {
      get(_, name) {
        if (typeof name === "symbol" || PROBED.has(name)) return undefined;
        const part = parts.find((load) => name in load());
        if (part) return Reflect.get(part(), name) as unknown;
        throw new Error(`Cairn does not support the import ${name} from ${specifier}.`);
      },
    },
  );
}

const nothing: Load = async () => ({});
const ai: Load = () => import("./modules/ai.ts");

const PI_PACKAGES: Record<string, Load> = {
  "pi-coding-agent": async (home) => ({ ...(await import("./modules/coding-agent.ts")), getAgentDir: () => home }),
  "pi-ai": ai,
  "pi-ai/compat": ai,
  "pi-ai/models": nothing,
  "pi-ai/oauth": nothing,
  "pi-ai/providers/all": nothing,
  "pi-agent-core": nothing,
  "pi-tui": async () => (await import("./modules/tui.ts")).PARTS,
};

const TYPEBOX: Record<string, Load> = {
  typebox: lazy(() => import("typebox")),
  "typebox/value": lazy(() => import("typebox/value")),
  "typebox/compile": lazy(() => import("typebox/compile")),
};

/** From a specifier to its module. Both packages have had another name, which extensions still use. */
export const VIRTUAL_MODULES: Readonly<Record<string, Load>> = Object.fromEntries([
  ...Object.entries(PI_PACKAGES).flatMap(([name, load]) =>
    [`@earendil-works/${name}`, `@mariozechner/${name}`].map((full): [string, Load] => [
      full,
      async (home) => moduleOf(full, await load(home)),
    ]),
  ),
  ...Object.entries(TYPEBOX).flatMap(([name, load]) =>
    [name, `@sinclair/${name}`].map((full): [string, Load] => [full, load]),
  ),
]);

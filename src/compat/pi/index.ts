import type { Extension } from "../../api/extension.ts";
import { apiOf } from "./api.ts";
import { contextOf } from "./context.ts";
import { Link } from "./link.ts";
import { honourTerminate } from "./tools.ts";

/** The default export of a pi extension. */
export type PiFactory = (pi: never) => unknown;

/** The factory runs once for each session. */
export function fromPi(factory: PiFactory, { path }: { path: string }): Extension {
  async function load(cwd: string): Promise<Link> {
    const link = new Link(path, cwd);
    await factory(apiOf(link) as never);
    return link;
  }

  return {
    name: path,
    async setup(cairn) {
      const link = await load(cairn.env.cwd);
      link.attach(cairn, contextOf(link, cairn));
      honourTerminate(link, cairn);
      if (link.undrawn.size > 0 && cairn.mode === "tui") {
        const message = `${path} runs without its ${[...link.undrawn].join(", ")}, which Cairn does not support.`;
        cairn.ui.show({ method: "notify", message, notifyType: "info" });
      }
    },
  };
}

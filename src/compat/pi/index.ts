import type { Extension } from "../../api/extension.ts";
import { apiOf } from "./api.ts";
import { contextOf, screenContextOf } from "./context.ts";
import { Link } from "./link.ts";
import { honourTerminate } from "./tools.ts";

/** The default export of a pi extension. */
export type PiFactory = (pi: never) => unknown;

/** The factory runs once for each session. */
export function fromPi(factory: PiFactory, { path }: { path: string }): Extension {
  /** A run of the factory that no session has taken yet. */
  let unused: Promise<Link> | undefined;
  const load = (cwd: string): Promise<Link> =>
    (unused ??= (async () => {
      const link = new Link(path, cwd);
      await factory(apiOf(link) as never);
      return link;
    })());

  return {
    name: path,
    flags: async (cwd) => Object.fromEntries([...(await load(cwd)).flags].map(([name, { type }]) => [name, type])),
    async trust(question) {
      // A factory that throws is reported when it is set up.
      const link = await load(question.cwd).catch(() => undefined);
      for (const handler of link?.trustHandlers ?? []) {
        const event = { type: "project_trust", cwd: question.cwd };
        const { trusted, remember } = (await handler(event, screenContextOf(link!, question))) ?? {};
        if (trusted === "yes" || trusted === "no") return { trusted: trusted === "yes", remember };
      }
      return undefined;
    },
    async setup(cairn, flags = {}) {
      const link = await load(cairn.env.cwd).finally(() => (unused = undefined));
      link.attach(cairn, contextOf(link, cairn), flags);
      honourTerminate(link, cairn);
      if (link.undrawn.size > 0 && cairn.mode === "tui") {
        const message = `${path} runs without its ${[...link.undrawn].join(", ")}, which Cairn does not support.`;
        cairn.ui.show({ method: "notify", message, notifyType: "info" });
      }
    },
  };
}

// Going on without an extension's rules gives the model wider rights than the user meant, so only the user may choose it.
import type { Extension } from "../../api/extension.ts";
import { UsageError } from "../../protocol/outcome.ts";

/** Set up last, when `missing` can name all that is not in force and may hold rules. */
export const missingRules = (missing: () => Promise<string[]>): Extension => ({
  name: "missing-rules",
  async setup(cairn) {
    const names = await missing();
    if (names.length === 0) return;
    const problem = ["These are not in force, and may hold rules for the model:", ...names].join("\n");
    if (!cairn.ui.interactive) throw new UsageError(`${problem}\nNobody is there to ask, so nothing was run.`);

    let isAccepted = false;
    let asking: Promise<unknown> | undefined;
    // The session goes on, so that the fault can be mended in it. Calls that come together share one question.
    cairn.hook("authorize", async ({ by }, signal) => {
      if (isAccepted || by === "user") return undefined;
      await (asking ??= cairn.ui
        .ask({ method: "confirm", title: "Go on without these rules?", message: problem }, { signal })
        .then(({ confirmed = false }) => (isAccepted = confirmed))
        .finally(() => (asking = undefined)));
      if (isAccepted) return undefined;
      if (!signal.aborted) cairn.session.stop({ status: "completed", verdict: "blocked", reason: problem });
      return { verdict: "deny", reason: problem };
    });
  },
});

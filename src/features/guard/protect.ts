// Protected files. The sandbox locks those that exist; what a command changes all the same is put back here.
import { homedir } from "node:os";
import { relative } from "node:path";
import type { Cairn } from "../../api/extension.ts";
import type { Snapshot } from "../../api/files.ts";
import type { Action } from "../../api/tool.ts";
import { abridged } from "../../api/wording.ts";
import { messageOf } from "../../protocol/outcome.ts";
import { REGENERATED } from "./destruction.ts";
import { parseRules } from "./rules.ts";
import type { Stance } from "./stance.ts";

const MOST_NAMED = 10;
const listed = (names: string[]): string => abridged(names, MOST_NAMED).join(", ");

const mayChangeAnything = (action?: Action): boolean =>
  action !== undefined && (action.effects?.some(({ kind }) => kind === "run") ?? true);

export async function protectFiles(cairn: Cairn, stance: Stance): Promise<void> {
  const { sandbox, files, shell, outputs, cwd } = cairn.env;
  for (const { kind, pattern = "." } of parseRules(stance.rules.deny))
    if (kind === "write") await sandbox.protect(pattern.replace(/^~(?=$|[\\/])/, homedir));

  /** Kept only while a run's command or job could be at work, so that the user's own changes in between are left alone. */
  let before: { snapshot: Snapshot; paths: Set<string> } | undefined;
  const untold = new Set<string>();
  const subagents = new Set<string>();
  cairn.on("subagent_start", ({ id }) => void subagents.add(id));
  cairn.on("subagent_end", ({ id }) => void subagents.delete(id));

  async function putBack(): Promise<void> {
    if (!before) return;
    const { snapshot, paths } = before;
    if (subagents.size === 0 && !shell.jobs().some(({ running }) => running)) before = undefined;
    try {
      const added = (await sandbox.protectedPaths()).filter(
        (path) => !paths.has(path) && !REGENERATED.test(relative(cwd, path)),
      );
      const { restored, displaced } = snapshot.restore(added, () => outputs.newPath().replace(/\.txt$/, ""));
      const names = restored.map((path) => relative(cwd, path)).filter((name) => !name.includes("__pycache__"));
      for (const name of names) untold.add(name);
      if (names.length > 0)
        cairn.ui.notice(
          "warning",
          `Protected files were changed, and put back: ${listed(names)}.${displaced ? ` The changed ones are in ${displaced}.` : ""}`,
        );
    } catch (error) {
      const reason = `A protected file was changed and can't be put back: ${messageOf(error)}`;
      cairn.session.stop({ status: "completed", verdict: "blocked", reason });
      throw new Error(reason);
    }
  }

  // A check is a command too, so whatever ran before it has been put back by then.
  cairn.hook("authorize", async (action) => {
    if (!mayChangeAnything(action)) return;
    await putBack();
    if (before) return;
    const paths = await sandbox.protectedPaths();
    const snapshot = await files.snapshot(stance.isSandboxed ? [] : paths);
    // Another agent's command may have started meanwhile.
    before ??= { paths: new Set(paths), snapshot };
  });
  cairn.hook("result", async ({ action, result }) => {
    if (mayChangeAnything(action)) await putBack();
    if (untold.size === 0) return undefined;
    const text = `These files are protected, so your changes to them were undone: ${listed([...untold])}. Reach the goal by changing other files.`;
    untold.clear();
    return { ...result, content: [...result.content, { type: "text", text }] };
  });
  // Between runs a change is the user's, even if a dev server is still up.
  cairn.on("agent_settled", () => {
    const done = putBack();
    before = undefined;
    return done;
  });
  cairn.onClose(async () => {
    await shell.close();
    await putBack();
  });
}

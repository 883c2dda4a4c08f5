import { applyUsersEdit } from "../../features/tasks/edits.ts";
import { asMarkdown, asMermaid, asText } from "../../features/tasks/export.ts";
import { boardOf, restsOnFiles } from "../../features/tasks/graph.ts";
import { type State, Store } from "../../features/tasks/state.ts";
import { UsageError } from "../../protocol/outcome.ts";
import { NOTE_KINDS, type TaskBoard, type UserEdit } from "../../protocol/tasks.ts";
import { projectJournal } from "../../system/journal.ts";
import { createProject } from "../../system/project/project.ts";
import { terminalText } from "../../view/terminal-text.ts";
import { type Flags, oneOf } from "../flags.ts";
import { print } from "../print.ts";
import type { Invocation } from "../subcommands.ts";

const USAGE = `Use one of:
  cairn tasks [--json | markdown | mermaid]
  cairn tasks add TEXT [--id ID] [--check CMD] [--needs ID,ID]
  cairn tasks note TEXT [--kind ${NOTE_KINDS.join("|")}]
  cairn tasks edit ID [TEXT] [--check CMD] [--needs ID,ID] [--kind KIND]
  cairn tasks reopen ID
  cairn tasks drop ID [WHY]`;

const VIEWS = new Map<string, (board: TaskBoard) => string>([
  ["list", (board) => terminalText(asText(board))],
  ["json", (board) => JSON.stringify(board)],
  ["markdown", asMarkdown],
  ["mermaid", asMermaid],
]);

function editOf(verb: string, words: string[], flags: Flags, state: State): UserEdit {
  const [id = "", ...rest] = words;
  const text = rest.join(" ") || undefined;
  if ((flags.check?.length ?? 0) > 1) throw new UsageError("A task has one check. Join commands with &&.");
  const fields = { check: flags.check?.[0], needs: flags.needs };
  const kind = oneOf("kind", flags.kind, NOTE_KINDS);
  const isEntry = !state.tasks.has(id) && /^[nc]\d+$/.test(id);
  switch (verb) {
    case "add":
      return { type: "add_task", taskId: flags.id, text: words.join(" "), ...fields };
    case "note":
      return { type: "add_ledger_entry", text: words.join(" "), kind };
    case "edit":
      return isEntry
        ? { type: "edit_ledger_entry", entryId: id, text, kind }
        : { type: "edit_task", taskId: id, text, ...fields };
    case "reopen":
      return { type: "edit_task", taskId: id, reopen: true };
    case "drop":
      return isEntry ? { type: "drop_ledger_entry", entryId: id } : { type: "drop_task", taskId: id, text };
    default:
      throw new UsageError(`cairn tasks has no "${verb}". ${USAGE}`);
  }
}

export async function run({ flags, words: [verb = "list", ...words], launch }: Invocation): Promise<number> {
  const { home, cwd } = launch;
  const store = new Store(projectJournal(home, cwd));
  const view = VIEWS.get(flags.json && verb === "list" ? "json" : verb);
  if (view) {
    const scan = restsOnFiles(store.state) ? await createProject({ cwd, home }).scan() : undefined;
    await print(`${view(boardOf(store.state, scan?.fingerprint))}\n`);
  } else {
    const id = await applyUsersEdit(store, editOf(verb, words, flags, store.state));
    await print(`${flags.json ? JSON.stringify({ id }) : terminalText(id)}\n`);
  }
  return 0;
}

// Goes back to an earlier point of the session, in the same file or in a new one.
import type { Entry } from "../../protocol/entries.ts";
import { callsOf, textOf, typedText } from "../../protocol/messages.ts";
import { describeCall } from "../../view/describe.ts";
import { mark, muted, paint } from "./paint.ts";
import { choose, pick, type Row } from "./picker.ts";
import { line } from "./text.ts";
import type { Ui } from "./ui.ts";
import { t } from "./words.ts";

type Filter = "all" | "noTools" | "userOnly";

const LABEL_LENGTH = 200;
const DEEPEST_INDENT = 10;
const brief = (text: string): string => line(text.slice(0, LABEL_LENGTH));

/** A call is listed by its result, so that going back to it keeps that. */
function labelsOf(entries: Entry[], filter: Filter): Map<string, string> {
  const [labels, calls] = [new Map<string, string>(), new Map<string, string>()];
  for (const entry of entries) {
    if (entry.type === "compaction" && filter !== "userOnly") labels.set(entry.id, muted(`◆ ${brief(entry.summary)}`));
    if (entry.type !== "message") continue;
    const { id, message } = entry;
    if (message.role === "user") labels.set(id, `${paint("accent", "▌")} ${brief(typedText(message))}`);
    else if (filter === "userOnly") continue;
    else if (message.role === "assistant") {
      const asked = callsOf(message);
      for (const call of asked) calls.set(call.id, describeCall(call.name, call.arguments));
      if (asked.length === 0 && textOf(message.content).trim()) labels.set(id, `  ${brief(textOf(message.content))}`);
    } else if (message.role === "toolResult" && filter === "all")
      labels.set(id, muted(`• ${brief(calls.get(message.toolCallId) ?? message.toolName)}`));
  }
  return labels;
}

/** Only a fork indents, so a long conversation stays at the margin. `current` is the row that the session is at. */
export function treeRows(
  entries: Entry[],
  leafId: string | null,
  filter: Filter,
): { rows: Row<string>[]; current: number } {
  const labels = labelsOf(entries, filter);
  const names = new Map(entries.flatMap((entry) => (entry.type === "label" ? [[entry.targetId, entry.label]] : [])));
  const nearest = new Map<string | null, string | undefined>();
  const children = new Map<string | undefined, string[]>();
  for (const { id, parentId } of entries) {
    const parent = nearest.get(parentId);
    nearest.set(id, labels.has(id) ? id : parent);
    if (labels.has(id)) children.set(parent, [...(children.get(parent) ?? []), id]);
  }
  const rows: Row<string>[] = [];
  const waiting: { id: string; lead: string; rail: string }[] = [];
  const visit = (parent: string | undefined, rail: string): void => {
    const ids = children.get(parent) ?? [];
    const isFork = ids.length > 1 && rail.length < 2 * DEEPEST_INDENT;
    for (const [index, id] of ids.toReversed().entries()) {
      const [lead, onward] = !isFork ? ["", ""] : index === 0 ? ["└ ", "  "] : ["├ ", "│ "];
      waiting.push({ id, lead: rail + lead, rail: rail + onward });
    }
  };
  visit(undefined, "");
  for (let next; (next = waiting.pop());) {
    const { id, lead, rail } = next;
    const aside = [paint("warning", line(names.get(id) ?? "")), id === nearest.get(leafId) ? mark("active") : ""];
    rows.push({ value: id, label: muted(lead) + labels.get(id)!, aside: aside.join(" ").trim() });
    visit(id, rail);
  }
  return { rows, current: rows.findIndex(({ value }) => value === nearest.get(leafId)) };
}

export async function chooseInTree(ui: Ui): Promise<void> {
  const { entries, leafId } = await ui.connection.send({ type: "get_entries" });
  for (let filter: Filter = "all"; ;) {
    const { rows, current } = treeRows(entries, leafId, filter);
    const picked = await pick(ui.screen, {
      title: t("The conversation goes back to here. Your files don't."),
      rows: () => rows,
      selected: Math.max(0, current),
      search: {},
      keys: [
        ["app.tree.filter.userOnly", t("yours only")],
        ["app.tree.filter.noTools", t("no tools")],
      ],
    });
    if (!picked?.key)
      return ui.giveBack(picked?.value && (await ui.connection.send({ type: "branch", entryId: picked.value })).text);
    const wanted: Filter = picked.key === "app.tree.filter.userOnly" ? "userOnly" : "noTools";
    filter = filter === wanted ? "all" : wanted;
  }
}

export async function chooseFork(ui: Ui): Promise<void> {
  const { messages } = await ui.connection.send({ type: "get_fork_messages" });
  const rows = messages.map(({ entryId, text }) => ({ value: entryId, label: brief(text) }));
  const title = t("Start a new session from an earlier message");
  const entryId = await choose(ui.screen, title, rows, { search: {}, selected: rows.length - 1 });
  if (entryId) ui.giveBack((await ui.connection.send({ type: "fork", entryId })).text);
}

import type { Subagent } from "../../protocol/subagents.ts";
import { isAtWork } from "../../view/subagents.ts";
import { subagentLine } from "./dock.ts";
import { pick } from "./picker.ts";
import type { Ui } from "./ui.ts";
import { t } from "./words.ts";

export async function chooseSubagent(ui: Ui): Promise<unknown> {
  const { view, connection } = ui;
  const picked = await pick(ui.screen, {
    title: t("Subagents"),
    rows: () => view.subagents.map((subagent) => ({ value: subagent, label: subagentLine(subagent, Date.now()) })),
    selected: Math.max(0, view.subagents.findIndex(isAtWork)),
    keys: [["app.agents.stop", t("stop")]],
  });
  if (!picked?.value) return;
  const { id: subagentId, view: own } = picked.value;
  if (picked.key) return connection.send({ type: "stop_subagent", subagentId });
  ui.watch(own ? picked.value : ((await connection.send({ type: "get_subagent", subagentId })) as Subagent));
}

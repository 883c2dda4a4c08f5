import type { Panel, PanelAction } from "../../protocol/panels.ts";
import { known } from "../i18n/index.ts";
import { send } from "../state/api.ts";
import { ask, type Values } from "../state/ask.ts";

export const submit = (id: string, { command }: PanelAction, values: Values = {}): Promise<unknown> =>
  send(id, { ...command, ...values });

export async function perform(id: string, action: PanelAction): Promise<unknown> {
  const { label, fields, confirm } = action;
  if (!fields && !confirm) return submit(id, action);
  const run = (values: Values): Promise<unknown> => submit(id, action, values);
  return ask({
    title: known(label),
    message: confirm && known(confirm),
    fields,
    accept: known(fields && !label.endsWith("…") ? "Save" : label),
    run,
  });
}

/** For the kinds that hold several things. */
export function sizeOf(panel: Panel): number | undefined {
  if (panel.kind === "list") return panel.rows.length;
  if (panel.kind === "graph") return panel.nodes.length;
  return panel.kind === "diff" ? panel.files.length : undefined;
}

export const hasContent = (panel: Panel): boolean => sizeOf(panel) !== 0;

export const isLive = (panel: Panel): boolean => panel.kind === "image" && panel.live !== undefined;

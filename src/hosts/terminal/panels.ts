// Draws any panel that a feature publishes, and carries out its actions.
import { messageOf } from "../../protocol/outcome.ts";
import type { Field, Panel, PanelAction, PanelRow } from "../../protocol/panels.ts";
import { askText } from "./ask-text.ts";
import { drawBody } from "./body.ts";
import { layOutGraph, rowLabel } from "./graph.ts";
import { muted, paint, toned } from "./paint.ts";
import { byWidth, choose, confirm, pick, type Row } from "./picker.ts";
import type { Screen } from "./screen.ts";
import { line, safe, wrap } from "./text.ts";
import type { Ui } from "./ui.ts";
import { known, t } from "./words.ts";

type Values = Record<string, string | boolean>;

const said = (text: string): string => line(known(text));
const actionRow = (action: PanelAction): Row<PanelAction> => ({
  value: action,
  label: paint("accent", said(action.label)),
});

async function askField(screen: Screen, field: Field, value: Values[string]): Promise<Values[string] | undefined> {
  const { input, options = [], placeholder } = field;
  const title = said(field.label);
  if (input === "toggle") return !value;
  if (input !== "choice") return askText(screen, { title, input, placeholder, value: String(value) });
  const rows = options.map((option) => ({ value: option, label: said(option) }));
  return choose(screen, title, rows, { selected: Math.max(0, options.indexOf(String(value))) });
}

function fieldRow(field: Field, value: Values[string]): Row<Field> {
  const shown =
    typeof value === "boolean" ? t(value ? "Yes" : "No") : field.input === "secret" ? value && "••••" : said(value);
  return {
    value: field,
    label: `${said(field.label)}${field.required ? "*" : ""}: ${shown || muted(field.placeholder ? `(${line(field.placeholder)})` : "")}`,
  };
}

/** A form stays open, with what was typed, until its command is taken. */
async function fillIn({ screen, connection }: Ui, { label, command, fields = [] }: PanelAction): Promise<void> {
  const values: Values = Object.fromEntries(
    fields.map(({ name, input, value = "" }) => [name, input === "toggle" ? value === "true" : value]),
  );
  let [selected, problem] = [0, ""];
  for (;;) {
    const rows: Row<Field | "save">[] = fields.map((field) => fieldRow(field, values[field.name]!));
    rows.push({ value: "save", label: paint("accent", t("Save")) });
    const body = (width: number): string[] => (problem ? wrap(toned("bad", safe(problem)), width) : []);
    const chosen = await choose(screen, said(label), rows, { selected, body, cancel: t("back") });
    if (!chosen) return;
    const field = chosen === "save" ? fields.find(({ name, required }) => required && values[name] === "") : chosen;
    if (field) {
      values[field.name] = (await askField(screen, field, values[field.name]!)) ?? values[field.name]!;
      selected = fields.indexOf(field) + 1;
      continue;
    }
    try {
      await connection.send({ ...command, ...values });
      return;
    } catch (error) {
      problem = known(messageOf(error));
    }
  }
}

async function perform(ui: Ui, action: PanelAction): Promise<void> {
  if (action.confirm && !(await confirm(ui.screen, safe(known(action.confirm))))) return;
  await (action.fields ? fillIn(ui, action) : ui.connection.send(action.command));
}

async function openRow(ui: Ui, row: PanelRow): Promise<void> {
  const { text, detail, badge, actions = [] } = row;
  const body = byWidth((width) => [
    ...wrap(safe(text), width),
    ...(detail ? wrap(muted(safe(known(detail))), width) : []),
  ]);
  const rows = actions.length > 0 ? () => actions.map(actionRow) : undefined;
  const picked = await pick(ui.screen, {
    title: rowLabel({ ...row, text: row.id, badge }),
    body,
    rows,
    cancel: t("back"),
  });
  if (picked?.value) await perform(ui, picked.value);
}

const isListed = ({ kind }: Panel): boolean => kind === "list" || kind === "graph";

function rowsOf(panel: Panel): Row<PanelRow | PanelAction>[] {
  const actions = [...(panel.kind === "form" ? [panel.submit] : []), ...(panel.actions ?? [])].map(actionRow);
  if (panel.kind === "list") return [...panel.rows.map((row) => ({ value: row, label: rowLabel(row) })), ...actions];
  if (panel.kind !== "graph") return actions;
  return [...layOutGraph(panel.nodes).map(({ node, label }) => ({ value: node, label })), ...actions];
}

/** It follows the panel as it changes. */
export async function openPanel(ui: Ui, key: string, cancel?: string): Promise<void> {
  const current = (): Panel | undefined => ui.view.panels.find((each) => each.key === key)?.panel;
  let drawn: { panel: Panel; body(width: number): string[]; rows: ReturnType<typeof rowsOf> } | undefined;
  const latest = (): NonNullable<typeof drawn> => {
    const panel = current() ?? drawn!.panel;
    if (drawn?.panel !== panel)
      drawn = { panel, body: byWidth((width) => (isListed(panel) ? [] : drawBody(panel, width))), rows: rowsOf(panel) };
    return drawn;
  };
  for (let selected = 0; current();) {
    const { panel, rows } = latest();
    const hasRows = rows.length > 0 || isListed(panel);
    const picked = await pick(ui.screen, {
      title: said(panel.title),
      body: (width) => latest().body(width),
      rows: hasRows ? () => latest().rows : undefined,
      selected,
      cancel,
    });
    const value = picked?.value;
    if (!value) return;
    selected = Math.max(
      0,
      latest().rows.findIndex((row) => row.value === value),
    );
    await ("command" in value ? perform(ui, value) : openRow(ui, value));
  }
}

export async function choosePanel(ui: Ui): Promise<void> {
  const rows = (): Row<string>[] =>
    ui.view.panels.map(({ key, panel }) => ({ value: key, label: said(panel.title), aside: muted(`/${line(key)}`) }));
  for (let selected = 0; ;) {
    const key = (await pick(ui.screen, { title: t("Tasks and changes"), rows, selected }))?.value;
    if (key === undefined) return;
    selected = rows().findIndex(({ value }) => value === key);
    await openPanel(ui, key, t("back"));
  }
}

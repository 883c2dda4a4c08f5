// What stands around the transcript: alerts, dialogs, statuses, widgets and panels. None of it is in the log.
import type { EventOf, NumberedEvent } from "../protocol/events.ts";
import type { View } from "../protocol/view.ts";
import { alertOf } from "./events.ts";
import { moveCall } from "./transcript.ts";

const MAX_ALERTS = 50;

export function addAlert(view: View, event: NumberedEvent): void {
  const alert = alertOf(event);
  if (!alert) return;
  view.alerts = [...view.alerts.slice(1 - MAX_ALERTS), { ...alert, seq: event.seq, position: view.items.length }];
}

export function showRequest(view: View, request: EventOf<"extension_ui_request"> & { seq: number }): void {
  switch (request.method) {
    case "notify":
      return addAlert(view, request);
    case "setStatus": {
      const { statusKey: key, statusText: text } = request;
      view.statuses = withKey(view.statuses, key, text ? { key, text } : undefined);
      return;
    }
    case "setWidget": {
      const { widgetKey: key, widgetLines: lines, widgetPlacement: placement = "aboveEditor" } = request;
      view.widgets = withKey(view.widgets, key, lines && { key, lines, placement });
      return;
    }
    case "setTitle":
      view.title = request.title;
      return;
    case "set_editor_text":
      view.editorText = { text: request.text, seq: request.seq };
      return;
    case "setLook":
      view.look = { ...view.look, ...request.look };
      return;
    case "quit":
      return;
    default: {
      const { type: _type, seq: _seq, ...dialog } = request;
      view.dialogs = [...view.dialogs, dialog];
      if (!dialog.subagentId) moveCall(view, dialog.toolCallId, ["requested"], { state: "awaiting" });
    }
  }
}

export function showPanel(view: View, { key, panel }: EventOf<"panel">): void {
  view.panels = withKey(view.panels, key, panel && { key, panel });
}

export function clearDisplays(view: View): void {
  view.statuses = [];
  view.widgets = [];
  view.panels = [];
  view.title = view.look = view.editorText = undefined;
}

export function closeDialog(view: View, id: string): void {
  const callId = view.dialogs.find((dialog) => dialog.id === id && !dialog.subagentId)?.toolCallId;
  view.dialogs = view.dialogs.filter((dialog) => dialog.id !== id);
  if (!view.dialogs.some((dialog) => dialog.toolCallId === callId && !dialog.subagentId))
    moveCall(view, callId, ["awaiting"], { state: "requested" });
}

/** Sets a key where it stands, adds it at the end, or removes it. Lists, because any text can be a key. */
function withKey<Row extends { key: string }>(list: Row[], key: string, row: NoInfer<Row> | undefined): Row[] {
  if (!row) return list.filter((old) => old.key !== key);
  const index = list.findIndex((old) => old.key === key);
  return index < 0 ? [...list, row] : list.with(index, row);
}

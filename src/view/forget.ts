// For a holder of a view that never draws old rows, and so need not grow with the session.
import type { View } from "../protocol/view.ts";
import { isAtWork } from "./subagents.ts";

function renumber(view: View, by: number): void {
  view.openCalls = view.openCalls.map((index) => index + by);
  view.alerts = view.alerts.map((alert) => ({ ...alert, position: alert.position + by }));
}

/** Drops all that the log can give again. Returns false, and drops nothing, while a call is open. */
export function forgetRows(view: View): boolean {
  if (view.openCalls.length > 0) return false;
  renumber(view, -view.items.length);
  view.items = [];
  view.subagents = view.subagents.map((row) => (isAtWork(row) ? row : { ...row, view: undefined }));
  return true;
}

export function restoreRows(view: View, forgotten: View["items"]): void {
  renumber(view, forgotten.length);
  view.items = [...forgotten, ...view.items];
}

import type { Notice } from "./entries.ts";
import type { Approval } from "./permissions.ts";

/** Waits for an `extension_ui_response`. `timeout` is in milliseconds. */
export type Dialog = { title: string; timeout?: number } & (
  | { method: "select"; options: string[]; approval?: Approval }
  | { method: "confirm"; message: string }
  | { method: "input"; placeholder?: string }
  | { method: "editor"; prefill?: string }
);

/** Needs no answer. A missing text clears its key. In the terminal, statuses, widgets and a `Look` may hold colour codes. */
export type Display =
  | { method: "notify"; message: string; notifyType?: Notice["level"] }
  | { method: "setStatus"; statusKey: string; statusText?: string }
  | { method: "setWidget"; widgetKey: string; widgetLines?: string[]; widgetPlacement?: "aboveEditor" | "belowEditor" }
  | { method: "setTitle"; title: string }
  | { method: "set_editor_text"; text: string }
  | { method: "setLook"; look: Look }
  /** Asks the host to end, as if the user had left. */
  | { method: "quit" };

export const isDialog = (request: Dialog | Display): request is Dialog =>
  ["select", "confirm", "input", "editor"].includes(request.method);

/** How the terminal is drawn. A key that is left out stays as it is, and `null` brings its default back. */
export interface Look {
  workingMessage?: string | null;
  /** With no frames, nothing is drawn. */
  workingIndicator?: { frames?: string[]; intervalMs?: number } | null;
  hiddenThinkingLabel?: string | null;
  theme?: string | null;
}

/** Empty when the dialog was dismissed, timed out or had nobody to answer it. */
export interface DialogAnswer {
  value?: string;
  confirmed?: boolean;
}

/** `good` is kept for what Cairn itself has checked. */
export type Tone = "plain" | "muted" | "active" | "good" | "warning" | "bad";

export interface Field {
  name: string;
  label: string;
  input: "line" | "lines" | "secret" | "choice" | "toggle";
  value?: string;
  options?: string[];
  placeholder?: string;
  required?: boolean;
}

/** A button. It sends `command`, with the values of `fields` added under their names. */
export interface PanelAction {
  label: string;
  command: { type: string } & Record<string, unknown>;
  fields?: Field[];
  /** A question to put before sending. */
  confirm?: string;
}

export interface PanelRow {
  id: string;
  text: string;
  badge?: string;
  tone?: Tone;
  detail?: string;
  actions?: PanelAction[];
}

export interface Picture {
  data: string;
  mimeType: string;
}

/** What the user does on a live picture. `x` and `y` are shares of its width and height, and `by` is in pixels. */
export type Gesture =
  | { kind: "down" | "move" | "up"; x: number; y: number }
  | { kind: "scroll"; x: number; y: number; by: number }
  /** Such as `Enter` or `Shift+Tab`. */
  | { kind: "key"; key: string }
  | { kind: "text"; text: string };

/** Pictures are fetched, and not sent as events, so that they cost nothing while nobody looks. */
export interface Live {
  /** Sent with `seen`, the last `serial`. It answers with a `LiveFrame`. */
  watch: PanelAction["command"];
  /** Present while the user is in control. Sent with `gestures`. */
  input?: PanelAction["command"];
  /** The model wrote what is shown, and so can learn what is typed there. */
  isModels?: boolean;
}

/** Without `picture`, nothing has changed. */
export interface LiveFrame {
  caption?: string;
  picture?: Picture & { serial: number };
}

export type PanelBody =
  | { kind: "text"; text: string; tone?: Tone }
  | { kind: "list"; rows: PanelRow[] }
  /** `at` is when the change was begun, in milliseconds since 1970. */
  | { kind: "diff"; files: { path: string; patch: string }[]; at?: number }
  | { kind: "graph"; nodes: (PanelRow & { needs: string[] })[] }
  | ({ kind: "image"; caption?: string; live?: Live } & Picture)
  | { kind: "form"; submit: PanelAction };

/** Features draw nothing: they publish this, and every screen draws it. */
export type Panel = PanelBody & { title: string; actions?: PanelAction[] };

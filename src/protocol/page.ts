// What passes between the page and its server, besides the commands and events of a session.
import type { NumberedEvent } from "./events.ts";
import type { ImageBlock } from "./messages.ts";
import type { Model } from "./models.ts";
import type { Verdict } from "./outcome.ts";
import type { View } from "./view.ts";

/** `elsewhere`: another process has the session, so this server can't know how its run is going. */
export type Presence = "asleep" | "awake" | "elsewhere";
/** `undone`: its changes were put back after the latest run, whose verdict no longer describes the files. */
export type Standing = "idle" | "running" | "waiting" | "elsewhere" | "failed" | "interrupted" | "undone" | Verdict;

/** The parts of a view that are not in the log. */
export type Preview = Partial<Pick<View, "model" | "thinkingLevel" | "context" | "permissions" | "panels">>;

export interface SessionSummary {
  id: string;
  cwd: string;
  /** Its name, or else the start of its first prompt. */
  title: string;
  updatedAt: number;
  standing: Standing;
  /** A run settled while nobody was looking. */
  unread?: boolean;
}

export interface SearchHit {
  id: string;
  excerpt: string;
}

export interface Overview {
  /** Where the server was started. */
  cwd: string;
  userHome: string;
  models: Model[];
  /** With none configured, the names of the running ones that a session would take. */
  found?: string[];
  /** They may bring models, which only a session can tell. */
  hasExtensions?: boolean;
  /** Why no session can start, such as a broken settings file. */
  problem?: string;
}

export interface Folder {
  path: string;
  parent?: string;
  folders: { name: string; path: string }[];
}

export type Attachment = { name: string } & (ImageBlock | { type: "text"; text: string });

/** Which session a tab shows, and whether anybody can see the tab. */
export interface Watch {
  id?: string;
  isVisible: boolean;
}

export type Push =
  | { type: "sessions"; sessions: SessionSummary[] }
  /** Replaces all that the tab knows of the session. Sequence numbers start again from it. */
  | { type: "snapshot"; id: string; view: View; presence: Presence }
  /** Follows the snapshot of a session that has no child. */
  | { type: "preview"; id: string; preview: Preview }
  | { type: "events"; id: string; events: NumberedEvent[] }
  | { type: "missing"; id: string; reason: string }
  | { type: "pulse" };

/** The server says something this often, so that a tab can tell silence from a dead connection. */
export const PULSE_MS = 5000;
export const SOCKET_PROTOCOL = "cairn";
export const MAX_ATTACHMENT_MB = 16;

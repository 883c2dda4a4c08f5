import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { SessionRecord } from "../../protocol/events.ts";
import type { Attachment, Folder, Overview, Preview, SearchHit, SessionSummary } from "../../protocol/page.ts";
import type { Level } from "../../protocol/permissions.ts";
import type { Subagent } from "../../protocol/subagents.ts";

export interface SessionAddress {
  id: string;
  cwd: string;
}

/** Sessions on disk. Reading needs no child, and works while another process has the session. */
export interface SessionStore {
  list(): Promise<SessionSummary[]>;
  search(query: string): Promise<SearchHit[]>;
  /** A session that has no file yet is blank. */
  read(session: SessionAddress): { record: SessionRecord; isHeld: boolean };
  /** With the transcript that its log holds. */
  readSubagent(id: string, subagentId: string): Subagent;
  rename(id: string, name: string): void;
  remove(id: string): void;
  /** Gives the id of the copy. */
  fork(id: string): string;
  exportHtml(id: string): string;
}

/** All that the server needs of the machine. A `UsageError` from any of it is shown to the user. */
export interface Backend {
  sessions: SessionStore;
  /** Starts `cairn --mode rpc` on the session. */
  spawn(session: SessionAddress): ChildProcessWithoutNullStreams;
  /** What that child would show. */
  preview(session: SessionRecord): Promise<Preview>;
  /** The level that the user last chose for each session, which its next child starts with. */
  levels: Map<string, Level>;
  /** The ids of sessions whose timers have newly come due. */
  dueSessions(): string[];
  overview(): Promise<Overview>;
  folder(path: string): Promise<Folder>;
  createFolder(parent: string, name: string): Promise<Folder>;
  completeFile(cwd: string, query: string): Promise<string[]>;
  attachment(name: string, bytes: Buffer): Promise<Attachment>;
  isToken(token: string): boolean;
  unread: { has(id: string): boolean; set(id: string, isUnread: boolean): void };
}

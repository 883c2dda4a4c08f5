import { existsSync } from "node:fs";
import { join } from "node:path";
import { SessionLog } from "../../core/log/session-log.ts";
import { SESSION_VERSION, type SessionHeader } from "../../protocol/entries.ts";
import { UsageError } from "../../protocol/outcome.ts";
import type { Subagent } from "../../protocol/subagents.ts";
import { MEMORY_STORE, SessionFile } from "../../system/session-file.ts";
import { subagentFolderOf } from "../../system/session-folder.ts";
import { viewOf } from "../../view/reduce.ts";
import { loggedSubagents, startIn } from "../../view/subagents.ts";
import { peekAt } from "../sessions.ts";

/** For parents that have no file. They are kept with the parent's log, which outlives a reload. */
const IN_MEMORY = new WeakMap<SessionLog, Map<string, SessionLog>>();

/** The logs of one session's subagents. They are in a folder beside its file, where no list of sessions looks. */
export class ChildLogs {
  private readonly parent: SessionLog;
  private readonly inMemory: Map<string, SessionLog>;

  constructor(parent: SessionLog) {
    this.parent = parent;
    this.inMemory = IN_MEMORY.get(parent) ?? new Map<string, SessionLog>();
    IN_MEMORY.set(parent, this.inMemory);
  }

  /** Unused on every branch, and by a child whose parent died before it had logged the start. */
  newId(): string {
    const used = new Set(this.parent.outline.entries.map((entry) => startIn(entry)?.id));
    for (let number = 1; ; number++) {
      const id = `a${number}`;
      if (!used.has(id) && !existsSync(this.fileOf(id) ?? "")) return id;
    }
  }

  /** As the parent's log has it. */
  find(id: string): Subagent {
    const all = loggedSubagents(this.parent.outline.branch);
    const row = all.find((subagent) => subagent.id === id);
    if (row) return row;
    const others = all.length > 0 ? `There are: ${all.map((other) => other.id).join(", ")}.` : "None has been started.";
    throw new UsageError(`There is no subagent ${JSON.stringify(id)}. ${others}`);
  }

  /** For one that is not at work. */
  withView(row: Subagent): Subagent {
    const { header, branch: entries } = this.read(row.id);
    const queue = { steering: [], followUp: [] };
    const view = viewOf({ id: header.id, file: row.file, cwd: header.cwd, thinkingLevel: "off", entries, queue }, 0);
    return { ...row, ...(!row.end && { isCutOff: true }), view };
  }

  /** For reading only. Empty if the log is gone. */
  read(id: string): SessionLog {
    const file = [this.fileOf(id), this.fileBeforeFork(id)].find((path) => path && existsSync(path));
    const entries = file ? peekAt(file).entries : [];
    return this.inMemory.get(id) ?? new SessionLog(MEMORY_STORE, this.headerOf(id), entries, "stored");
  }

  open(id: string): SessionLog {
    const file = this.fileOf(id);
    if (!file) return this.inMemory.set(id, this.read(id)).get(id)!;
    const store = new SessionFile(file).lock();
    try {
      return new SessionLog(store, this.headerOf(id), this.read(id).entries, existsSync(file) ? "stored" : "new");
    } catch (error) {
      store.close();
      throw error;
    }
  }

  fileOf(id: string): string | undefined {
    return this.parent.file && join(subagentFolderOf(this.parent.file), `${id}.jsonl`);
  }

  /** A fork goes on with a copy of its original's subagent. */
  private fileBeforeFork(id: string): string | undefined {
    const file = this.parent.outline.branch.map(startIn).findLast((start) => start?.id === id)?.file;
    return file?.endsWith(join(subagentFolderOf(".jsonl"), `${id}.jsonl`)) ? file : undefined;
  }

  private headerOf(id: string): SessionHeader {
    const { header, file } = this.parent;
    const timestamp = new Date().toISOString();
    return {
      type: "session",
      version: SESSION_VERSION,
      id: `${header.id}-${id}`,
      timestamp,
      cwd: header.cwd,
      parentSession: file,
    };
  }
}

export function storedSubagent(sessionFile: string, id: string): Subagent {
  const logs = new ChildLogs(peekAt(sessionFile));
  return logs.withView(logs.find(id));
}

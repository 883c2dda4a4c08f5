import { existsSync, rmSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { expandTilde } from "../config/home.ts";
import type { SessionAddress, SessionStore } from "../hosts/server/backend.ts";
import type { SessionRecord } from "../protocol/events.ts";
import { UsageError } from "../protocol/outcome.ts";
import type { SearchHit, SessionSummary } from "../protocol/page.ts";
import type { Subagent } from "../protocol/subagents.ts";
import { claim } from "../system/lock.ts";
import { createOutputs } from "../system/outputs.ts";
import { createProject, storeFolderOf } from "../system/project/project.ts";
import { isUndone, type LoggedUndo, readUndos } from "../system/project/undo-log.ts";
import { SessionFile } from "../system/session-file.ts";
import {
  projectSessionFolder,
  sessionFilesIn,
  sessionFilesOfAllProjects,
  sessionIdOf,
  subagentFolderOf,
} from "../system/session-folder.ts";
import { storedSubagent } from "./children/logs.ts";
import { htmlOf, recordOfFile } from "./export.ts";
import type { Launch } from "./options.ts";
import { Sessions } from "./sessions.ts";
import { excerptIn, type Skimmed, summaryOf } from "./skim.ts";

const MAX_HITS = 100;

/** A lock that is there may be a dead process's, and claiming it is the way to find out. */
function isHeld(file: string): boolean {
  if (!existsSync(`${file}.lock`)) return false;
  const claimed = claim(file);
  if ("release" in claimed) claimed.release();
  return "heldBy" in claimed;
}

/** The sessions of every project, for the lists of the page, the terminal and editors. */
export class StoredSessions implements SessionStore {
  readonly chosenFolder: string | undefined;
  /** Sessions whose lock is held by a child of this server, or is about to be. */
  readonly own = new Set<string>();
  private readonly home: string;
  private skimmed = new Map<string, { stamp: string; summary?: Skimmed }>();
  private files = new Map<string, string>();

  constructor({ home, cwd }: Launch, folder: string | undefined) {
    this.home = home;
    this.chosenFolder = folder && resolve(cwd, expandTilde(folder));
  }

  fileOf(id: string): string | undefined {
    const known = this.files.get(id);
    return known && existsSync(known) ? known : this.allFiles().find((file) => sessionIdOf(file) === id);
  }

  /** With a project, only its folder is looked in. */
  async list(project?: string): Promise<SessionSummary[]> {
    const [skimmed, files]: [typeof this.skimmed, typeof this.files] = [new Map(), new Map()];
    const summaries: SessionSummary[] = [];
    const undos = new Map<string, LoggedUndo[]>();
    for (const file of project ? this.filesOf(project) : this.allFiles()) {
      const { mtimeMs = 0, size } = statSync(file, { throwIfNoEntry: false }) ?? {};
      const stamp = `${mtimeMs} ${size}`;
      let known = this.skimmed.get(file);
      if (known?.stamp !== stamp) known = await setImmediate({ stamp, summary: summaryOf(file, mtimeMs) });
      skimmed.set(file, known);
      if (!known.summary || files.has(known.summary.id)) continue;
      const { ranAt, isFork, ...summary } = known.summary;
      const { id, cwd } = summary;
      files.set(id, file);
      if (!undos.has(cwd)) undos.set(cwd, this.undosIn(cwd));
      if (isUndone(undos.get(cwd)!, { id, ranAt, isFork })) summary.standing = "undone";
      else if (summary.standing === "interrupted" && !this.own.has(id) && isHeld(file)) summary.standing = "elsewhere";
      summaries.push(summary);
    }
    [this.skimmed, this.files] = [skimmed, files];
    return summaries.sort((a, b) => b.updatedAt - a.updatedAt);
  }

  async search(query: string): Promise<SearchHit[]> {
    const hits: SearchHit[] = [];
    for (const { id } of await this.list()) {
      const file = this.files.get(id);
      const excerpt = await setImmediate(file && excerptIn(file, query));
      if (excerpt && hits.push({ id, excerpt }) === MAX_HITS) break;
    }
    return hits;
  }

  read({ id, cwd }: SessionAddress): { record: SessionRecord; isHeld: boolean } {
    const file = this.fileOf(id);
    if (file) return { record: recordOfFile(file), isHeld: isHeld(file) };
    const queue = { steering: [], followUp: [] };
    return { record: { id, cwd, thinkingLevel: "off", entries: [], queue }, isHeld: false };
  }

  readSubagent(id: string, subagentId: string): Subagent {
    return storedSubagent(this.existing(id), subagentId);
  }

  rename(id: string, name: string): void {
    const { log } = this.sessionsIn(this.home).open(this.existing(id));
    try {
      log.append({ type: "session_info", name });
    } finally {
      log.close();
    }
  }

  remove(id: string): void {
    const file = this.fileOf(id);
    if (!file) return;
    const store = new SessionFile(file).lock();
    try {
      const summary = summaryOf(file, 0);
      rmSync(file);
      rmSync(subagentFolderOf(file), { recursive: true, force: true });
      if (summary) rmSync(createOutputs(this.home, summary).folder, { recursive: true, force: true });
    } finally {
      store.close();
    }
  }

  fork(id: string): string {
    const { cwd, file, entries } = recordOfFile(this.existing(id));
    const { log } = this.sessionsIn(cwd).create({ cwd, parentSession: file }, entries);
    log.close();
    return log.header.id;
  }

  exportHtml(id: string): string {
    return htmlOf(recordOfFile(this.existing(id)));
  }

  filesOf(project: string): string[] {
    return sessionFilesIn(this.chosenFolder ?? projectSessionFolder(this.home, project));
  }

  private undosIn(cwd: string): LoggedUndo[] {
    const place = { cwd, home: this.home };
    return createProject(place).undoStamp() > 0 ? readUndos(storeFolderOf(place)) : [];
  }

  private existing(id: string): string {
    const file = this.fileOf(id);
    if (!file) throw new UsageError("This session has nothing in it yet.");
    return file;
  }

  private sessionsIn(cwd: string): Sessions {
    return new Sessions({ cwd, home: this.home }, this.chosenFolder);
  }

  private allFiles(): string[] {
    return this.chosenFolder ? sessionFilesIn(this.chosenFolder) : sessionFilesOfAllProjects(this.home);
  }
}

import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { expandTilde } from "../config/home.ts";
import { loadSettings } from "../config/settings.ts";
import { parseHeader, type ParsedLog, parseLog } from "../core/log/parse.ts";
import { SessionLog } from "../core/log/session-log.ts";
import { type Entry, SESSION_VERSION, type SessionHeader } from "../protocol/entries.ts";
import { UsageError } from "../protocol/outcome.ts";
import { linesOf, MEMORY_STORE, SessionFile } from "../system/session-file.ts";
import {
  projectSessionFolder,
  sessionFileName,
  sessionFilesIn,
  sessionFilesOfAllProjects,
  sessionIdOf,
} from "../system/session-folder.ts";
import type { Launch, SessionChoice } from "./options.ts";

export interface OpenedLog {
  log: SessionLog;
  warning?: string;
}

const readLog = (file: string): ParsedLog => parseLog(linesOf(file), file);

/** For reading only. It takes no lock, so it works while another process has the session. */
export function peekAt(file: string): SessionLog {
  const { header, entries } = readLog(file);
  return new SessionLog({ ...MEMORY_STORE, file }, header, entries, "stored");
}

/** The folder that a flag or a setting has chosen for sessions, if one has. */
export async function sessionDirOf({ home, cwd, approve, sessionDir }: Launch): Promise<string | undefined> {
  return sessionDir ?? (await loadSettings(home, cwd, approve)).settings.sessionDir;
}

/** A version 4 UUID. It is no secret, and node:crypto would add 3 MB to every launch. */
function newSessionId(): string {
  return "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replaceAll("x", () => Math.floor(Math.random() * 16).toString(16));
}

function cwdOf(file: string): string | undefined {
  try {
    const [line = ""] = linesOf(file);
    return parseHeader(line, file).cwd;
  } catch {
    // A file that can't be opened must not be passed over in favour of an older one: opening it says what is wrong.
    return undefined;
  }
}

/** Finds, opens and creates the sessions of one launch. */
export class Sessions {
  private readonly launch: Pick<Launch, "cwd" | "home" | "session">;
  private readonly chosenFolder: string | undefined;

  constructor(launch: Pick<Launch, "cwd" | "home" | "session">, folder: string | undefined) {
    this.launch = launch;
    this.chosenFolder = folder && resolve(launch.cwd, expandTilde(folder));
  }

  choose(choice: SessionChoice): OpenedLog {
    const { cwd } = this.launch;
    if (choice.kind === "open") return this.open(choice.session);
    if (choice.kind === "fork") {
      const parentSession = this.find(choice.session);
      return this.create({ cwd, id: choice.id, parentSession }, readLog(parentSession).entries);
    }
    const id = choice.kind === "id" ? choice.id : undefined;
    const stored = choice.kind === "continue" || choice.kind === "id" ? this.latest(id) : undefined;
    return stored ? this.open(stored) : this.create({ cwd, id });
  }

  /** The file of the project's most recent session, or of the one with this id. */
  latest(id?: string): string | undefined {
    const { cwd } = this.launch;
    return sessionFilesIn(this.folderFor(cwd)).find(
      (file) => (id === undefined || sessionIdOf(file) === id) && (cwdOf(file) ?? cwd) === cwd,
    );
  }

  create(facts: Pick<SessionHeader, "cwd" | "parentSession"> & { id?: string }, entries: Entry[] = []): OpenedLog {
    const { cwd, parentSession, id = newSessionId() } = facts;
    if (!/^[a-z0-9]([\w.-]{0,126}[a-z0-9])?$/i.test(id))
      throw new UsageError(
        `A session id has up to 128 letters, digits, dots, dashes and underscores, and starts and ends with a letter or digit: not "${id}".`,
      );
    const header: SessionHeader = {
      type: "session",
      version: SESSION_VERSION,
      id,
      timestamp: new Date().toISOString(),
      cwd,
      parentSession,
    };
    const isKept = this.launch.session?.kind !== "memory";
    const store = isKept ? new SessionFile(join(this.folderFor(cwd), sessionFileName(header))) : MEMORY_STORE;
    return { log: new SessionLog(store, header, entries, "new") };
  }

  open(session: string): OpenedLog {
    const store = new SessionFile(this.find(session)).lock();
    try {
      const { header, entries, damagedLines } = readLog(store.file);
      const lines = `${damagedLines.length > 1 ? "Lines" : "Line"} ${damagedLines.slice(0, 10).join(", ")}`;
      const warning =
        damagedLines.length > 0
          ? `${lines} of ${store.file} could not be read whole. Every whole record is kept.`
          : undefined;
      return { log: new SessionLog(store, header, entries, "stored"), warning };
    } catch (error) {
      store.close();
      throw error;
    }
  }

  /** The file that a path, an id or the start of an id names. Symlinks are resolved, so that one file has one lock. */
  find(session: string): string {
    const { cwd, home } = this.launch;
    const path = resolve(cwd, expandTilde(session));
    const isPath = /[\\/]|\.jsonl$/.test(session);
    if (isPath && existsSync(path)) return realpathSync(path);
    for (const list of isPath || !session
      ? []
      : [() => sessionFilesIn(this.folderFor(cwd)), () => sessionFilesOfAllProjects(home)]) {
      const similar = list().filter((file) => sessionIdOf(file).startsWith(session));
      const file =
        similar.find((candidate) => sessionIdOf(candidate) === session) ??
        (similar.length === 1 ? similar[0] : undefined);
      if (file) return realpathSync(file);
      if (similar.length > 1)
        throw new UsageError(`${similar.length} sessions have an id that starts with "${session}". Give more of it.`);
    }
    throw new UsageError(`There is no session "${session}".`);
  }

  private folderFor(cwd: string): string {
    return this.chosenFolder ?? projectSessionFolder(this.launch.home, cwd);
  }
}

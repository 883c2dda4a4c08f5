import type { Protection } from "../protocol/permissions.ts";
import type { Job } from "./shell.ts";

/** The network that commands have to themselves. Only bubblewrap gives them one. */
export interface OwnNetwork {
  /** The ports of the host's 127.0.0.1 that lead into it now. */
  ports: number[];
  holds(job: Job): boolean;
}

export type Access =
  /** The project, its repository, the session's temporary folder and the package caches. */
  | "write"
  /** Outside the project. A write may be approved. */
  | "read"
  /** May be read, and no approval lets it be written: git's hooks and config, protected files, saved output. */
  | "locked"
  /** No approval lets it be read or written: Cairn's home and credentials. */
  | "hidden";

/** One policy, which the operating system holds commands to and which file tools are to obey. */
export interface Sandbox {
  /** Found out on the first call, which takes some milliseconds, so don't ask at launch. */
  protection(): Protection;
  /** For a path from `files.resolve`. The answer holds whatever the protection. */
  accessTo(path: string): Access;
  /** Locks what matches, and all below it. A glob starts from the project; one with no `/` matches at any depth. */
  protect(glob: string): Promise<void>;
  /** The files and folders that those globs match now. */
  protectedPaths(): Promise<string[]>;
  /**
   * Shows a file or folder that is out of sight, read-only: a skill in Cairn's home, or something in the host's
   * `/tmp` that the user named. The path is absolute and the host's own. Credentials stay hidden.
   */
  allowReading(path: string): void;
  /**
   * Whether, given `escalate: "network"`, the command only downloads packages with the network, and runs their
   * scripts without it. That depends on its text alone, so one approval can stand for all such commands.
   */
  isInstall(command: string): Promise<boolean>;
  network(): Promise<OwnNetwork>;
  /** Whether a port of the host is known to be listened on, and only by programs that started after a time. */
  isListenerNew(port: number, since: number): Promise<boolean>;
}

export interface RunOptions {
  signal?: AbortSignal;
  /** When it passes, the command goes on as a job. */
  timeoutMs?: number;
  /** Return at once, and leave the command running as a job. */
  background?: boolean;
  /**
   * Lifts one limit of the sandbox for this command: `"network"`, or a resolved folder to write to. Neither grants the
   * other or shows anything hidden. A command that `sandbox.isInstall` has the network only while it downloads.
   */
  escalate?: string;
  /** In the sandbox, the command can write only to temporary folders and caches. With none, this does nothing. */
  readOnly?: boolean;
  /** Called with new output, split on whole characters. While a returned promise is pending, no more is read. */
  onOutput?(text: string): void | Promise<void>;
}

export interface Job {
  id: number;
  command: string;
  /** The file that its output goes to. Empty if none could be made. */
  log: string;
  /** A command with which the model can stop it. */
  stopCommand: string;
  /** In milliseconds since 1970. */
  startedAt: number;
  running: boolean;
  /** Resolves when its last process is gone. */
  ended: Promise<{ exitCode?: number }>;
  stop(): Promise<void>;
}

export interface CommandResult {
  ending: "exited" | "aborted" | "timeout" | "background";
  /** 128 + the signal for a command that one killed. Absent if it has not exited by itself. */
  exitCode?: number;
  /** Standard output and error in the order written. Of a long output, only both ends. */
  output: string;
  /** Holds all of the output, where `output` doesn't. */
  fullOutputPath?: string;
  /** What is still running. */
  job?: Job;
  /** For the model: that the sandbox probably stopped the command and how to ask, or what was disarmed. */
  remarks?: string[];
}

/** No process that a shell starts outlives Cairn, however Cairn ends. */
export interface Shell {
  /** As the model should hear it, such as `bash` or `PowerShell`. */
  readonly name: string;
  run(command: string, options?: RunOptions): Promise<CommandResult>;
  /** For what the user typed: as in their terminal, with no sandbox and all variables. `jobs` leaves out what it starts. */
  runAsUser(command: string, options: RunOptions): Promise<CommandResult>;
  jobs(): readonly Job[];
  /** Ends every command and job. */
  close(): Promise<void>;
}

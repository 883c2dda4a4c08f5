// All that the terminal needs of the machine and the configuration. The session itself is behind the connection.
import type { ImageBlock } from "../../protocol/messages.ts";
import type { Model } from "../../protocol/models.ts";
import type { SessionSummary } from "../../protocol/page.ts";
import type { Settings } from "../../protocol/settings.ts";
import type { Answer, Language, SetupState } from "../../protocol/setup.ts";

/** A theme file's colours by role, with its variables resolved. */
export type ThemeColours = Record<string, string | number>;

export interface Preferences {
  settings: Settings;
  /** `keybindings.json`. */
  keys: Record<string, string | string[]>;
  /** Why a file was passed over. */
  problems: string[];
}

export interface Setup {
  readonly state: SetupState;
  start(): Promise<void>;
  answer(answer: Answer): Promise<void>;
  /** Stops the work in hand, or else returns to the previous screen. */
  back(): void;
  /** Has the session use what was saved. */
  apply(): Promise<void>;
}

export interface Machine {
  /** The newest first. */
  sessions(scope: "project" | "all"): Promise<(SessionSummary & { file: string })[]>;
  renameSession(id: string, name: string): void;
  removeSession(id: string): void;
  /** What the user typed in this project's latest sessions, oldest first. */
  history(): string[];
  /** The project's paths that hold the query. */
  searchFiles(query: string): Promise<string[]>;
  /** The paths that start with this, as a shell completes them. */
  completePath(start: string): Promise<string[]>;
  /** Has the terminal to itself until it resolves. */
  editOutside(text: string): Promise<string>;
  /** Whether a clipboard program took it. */
  copy(text: string): Promise<boolean>;
  paste(): Promise<ImageBlock | string | undefined>;
  themes(): Promise<{ themes: Map<string, ThemeColours>; problems: string[] }>;
  saveSettings(values: Settings): Promise<void>;
  setup(): Promise<Setup>;
  /** The models to cycle through. Empty if none were chosen. */
  scopedModels(): Model[];
  /** For this session and later ones. */
  saveScopedModels(names: string[]): Promise<void>;
  /** Asks through a dialog of the session, unless the answer would make no difference. */
  askForTrust(): Promise<"changed" | "same" | "needless" | "overruled">;
  /** The providers in `auth.json`. */
  savedKeys(): Promise<string[]>;
  removeKey(provider: string): Promise<void>;
}

export interface Surroundings {
  version: string;
  language: Language;
  userHome: string;
  /** Read afresh at each call. */
  preferences(): Promise<Preferences>;
  /** Nothing if the session is not on disk. */
  resumeCommand(): string | undefined;
  /** Loaded on first need. */
  machine(): Promise<Machine>;
}

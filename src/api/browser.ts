import type { Gesture, Picture } from "../protocol/panels.ts";

/** Where a host is: on this machine, on a network around it, or anywhere else. */
export type Reach = "machine" | "private" | "public";

export interface ConsoleLine {
  /** An `event` is something that the model would not notice otherwise, such as a dialog. */
  level: "error" | "warning" | "log" | "event";
  text: string;
}

/** Decides for one window, which makes no connection that this has not admitted. */
export interface Doorkeeper {
  /** The request waits for the answer. Its host must then be where the answer says. A `navigation` moves a whole tab. */
  admit(url: string, kind: "navigation" | "request"): Promise<Reach | undefined>;
  /** Answers for `PROJECT_FILES`. `path` is decoded. */
  file(path: string): Promise<{ status: number; body: Uint8Array | string; name?: string; location?: string }>;
  /** How to answer a page's `confirm()`. */
  confirms(): boolean;
  log(line: ConsoleLine): void;
}

/** It belongs to one document, and is of no use once that is gone. */
export interface PageElement {
  origin: string;
  click(): Promise<void>;
  fill(text: string): Promise<void>;
  press(key: string): Promise<void>;
  select(option: string): Promise<void>;
  upload(name: string, bytes: Buffer): Promise<void>;
}

/** One browser process. Everything is about its newest tab. Calls may wait for ever on a page that hangs. */
export interface BrowserWindow {
  readonly url: string;
  readonly isOpen: boolean;
  /** Who has the profile that was asked for, so that an empty one is used. */
  readonly profileHolder: string | undefined;
  /** Closes popups. Resolves when the page begins to arrive, with its HTTP status. */
  go(url: string): Promise<number | undefined>;
  back(): Promise<void>;
  /** False if the page is stuck for some seconds. */
  answers(): Promise<boolean>;
  /** Leaves the page, drops every connection, and forgets what was admitted. */
  leave(): Promise<void>;
  /** What is still loading, of all that began after a time. */
  loading(since: number): "page" | "parts" | undefined;
  /** `links` are as the page wrote them. */
  outline(): Promise<{ title: string; lines: string[]; links: string[] }>;
  /** By a ref of the latest outline, a label or a CSS selector. Without one, what has the focus. */
  find(target?: string): Promise<PageElement | undefined>;
  /** Runs only if the page is on `origin`. */
  evaluate(origin: string, code: string): Promise<unknown>;
  screenshot(): Promise<Picture>;
  /** The latest picture. They are taken only while somebody keeps asking. */
  watch(): Promise<(Picture & { serial: number }) | undefined>;
  perform(gesture: Gesture): Promise<void>;
  /** What the password fields hold. */
  passwords(then: "keep" | "clear"): Promise<string[]>;
  /** Makes logins that would end with the process outlast it. */
  keepLogins(): Promise<void>;
  close(): Promise<void>;
}

export interface BrowserDriver {
  /** Without a profile's name, nothing is kept. */
  launch(profile: string | undefined, doorkeeper: Doorkeeper): Promise<BrowserWindow>;
  /** Looks the name up, which tells its owner: ask only about a host that may be contacted. */
  reachOf(url: string): Promise<Reach>;
}

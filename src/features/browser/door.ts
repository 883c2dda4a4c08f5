// Decides where the pages of one window may connect.
import type { BrowserDriver, Reach } from "../../api/browser.ts";
import type { Environment } from "../../api/environment.ts";
import { ownServerOf, serverOn } from "../../api/own-pages.ts";
import { portOf, siteOf } from "../../api/sites.ts";
import type { Browsing } from "../../api/tool.ts";
import type { Questions } from "./questions.ts";

/**
 * Each has a browser of its own. `project` has the pages that the model wrote. `local` has the machine's other servers,
 * which keep their logins but may well be serving the model's code too. `web` has everything else.
 */
export type Realm = "project" | "local" | "web";

export interface Surroundings {
  env: Environment;
  driver: BrowserDriver;
  questions: Questions;
  isUserInControl(): boolean;
  /** For the model. `subject` came from a page, and `reason` did not. */
  refused(subject: string, reason: string): void;
}

/** Only for an address that may be contacted, since its name is looked up. */
export async function placeOf(url: string, { env, driver }: Surroundings): Promise<{ realm: Realm; reach: Reach }> {
  if (await ownServerOf(url, env)) return { realm: "project", reach: "machine" };
  const reach = await driver.reachOf(url);
  if (reach !== "machine") return { realm: "web", reach };
  return { realm: (await serverOn(portOf(url), env)) ? "project" : "local", reach };
}

const ELSEWHERE = "It is kept apart from this page. browser.open can open it.";
const isLoopback = (site: string): boolean => /(^|\.)localhost(:|$)|^127(\.\d+){3}(:|$)/.test(site);

export class Door {
  readonly realm: Realm;
  /** The sites that a tab may be on. */
  private readonly visited = new Set<string>();
  /** The sites that any page may contact, for the rest of the session. */
  private readonly granted = new Set<string>();
  /** By site, and by origin. A refusal stands until the next `open`, so that a page that retries asks nobody again. */
  private readonly answers = new Map<string, Promise<string | undefined>>();
  private readonly passes = new Map<string, Promise<Reach | undefined>>();
  private readonly around: Surroundings;

  constructor(realm: Realm, around: Surroundings) {
    this.realm = realm;
    this.around = around;
  }

  /** Outside `web`, a site that was opened earlier is not open to the pages of the next. */
  mustLeaveFor(url: string): boolean {
    return this.realm !== "web" && this.visited.size > 0 && !this.visited.has(siteOf(url));
  }

  /** The address has been authorized. */
  opens(url: string): void {
    if (this.mustLeaveFor(url)) this.visited.clear();
    this.visited.add(siteOf(url));
    this.answers.clear();
    this.passes.clear();
  }

  async admit(url: string, kind: "navigation" | "request"): Promise<Reach | undefined> {
    const { origin } = new URL(url);
    if (kind === "navigation") {
      const reach = await this.judge(origin, kind);
      if (reach) this.visited.add(siteOf(url));
      if (reach) this.passes.set(origin, Promise.resolve(reach));
      return reach;
    }
    if (!this.passes.has(origin)) this.passes.set(origin, this.judge(origin, kind));
    return this.passes.get(origin);
  }

  /** Whether the model may see, or act on, a page or frame that is on this origin. */
  async shows(origin: string): Promise<boolean> {
    const denial = await this.around.questions.check({ kind: "browse", does: "read", origin });
    if (denial !== undefined) this.around.refused(origin, denial);
    return denial === undefined && (await this.admit(origin, "navigation")) !== undefined;
  }

  private async judge(origin: string, kind: "navigation" | "request"): Promise<Reach | undefined> {
    const outcome = await this.outcomeOf(origin, kind);
    if (typeof outcome !== "string") return outcome.reach;
    if (outcome) this.around.refused(origin, outcome);
    return undefined;
  }

  /** A string is the reason of a refusal. */
  private async outcomeOf(origin: string, kind: "navigation" | "request"): Promise<string | { reach: Reach }> {
    const { realm, around } = this;
    const site = siteOf(origin);
    const isOwn = (await ownServerOf(origin, around.env)) !== undefined;
    if (isOwn) return realm === "project" ? { reach: "machine" } : ELSEWHERE;
    if (realm === "web" && isLoopback(site)) return ELSEWHERE;
    const isKnown = this.visited.has(site) || this.granted.has(site);
    const isUsers = realm === "web" && around.isUserInControl();
    const does = realm === "project" || kind === "request" ? (realm === "web" ? "load" : "request") : "open";
    const denial = isKnown || isUsers ? undefined : await this.ask(does, origin);
    if (denial !== undefined) return denial;

    const place = await placeOf(origin, around);
    // An outside name that leads to this machine was approved as something that it is not.
    const isDisguised = !isLoopback(site) && !this.visited.has(site);
    if (place.reach === "machine" && (isDisguised || (place.realm === "project" && realm !== "project")))
      return ELSEWHERE;
    const isIntruding = does === "load" && place.reach === "private" && !isKnown && !isUsers;
    return (isIntruding ? await this.ask("request", origin) : undefined) ?? place;
  }

  private async ask(does: Browsing["does"], origin: string): Promise<string | undefined> {
    const { questions } = this.around;
    const effect: Browsing = { kind: "browse", does, origin };
    const key = `${does} ${siteOf(origin)}`;
    if (!this.answers.has(key)) this.answers.set(key, questions[does === "load" ? "check" : "ask"](effect));
    const denial = await this.answers.get(key);
    if (denial === undefined && does === "request") this.granted.add(siteOf(origin));
    return denial;
  }
}

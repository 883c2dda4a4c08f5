import { setTimeout as sleep } from "node:timers/promises";
import { ownServerOf } from "../../api/own-pages.ts";
import { isLocalhost, siteOf } from "../../api/sites.ts";
import type { Action, Browsing } from "../../api/tool.ts";
import { allow, allowedByRule, type Circumstances, concern, type Finding, limitsOn } from "./findings.ts";
import { carriesData, matchesSite, sitesNamedIn } from "./sites.ts";

const STARTING_MS = 10_000;
const OWN = allow("level", "It is one of the project's own pages.");

/** Why each step may need approval. Reading a page that is already open never does, nor do that page's own parts. */
const REASONS: Record<Browsing["does"], ((site: string) => string) | undefined> = {
  read: undefined,
  load: undefined,
  open: (site) => `It opens ${site} in the browser.`,
  click: (site) => `It clicks on ${site}.`,
  type: (site) => `It types on ${site}.`,
  upload: (site) => `It uploads a file to ${site}.`,
  script: (site) => `It runs a script on ${site}.`,
  request: (site) =>
    `A page wants to contact ${site}. For the rest of the session, pages could send it anything that they hold.`,
};

/** A model opens its dev server as soon as it has started it, often before it listens. */
async function becomesOwn({ env, signal }: Circumstances, origin: string): Promise<boolean> {
  const mayBeStarting = (): boolean => !signal.aborted && env.shell.jobs().some(({ running }) => running);
  for (const end = Date.now() + STARTING_MS; Date.now() < end && isLocalhost(origin) && mayBeStarting();) {
    await sleep(200);
    if (await ownServerOf(origin, env)) return true;
  }
  return false;
}

async function unruled(now: Circumstances, { does, origin, sends }: Browsing, by: Action["by"]): Promise<Finding> {
  const { env, level, userWords } = now;
  const site = siteOf(origin);
  const reason = REASONS[does]?.(site);
  if (!reason) return allow("policy", "It only reads.");
  if ((level !== "ask" || does === "open") && (await ownServerOf(origin, env))) return OWN;
  if (level !== "ask" && does === "click") return allow("level", "It clicks on a page that was allowed to open.");
  if (level === "ask" || does !== "open") return concern(reason, [`site(${site})`]);
  const isNamed = userWords().some((words) => sitesNamedIn(words).includes(site));
  if (isNamed && !(sends && carriesData(sends, userWords()))) return allow("user", `The user named ${site}.`);
  if (by === "model" && level === "auto" && (await becomesOwn(now, origin))) return OWN;
  const doubt = isNamed
    ? `It sends ${site} text of its own, in the address.`
    : `It opens ${site}, which the user has not named.`;
  return concern(doubt, [`site(${site})`]);
}

export async function assessBrowsing(now: Circumstances, effect: Browsing, by: Action["by"]): Promise<Finding[]> {
  const site = siteOf(effect.origin);
  const limits = limitsOn(now.rules, "site", (pattern) => matchesSite(pattern, site, "broad"));
  const ruled = REASONS[effect.does] && allowedByRule(now.rules, "site", (rule) => matchesSite(rule, site, "exact"));
  return [...limits, ruled ?? (await unruled(now, effect, by))];
}

import { ownServerOf } from "../../api/own-pages.ts";
import { siteOf } from "../../api/sites.ts";
import type { Browsing } from "../../api/tool.ts";
import { allow, allowedByRule, type Circumstances, concern, type Finding, limitsOn } from "./findings.ts";
import { matchesSite, sitesNamedIn } from "./sites.ts";

/** Why each step may need approval. Reading a page that is already open never does, nor do that page's own parts. */
const REASONS: Record<Browsing["does"], ((site: string) => string) | undefined> = {
  read: undefined,
  load: undefined,
  open: (site) => `It opens ${site} in the browser.`,
  click: (site) => `It clicks on ${site}.`,
  type: (site) => `It types on ${site}.`,
  upload: (site) => `It uploads a file to ${site}.`,
  script: (site) => `It runs a script on ${site}.`,
  request: (site) => `A page wants to contact ${site}, and could send it anything that the page holds.`,
};

async function unruled({ env, level, userWords }: Circumstances, { does, origin }: Browsing): Promise<Finding> {
  const site = siteOf(origin);
  const reason = REASONS[does]?.(site);
  if (!reason) return allow("policy", "It only reads.");
  const isOwn = (await ownServerOf(origin, env)) !== undefined;
  if (isOwn && (level !== "ask" || does === "open")) return allow("level", "It is one of the project's own pages.");
  if (level !== "ask" && does === "click") return allow("level", "It clicks on a page that was allowed to open.");
  if (level === "ask" || does !== "open") return concern(reason, [`site(${site})`]);
  return userWords().some((words) => sitesNamedIn(words).includes(site))
    ? allow("user", `The user named ${site}.`)
    : concern(`It opens ${site}, which the user has not named.`, [`site(${site})`]);
}

export async function assessBrowsing(now: Circumstances, effect: Browsing): Promise<Finding[]> {
  const site = siteOf(effect.origin);
  const limits = limitsOn(now.rules, "site", (pattern) => matchesSite(pattern, site, "broad"));
  const ruled = REASONS[effect.does] && allowedByRule(now.rules, "site", (rule) => matchesSite(rule, site, "exact"));
  return [...limits, ruled ?? (await unruled(now, effect))];
}

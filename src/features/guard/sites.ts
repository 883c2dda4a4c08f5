// Which sites the user has named, and which a rule is about.
import { readable, siteOf } from "../../api/sites.ts";
import { matchesWildcard } from "../../api/wildcard.ts";

const ADDRESS = /(?<![\w@./\\-])(https?:\/\/)?((?:[a-z\d-]+\.){0,20}[a-z\d-]+|\[[\da-f:]+\])(:\d{1,5})?(?!\.?[\w@-])/gi;
/** Without `https://`, `www.` or a port, only these make a name a site's. Anybody can register readme.md or setup.py. */
const PLAINLY_A_SITE =
  /^(www\..+|localhost|[\d.]{7,}|.+\.(com|org|net|edu|gov|io|dev|ai|cn|hk|tw|jp|kr|uk|de|fr|eu))$/i;

const siteIn = (text: string): string | undefined => (URL.canParse(text) ? siteOf(text) : undefined);

export function sitesNamedIn(words: string): string[] {
  return [...words.matchAll(ADDRESS)].flatMap(([, scheme, host = "", port = ""]) => {
    const isAddress = scheme || (port && !/\.[a-z]+$/i.test(host)) || PLAINLY_A_SITE.test(host);
    return (isAddress && siteIn(`http://${host}${port}`)) || [];
  });
}

const LONGEST_PLAIN_PATH = 48;
/** Such as `/docs/getting-started.html#linux`, `/v2/users/42` or `/wiki/长城`. */
const PLAIN_PATH = /^([/._#-]([A-Z]?[\p{Ll}\p{Lo}]{1,16}\d?|\d{1,4})?)*$/u;

/** Whether an address holds more than the user typed, or than a guess at a page's name would. */
export function carriesData(address: string, userWords: string[]): boolean {
  const { username, password, pathname, search, hash } = new URL(address);
  const isTyped = (text: string): boolean =>
    userWords.some((words) => words.includes(text) || words.includes(readable(text)));
  if (username + password && !isTyped(`${username}${password && ":"}${password}@`)) return true;
  const rest = readable(pathname + search + hash);
  return !isTyped(pathname + search + hash) && !(rest.length <= LONGEST_PLAIN_PATH && PLAIN_PATH.test(rest));
}

/** An allow rule is about one site, with `*` for any text. A limit also covers its subdomains and other ports. */
export function matchesSite(pattern: string, site: string, breadth: "exact" | "broad"): boolean {
  const written = pattern.replace(/^\w+:\/\/|\/.*$/g, "").toLowerCase();
  const [host = "", anyPort = ""] = written.split(/(?=:\*$)/);
  const wanted = (host.includes("*") ? host : (siteIn(`http://${host}`) ?? host)) + anyPort;
  const patterns = breadth === "exact" ? [wanted] : [wanted, `*.${wanted}`, `${wanted}:*`, `*.${wanted}:*`];
  return patterns.some((each) => matchesWildcard(each, site));
}

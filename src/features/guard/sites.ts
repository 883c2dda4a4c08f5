// Which sites the user has named, and which a rule is about.
import { siteOf } from "../../api/sites.ts";
import { matchesPieces } from "./command-patterns.ts";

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

/** An allow rule is about one site, with `*` for any text. A limit also covers its subdomains and other ports. */
export function matchesSite(pattern: string, site: string, breadth: "exact" | "broad"): boolean {
  const written = pattern.replace(/^\w+:\/\/|\/.*$/g, "").toLowerCase();
  const [host = "", anyPort = ""] = written.split(/(?=:\*$)/);
  const wanted = (host.includes("*") ? host : (siteIn(`http://${host}`) ?? host)) + anyPort;
  const patterns = breadth === "exact" ? [wanted] : [wanted, `*.${wanted}`, `${wanted}:*`, `*.${wanted}:*`];
  return patterns.some((each) => matchesPieces(each.split("*"), site));
}

// From what a model or a user writes to an address that the browser can open.
import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Environment } from "../../api/environment.ts";
import { isWithin } from "../../api/paths.ts";
import { PROJECT_FILES } from "../../api/sites.ts";

type Place = Pick<Environment, "cwd" | "files">;

/** With these, `name.ending` is a file and no site. */
const FILE = /\.(x?html?|svg|pdf|png|jpe?g|gif|webp|md|txt|json|xml|css|m?js)$/i;
const LOCAL = /^([\w.-]+\.localhost|localhost|\d+(\.\d+){3}|\[[\da-f:]+\]|[\w.-]+:\d+)(:\d+)?$/i;

/** The file behind a path of `PROJECT_FILES`, unless it or a symlink leads out of the project. */
export function fileAt(path: string, { cwd, files }: Place): string | undefined {
  const file = files.resolve(join(cwd, path));
  return isWithin(file, cwd) ? file : undefined;
}

function addressOfFile(path: string, rest: string, { cwd, files }: Place): string {
  const file = files.resolve(path);
  if (!isWithin(file, cwd)) throw new Error(`${file} is outside the project, so it is closed to the browser.`);
  return `${PROJECT_FILES}/${relative(cwd, file).split(sep).map(encodeURIComponent).join("/")}${rest}`;
}

function spelledOut(text: string, place: Place, current: string | undefined): string {
  const [, path = "", rest = ""] = /^([^?#]*)(.*)$/s.exec(text)!;
  const [first = ""] = path.split(/[/\\]/);
  if (/^file:\/\/(\/|localhost\/)/i.test(text)) return addressOfFile(fileURLToPath(path), rest, place);
  if (/^file:/i.test(text)) return addressOfFile(decodeURIComponent(path.replace(/^file:(\/\/)?/i, "")), rest, place);
  if (/^:?\d+$/.test(first)) return `http://localhost:${text.replace(/^:/, "")}`;
  if (text.startsWith("//")) return new URL(text, current ?? "https://localhost").href;
  if (LOCAL.test(first)) return `http://${text}`;
  if (/^[a-z][\w+-]+:/i.test(text)) return text;
  const isLink = current && first === "" && !isWithin(place.files.resolve(path || "/"), place.cwd);
  if (isLink) return new URL(text, current).href;
  return /^[^.].*\./.test(first) && !FILE.test(first) ? `https://${text}` : addressOfFile(path, rest, place);
}

/** `current` is the open page, against which a link such as `/about` is read. */
export function addressOf(given: string, place: Place, current: string | undefined): URL {
  const address = spelledOut(given.trim(), place, current);
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  throw new Error(`The browser opens http and https addresses and the project's files, and ${given} is none of them.`);
}

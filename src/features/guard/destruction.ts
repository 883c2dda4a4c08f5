// Recognizes, by their text, the commands that would delete what undo can't bring back.
import { join, relative } from "node:path";
import picomatch from "picomatch";
import { isWithin } from "../../api/paths.ts";
import type { Circumstances } from "./findings.ts";
import type { Places } from "./places.ts";
import type { Script, Word } from "./script.ts";
import { gitWords, isOption, operandsOf, programOf, lineOf } from "./words.ts";

/** What an install or a build makes again. */
export const REGENERATED =
  /(^|[\\/])(node_modules|dist|build|target|coverage|\.?venv|__pycache__|\.(\w+_)?cache|\.(next|nuxt|turbo|tox|gradle|svelte-kit)|[^\\/]*\.egg-info)([\\/]|$)|\.(pyc|o|class|tmp|tsbuildinfo|DS_Store)$/;
const DISCARDS_FILES =
  /^(reset .*--hard|clean(?!.* (-[a-z]*n|--dry-run))|restore(?!.* --staged)|restore .*--worktree|(checkout|switch|rm)( .*)? (-[a-z]*f|--force|--discard-changes)|checkout( .*)? (--|\.)( |$))/;
const DISCARDS_HISTORY =
  /^(stash (drop|clear)|branch .*-D|reflog (expire|delete)|gc .*--prune|prune|filter-(branch|repo))/;
const MOST_LOOKED_AT = 1000;

const literal = (text: string): Word => ({ text, kind: "literal" });

function findsOnlyRegenerated(words: Word[]): boolean {
  const names = words.filter((_, index) => /^-i?name$/.test(words[index - 1]?.text ?? ""));
  const isNegated = words.some(({ text }) => text === "!" || text === "-not");
  return names.length > 0 && !isNegated && names.every(({ text }) => REGENERATED.test(text));
}

/** The plain paths of `git restore PATHS` or `git checkout -- PATHS`, which leave all other files alone. */
function restoredBy(words: Word[]): Word[] | undefined {
  const start = /^git (restore( --)?|checkout( HEAD)? --) /.exec(lineOf(words))?.[0];
  const paths = start ? words.slice(start.trim().split(" ").length) : [];
  const isPlain = ({ text, kind }: Word): boolean => kind === "literal" && !/^[-:]|[*?[]/.test(text);
  return paths.length > 0 && paths.every(isPlain) ? paths : undefined;
}

function targetsOf(words: Word[], { parts }: Script, command: string): Word[] {
  const program = programOf(words);
  const git = lineOf(gitWords(words));
  if (DISCARDS_FILES.test(git)) return restoredBy(words) ?? [literal(".")];
  if (DISCARDS_HISTORY.test(git)) return [literal(".git")];
  if (program === "find" && words.some(({ text }) => text === "-delete") && !findsOnlyRegenerated(words)) {
    const roots = words.slice(1, words.findIndex(isOption));
    return roots.length > 0 ? roots : [literal(".")];
  }
  if (!/^(rm|unlink|shred|truncate)$/.test(program)) return [];
  return operandsOf(words).filter(({ text, kind }) => {
    const variable = kind === "computed" ? /^\$\{?(\w+)/.exec(text)?.[1] : undefined;
    if (variable === "input") return !parts.some((part) => findsOnlyRegenerated(part.words));
    return !variable || !(variable === "TMPDIR" || new RegExp(`\\b${variable}="?\\$\\(mktemp`).test(command));
  });
}

/** A glob in the last name is matched. Anything less certain stands for the whole folder that it starts from. */
async function pathsOf({ env }: Circumstances, places: Places, target: Word): Promise<string[]> {
  if (places.isLost && !target.text.startsWith("/")) return [env.cwd];
  if (target.kind === "literal") return places.pathsOf(target);
  const start = /^[^$`*?[{(]*\//.exec(target.text)?.[0] ?? "";
  const [folders, rest] = [places.pathsOf(literal(start || ".")), target.text.slice(start.length)];
  if (/[$`/(]/.test(rest)) return folders;
  const isMatch = picomatch(rest);
  const listings = folders.map(async (folder) => {
    const entries = await env.files.list(folder).catch(() => []);
    return entries.filter(({ name }) => isMatch(name)).map(({ name }) => join(folder, name));
  });
  return (await Promise.all(listings)).flat();
}

/** Whether all of it was written since the session was opened. */
async function isNew({ env: { files }, since }: Circumstances, root: string): Promise<boolean> {
  const paths = [root];
  for (const path of paths) {
    const facts = await files.stat(path).catch(() => undefined);
    if (facts?.kind === "folder") for (const { name } of await files.list(path)) paths.push(join(path, name));
    else if (facts && facts.modifiedMs < since) return false;
    if (paths.length > MOST_LOOKED_AT) return false;
  }
  return true;
}

async function isLostForGood(now: Circumstances, target: string): Promise<boolean> {
  const { cwd, project } = now.env;
  const path = isWithin(cwd, target) ? cwd : target;
  // Outside the project the sandbox stops it, or the command has had to ask for the folder.
  if (!isWithin(path, cwd) || REGENERATED.test(relative(cwd, path))) return false;
  return !(await isNew(now, path)) && !(await project.holds(path, now.signal));
}

export async function destroysUnheld(
  now: Circumstances,
  places: Places,
  words: Word[],
  script: Script,
  command: string,
): Promise<boolean> {
  for (const target of targetsOf(words, script, command)) {
    if (REGENERATED.test(target.text) && !target.text.includes("..") && places.isLost) continue;
    for (const path of await pathsOf(now, places, target)) if (await isLostForGood(now, path)) return true;
  }
  return false;
}

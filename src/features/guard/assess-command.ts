// Judges every part of a command.
import { clipped } from "../../api/clipped.ts";
import { isWithin } from "../../api/paths.ts";
import type { Effect } from "../../api/tool.ts";
import { commandRuleFor, networkRuleFor } from "./always.ts";
import { assessWrite, hidden, pathLimits } from "./assess-paths.ts";
import { catches, covers } from "./command-patterns.ts";
import { destroysUnheld } from "./destruction.ts";
import { allow, allowedByRule, type Circumstances, concern, type Finding, limitsOn } from "./findings.ts";
import { Places } from "./places.ts";
import { isReadOnly } from "./read-only.ts";
import type { RuleKind } from "./rules.ts";
import { type Part, parseScript, type Script, type Word } from "./script.ts";
import { gitWords, isLiteral, isOption, lineOf } from "./words.ts";

type Run = Extract<Effect, { kind: "run" }>;

/** A command, taken apart. */
interface Parsed extends Script {
  command: string;
  places: Places;
}

const MOST_QUOTED = 80;
const DEVICES = /^\/(dev|proc|run)(\/|$)/;
const CONTAINED = allow("sandbox", "The sandbox contains it.");
const INSTALL_ALONE = " So would the packages' scripts: run as a command of its own, an install keeps it from them.";
const READ_ONLY = allow("policy", "It only reads.");

const quoted = (words: Word[]): string => JSON.stringify(clipped(lineOf(words).replace(/\s+/g, " "), MOST_QUOTED));

/** Where a rule may or may not apply, the user decides. At `full` nobody is asked, and a deny rule still wins. */
function inDoubt(
  now: Circumstances,
  kinds: RuleKind[],
  mayApply: (pattern: string) => boolean,
  why: string,
): Finding[] {
  const [found] = kinds
    .flatMap((kind) => limitsOn(now.rules, kind, mayApply))
    .sort((a, b) => b.kind.localeCompare(a.kind));
  if (!found) return [];
  const reason = `${why}, so it can't be checked against the user's rules.`;
  const isDenied = found.kind === "deny" && now.level === "full";
  return [
    isDenied ? { kind: "deny", by: "rule", reason: `${reason} Write it more plainly.` } : { kind: "ask", reason },
  ];
}

function limitsOnScript(now: Circumstances, kinds: RuleKind[], { parts, reads, writes, places }: Parsed): Finding[] {
  const ofParts = parts.flatMap(({ words }) => {
    const certain = kinds.flatMap((kind) => limitsOn(now.rules, kind, (pattern) => catches(pattern, words) === "yes"));
    const mayApply = (pattern: string): boolean => catches(pattern, words) === "maybe";
    return [...certain, ...inDoubt(now, kinds, mayApply, `The shell computes part of ${quoted(words)}`)];
  });
  const ofPaths = (kind: "read" | "write", words: Word[]): Finding[] =>
    [...now.rules.deny, ...now.rules.ask].some((rule) => rule.kind === kind)
      ? words.flatMap((word) => places.pathsOf(word)).flatMap((path) => pathLimits(now, kind, path))
      : [];
  return [
    ...ofParts,
    ...ofPaths("read", [...reads, ...parts.flatMap(({ words }) => words.slice(1))]),
    ...ofPaths("write", writes),
  ];
}

/** With no sandbox to hide the rest, reading is harmless only in the project. */
function staysInside({ env }: Circumstances, places: Places, words: Word[]): boolean {
  const isInside = (path: string): boolean =>
    isWithin(path, env.outputs.folder) ||
    (isWithin(path, env.cwd) && /^(write|locked)$/.test(env.sandbox.accessTo(path)));
  const isPlain = (word: Word): boolean =>
    word.kind !== "computed" &&
    // PowerShell's `env:` and git's `HEAD:` are no folders, and an option may have a path joined to it.
    !/^\w{2,}:|^-\w+[~/\\]|^-\w*\.\./.test(word.text) &&
    (isLiteral(word) || !/(^|\/)\.[^/]*[*?[]/.test(word.text));
  return (
    !places.isLost &&
    places.folders.every(isInside) &&
    words.every((word) => isPlain(word) && places.pathsOf(word).every(isInside))
  );
}

/** A rule for some commands says nothing of a script that may have changed what they mean. */
function ruleCovering(now: Circumstances, kind: RuleKind, { isPlain }: Script, { words }: Part): Finding | undefined {
  return allowedByRule(now.rules, kind, (pattern) => isPlain && covers(pattern, words));
}

async function assessPart(now: Circumstances, script: Parsed, part: Part, hasNetwork: boolean): Promise<Finding> {
  const { words } = part;
  const { isPlain, places, command } = script;
  const always = (rules: string[] | undefined): string[] | undefined => (isPlain ? rules : undefined);
  if (part.isWrapper && isPlain) return READ_ONLY;
  if (isPlain && isReadOnly(part) && (now.isSandboxed || staysInside(now, places, words.slice(1)))) return READ_ONLY;

  const forNetwork = ruleCovering(now, "network", script, part);
  if (hasNetwork && now.isSandboxed) {
    const alone = (await now.env.sandbox.isInstall(lineOf(words))) ? INSTALL_ALONE : "";
    return forNetwork ?? concern(`${quoted(words)} would have the network.${alone}`, always(networkRuleFor(words)));
  }
  const ruled = ruleCovering(now, "bash", script, part) ?? (hasNetwork ? forNetwork : undefined);
  if (ruled) return ruled;

  const rule = always(commandRuleFor(words, now.isSandboxed));
  if (!now.isSandboxed) return concern(`${quoted(words)} would run with no sandbox.`, rule);
  if (gitWords(words)[0]?.text === "push") return forNetwork ?? concern(`${quoted(words)} publishes commits.`, rule);
  if (await destroysUnheld(now, places, words, script, command))
    return concern(`${quoted(words)} deletes what no checkpoint holds, so it can't be undone.`, rule);
  return now.level === "ask" ? concern(`${quoted(words)} may change files.`, rule) : CONTAINED;
}

/** The sandbox holds a redirection as it holds the rest, but bash can open a connection with one. */
function assessRedirections(now: Circumstances, { reads, writes, places }: Parsed, hasNetwork: boolean): Finding[] {
  if (now.isSandboxed && !hasNetwork && now.level !== "ask") return [];
  const isClear = (word: Word): boolean => isLiteral(word) && !DEVICES.test(word.text) && !places.isLost;
  const unclear = (word: Word): Finding[] => [concern(`It redirects to or from ${quoted([word])}.`)];
  return [
    ...reads.flatMap((word) =>
      isClear(word) && (now.isSandboxed || staysInside(now, places, [word])) ? [] : unclear(word),
    ),
    ...writes.flatMap((word) =>
      isClear(word) ? places.pathsOf(word).flatMap((path) => assessWrite(now, path)) : unclear(word),
    ),
  ];
}

/** Nobody's approval opens these, and with no sandbox the command's text is all there is to go by. */
function hiddenNamed({ env }: Circumstances, { parts, reads, writes, places }: Parsed): Finding[] {
  return [...parts.flatMap(({ words }) => words.slice(1)), ...reads, ...writes]
    .filter((word) => !isOption(word) || word.text.includes("="))
    .flatMap((word) => places.pathsOf(word))
    .filter((path) => !DEVICES.test(path) && env.sandbox.accessTo(path) === "hidden")
    .map(hidden);
}

function assessInstall(now: Circumstances, { parts }: Parsed): Finding {
  const { words } = parts.find((part) => part.words[0]!.text !== "cd")!;
  const manager = words[0]!.text === "npm" ? "npm" : "pip";
  const reason = `It installs packages with ${manager}. Only the download has the network; their scripts run without it.`;
  const ruled =
    allowedByRule(now.rules, "install", (pattern) => pattern === manager || pattern === "*") ??
    allowedByRule(now.rules, "network", (pattern) => covers(pattern, words));
  return (
    limitsOn(now.rules, "install", (pattern) => pattern === manager || pattern === "*")[0] ??
    ruled ??
    concern(reason, [`install(${manager})`])
  );
}

export async function assessCommand(now: Circumstances, { command, escalate }: Run): Promise<Finding[]> {
  const { env, level, isSandboxed, rules } = now;
  const hasNetwork = escalate === "network";
  const kinds: RuleKind[] = hasNetwork ? ["bash", "network"] : ["bash"];
  const ofFolder = escalate && !hasNetwork && isSandboxed ? assessWrite(now, escalate) : [];
  const ofEverything = kinds.flatMap((kind) => limitsOn(rules, kind, () => false));
  const blanket = allowedByRule(rules, hasNetwork && isSandboxed ? "network" : "bash", (pattern) => pattern === "*");
  const isContained = isSandboxed && !hasNetwork && level !== "ask";
  const unclear = blanket ?? (isContained ? CONTAINED : concern("What it would do can't be told from its text."));

  const parsed = parseScript(command, env.shell.name.includes("PowerShell") ? "powershell" : "posix");
  if (!parsed)
    return [...ofFolder, ...ofEverything, ...inDoubt(now, kinds, () => true, "The command can't be parsed"), unclear];
  const script = { ...parsed, command, places: new Places(env.files, env.cwd, parsed) };
  const findings = [...ofFolder, ...ofEverything, ...limitsOnScript(now, kinds, script)];
  if (hasNetwork && (await env.sandbox.isInstall(command))) return [...findings, assessInstall(now, script)];
  if (level === "full") return findings;
  if (!isSandboxed) findings.push(...hiddenNamed(now, script));
  if (blanket) return [...findings, blanket];

  const ofParts: Finding[] = [];
  for (const part of script.parts) ofParts.push(await assessPart(now, script, part, hasNetwork));
  // A part that only reads may go along with one that is allowed the network, but doesn't get it by itself.
  if (ofParts.every((found) => found === READ_ONLY)) {
    if (hasNetwork && isSandboxed) ofParts.push(concern("It would have the network."));
    else if (!script.isPlain) ofParts.push(unclear);
    else if (!isSandboxed && script.writes.length > 0) ofParts.push(concern("It would write a file with no sandbox."));
  }
  return [...findings, ...ofParts, ...assessRedirections(now, script, hasNetwork)];
}

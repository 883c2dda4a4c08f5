// The page finds the Chinese for a session's sentence by its English, so one that is reworded would quietly stay English.
import { readdirSync, readFileSync } from "node:fs";
import ts from "typescript";
import { expect, test } from "vitest";
import { ZH_SESSION } from "../../src/view/i18n/zh-session.ts";

/** The code may put the words between two slots together from this many of its strings. */
const MOST_PIECES = 4;

const letters = (text: string) => text.toLowerCase().replace(/[^a-z]/g, "");

/** A checkpoint keeps the reason for leaving a file out behind `omitted:`. */
function stringsIn(node: ts.Node): string[] {
  const found = ts.isStringLiteral(node) || ts.isTemplateLiteralToken(node) ? node.text.split(/\n|^omitted:/) : [];
  node.forEachChild((child) => void found.push(...stringsIn(child)));
  return found;
}

const piecesOf = (sources: string[]) =>
  new Set(sources.flatMap((text) => stringsIn(ts.createSourceFile("", text, ts.ScriptTarget.Latest))).map(letters));

function isSaid(english: string, pieces: Set<string>): boolean {
  const isMadeOf = (text: string, most: number): boolean =>
    text === "" ||
    (most > 0 && Array.from(text).some((_, at) => pieces.has(text.slice(at)) && isMadeOf(text.slice(0, at), most - 1)));
  return english.split(/\{\w+\}/).every((part) => isMadeOf(letters(part), MOST_PIECES));
}

test("each sentence that has a translation is still said by the code", () => {
  const files = readdirSync("src", { recursive: true, encoding: "utf8" }).filter((name) =>
    /^(?!web\W|view\Wi18n|hosts\Wterminal).*(?<!\.test)\.ts$/.test(name),
  );
  const pieces = piecesOf(files.map((name) => readFileSync(`src/${name}`, "utf8")));
  const stale = Object.keys(ZH_SESSION).filter((english) => !isSaid(english, pieces));
  expect(stale, "Reword these in src/view/i18n/zh-session.ts too").toEqual([]);
});

test("a sentence that is reworded or lengthened is noticed", () => {
  const says = (code: string) => isSaid("It changes {path}.", piecesOf([code]));
  expect(["`It changes ${a}.`", "`It alters ${a}.`", "`It changes the file ${a}.`"].map(says)).toEqual([
    true,
    false,
    false,
  ]);
});

test("a translation has the slots of its English", () => {
  const slots = (text: string) => text.match(/\{\w+\}/g)?.sort();
  for (const [english, chinese] of Object.entries(ZH_SESSION)) expect(slots(chinese), english).toEqual(slots(english));
});

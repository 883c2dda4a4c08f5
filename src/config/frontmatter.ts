import { FAILSAFE_SCHEMA, load, YAMLException } from "js-yaml";
import { readTextFile } from "./json-file.ts";

export interface Markdown {
  /** Those of the YAML between the `---` lines whose values are text, as written: `007` is no number here. */
  fields: Record<string, string | undefined>;
  body: string;
}

const FRONTMATTER = /^\s*---[^\S\n]*\n((?:[^\n]*\n)*?)---[^\S\n]*(?:\n|$)/;
/** People write `description: Use when: …` and `argument-hint: [file] [focus]`, and mean the whole line as text. */
const UNQUOTED_LINE = /^(description|argument-hint): +([^"'|>\s][^\n]*)(?=\n)(?!\n+[ \t])/gm;

/** A key at the margin, with the rest of its line and the indented lines below. */
const ENTRY = /^([\w-]+): +(\S[^\n]*(?:\n[ \t]+[^\n]*)*)/gm;

const parsed = (yaml: string): unknown => load(yaml, { schema: FAILSAFE_SCHEMA });

function isYaml(text: string): boolean {
  try {
    parsed(text);
    return true;
  } catch {
    return false;
  }
}

/** A value that is no YAML, such as a bare glob, is taken as text. The lines keep their numbers. */
const mended = (yaml: string): string =>
  yaml.replace(ENTRY, (entry, key: string, value: string) =>
    isYaml(entry) ? entry : `${key}: ${JSON.stringify(value.replace(/\s+/g, " "))}${value.replace(/[^\n]/g, "")}`,
  );

export function parseMarkdown(path: string, saved: string): Markdown {
  const text = saved.replace(/\r\n?/g, "\n");
  const [whole = "", written = ""] = FRONTMATTER.exec(text) ?? [];
  const yaml = written
    .replaceAll("\u00a0", " ")
    .replace(UNQUOTED_LINE, (_, key: string, value: string) => `${key}: ${JSON.stringify(value)}`);
  try {
    const value = /^[ \t]*[^#\s]/m.test(yaml) ? parsed(isYaml(yaml) ? yaml : mended(yaml)) : {};
    // Prose between two rules is part of the text.
    if (typeof value === "string") return { fields: {}, body: text.trim() };
    const fields = Object.entries(value ?? {}).flatMap(([key, field]) =>
      typeof field === "string" ? [[key, field.trim()]] : [],
    );
    return { fields: Object.fromEntries(fields) as Markdown["fields"], body: text.slice(whole.length).trim() };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const line = text.slice(0, text.indexOf("---")).split("\n").length + 1 + (error.mark?.line ?? 0);
    throw new Error(`${path}:${line}: this is not YAML: ${error.reason}.`);
  }
}

export const readMarkdown = async (path: string): Promise<Markdown> =>
  parseMarkdown(path, (await readTextFile(path)) ?? "");

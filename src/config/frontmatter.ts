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

export function parseMarkdown(path: string, saved: string): Markdown {
  const text = saved.replace(/\r\n?/g, "\n");
  const [whole = "", written = ""] = FRONTMATTER.exec(text) ?? [];
  const yaml = written
    .replaceAll("\u00a0", " ")
    .replace(UNQUOTED_LINE, (_, key: string, value: string) => `${key}: ${JSON.stringify(value)}`);
  try {
    const value = /^[ \t]*[^#\s]/m.test(yaml) ? load(yaml, { schema: FAILSAFE_SCHEMA }) : {};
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

import { FAILSAFE_SCHEMA, load, YAMLException } from "js-yaml";
import { readTextFile } from "./json-file.ts";

export interface Markdown {
  /** Those of the YAML between the `---` lines whose values are text, as written: `007` is no number here. */
  fields: Record<string, string | undefined>;
  body: string;
}

const FRONTMATTER = /^\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;

export function parseMarkdown(path: string, saved: string): Markdown {
  const text = saved.replace(/\r\n?/g, "\n");
  const [whole = "", yaml = ""] = FRONTMATTER.exec(text) ?? [];
  try {
    const hasFields = /^[ \t]*[^#\s]/m.test(yaml);
    const entries = Object.entries((hasFields && load(yaml, { schema: FAILSAFE_SCHEMA })) || {});
    const fields = entries.flatMap(([key, value]) => (typeof value === "string" ? [[key, value.trim()]] : []));
    return { fields: Object.fromEntries(fields) as Markdown["fields"], body: text.slice(whole.length).trim() };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const line = text.slice(0, text.indexOf("---")).split("\n").length + 1 + (error.mark?.line ?? 0);
    throw new Error(`${path}:${line}: ${error.reason}. Put a value that holds ": " in quotes.`);
  }
}

export const readMarkdown = async (path: string): Promise<Markdown> =>
  parseMarkdown(path, (await readTextFile(path)) ?? "");

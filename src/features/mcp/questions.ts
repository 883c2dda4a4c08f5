// A form that a server sends during a call, put to the user one field at a time. The model sees none of it.
import type { ElicitRequestFormParams, ElicitResult } from "@modelcontextprotocol/client";
import { clipped } from "../../api/clipped.ts";
import type { Ui } from "../../api/extension.ts";
import { mismatchOf } from "../../protocol/schema.ts";

type Value = string | number | boolean | string[];

interface Choices {
  enum?: string[];
  oneOf?: { const: string; title: string }[];
  anyOf?: { const: string; title: string }[];
}

interface Field extends Choices {
  type: string;
  title?: string;
  description?: string;
  default?: Value;
  items?: Choices;
}

/** With nobody at the screen, work goes on. */
const PATIENCE_MS = 300_000;

const choicesOf = (field: Choices = {}): string[] | undefined =>
  field.enum ?? (field.oneOf ?? field.anyOf)?.map((choice) => `${choice.const} (${choice.title})`);

function valueOf(text: string, { type }: Field): Value {
  if (type === "number" || type === "integer") return Number(text);
  if (type === "array") return text.split(/[,，]/).map((item) => item.trim());
  return type === "boolean" && /^(?:true|false|yes|no)$/i.test(text) ? /^[ty]/i.test(text) : text;
}

export async function fillIn(
  ui: Ui,
  server: string,
  form: ElicitRequestFormParams,
  signal: AbortSignal,
): Promise<ElicitResult> {
  const { properties, required = [] } = form.requestedSchema;
  const asking = { title: `The MCP server ${server} asks`, timeout: PATIENCE_MS };
  const { confirmed } = await ui.ask(
    { ...asking, method: "confirm", message: clipped(form.message, 2000) },
    { signal },
  );
  if (!confirmed) return { action: confirmed === false ? "decline" : "cancel" };

  const content: Record<string, Value> = {};
  for (const [name, field] of Object.entries(properties as Record<string, Field>)) {
    const choices = field.type === "boolean" ? ["yes", "no"] : (choicesOf(field) ?? choicesOf(field.items));
    const question = [asking.title, field.title ?? name, field.description, choices?.join(", ")]
      .filter(Boolean)
      .join("\n");
    for (let problem: string | undefined = ""; problem !== undefined;) {
      const title = `${clipped(question, 2000)}\n${problem}`.trim();
      const { value: text } = await ui.ask(
        { ...asking, method: "input", title, placeholder: field.default?.toString() },
        { signal },
      );
      if (text === undefined) return { action: "cancel" };
      const value = text.trim() ? valueOf(text.trim(), field) : field.default;
      if (value === undefined) problem = required.includes(name) ? "This one needs an answer." : undefined;
      else problem = mismatchOf(field, (content[name] = value))?.text;
      if (problem) delete content[name];
    }
  }
  return { action: "accept", content };
}

// Tools in few tokens, at several levels of detail.
import { clipped } from "../../api/clipped.ts";
import type { Tool } from "../../api/tool.ts";

interface Schema {
  type?: string | string[];
  description?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  const?: unknown;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

const DEEPEST = 3;

const oneLine = (text: string, length: number): string => clipped(text.replace(/\s+/g, " ").trim(), length);

function typeOf(schema: Schema | undefined, depth: number): string {
  if (!schema || depth > DEEPEST) return "…";
  const choices = schema.anyOf ?? schema.oneOf;
  if (schema.const !== undefined) return clipped(JSON.stringify(schema.const), 200);
  if (Array.isArray(schema.enum)) return clipped(schema.enum.map((value) => JSON.stringify(value)).join("|"), 200);
  if (Array.isArray(choices) && !schema.properties) return choices.map((choice) => typeOf(choice, depth + 1)).join("|");
  if (schema.type === "array") return `[${typeOf(schema.items, depth + 1)}]`;
  if (!schema.properties) return depth === 0 ? "{}" : [schema.type ?? "any"].flat().join("|");
  const required = [schema.required].flat();
  const fields = Object.entries(schema.properties).map(
    ([name, field]) => `${name}${required.includes(name) ? "" : "?"}: ${typeOf(field, depth + 1)}`,
  );
  return `{${fields.join(", ")}}`;
}

const signatureOf = ({ name, parameters }: Tool): string => `${name} ${typeOf(parameters, 0)}`;

export function inFull(tool: Tool): string {
  const { properties = {} }: Schema = tool.parameters;
  const fields = Object.entries(properties).flatMap(([name, field]) =>
    typeof field?.description === "string" ? `  ${name}: ${oneLine(field.description, 200)}` : [],
  );
  return [`${signatureOf(tool)} ${oneLine(tool.description, 1000)}`.trim(), ...fields].join("\n");
}

export const inOneLine = (tool: Tool): string => `${signatureOf(tool)} ${oneLine(tool.description, 120)}`.trim();

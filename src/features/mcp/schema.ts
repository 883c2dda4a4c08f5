// A server's schema, as Cairn shows and checks it. The server has the last word, so this must never refuse what it would take.
type Schema = Record<string, unknown>;

const COPIED =
  /^(?:type|description|default|enum|const|required|(?:min|max)(?:imum|Length|Items)|exclusiveM(?:in|ax)imum)$/;
/** Told to the model and not checked: a server's dialect may differ, and a pattern could take for ever. */
const HINTS = ["format", "pattern"];
/** References can multiply. Past this many, a field takes any value. */
const MOST_REFERENCES = 100;

const isSchema = (value: unknown): value is Schema => typeof value === "object" && !!value && !Array.isArray(value);

function targetOf(root: Schema, reference: string): unknown {
  const [start, ...keys] = reference.split("/").map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  return start === "#" ? keys.reduce<unknown>((inner, key) => (Object(inner) as Schema)[key], root) : undefined;
}

/** References are written out, so that arguments are described and mended like those of any tool. */
export function plainSchema(root: Schema): Schema {
  let references = 0;
  function plain(schema: unknown, within: string[]): Schema {
    if (!isSchema(schema)) return {};
    const { $ref, ...beside } = schema;
    if (typeof $ref === "string") {
      const target = within.includes($ref) || references++ >= MOST_REFERENCES ? {} : targetOf(root, $ref);
      return { ...plain(target, [...within, $ref]), ...plain(beside, within) };
    }
    const inner = (part: unknown): Schema => plain(part, within);
    const { properties, items, allOf, anyOf = schema.oneOf, additionalProperties: others } = schema;
    const result = Object.fromEntries(Object.entries(schema).filter(([key]) => COPIED.test(key)));
    const hints = HINTS.flatMap((key) => (typeof schema[key] === "string" ? `(${key} ${schema[key]})` : []));
    const said = typeof schema.description === "string" ? [schema.description] : [];
    if (hints.length > 0) result.description = [...said, ...hints].join(" ");
    if (schema.nullable && schema.type) result.type = [schema.type, "null"].flat();
    if (isSchema(properties))
      result.properties = Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, inner(field)]));
    if (others !== undefined && !schema.patternProperties) result.additionalProperties = others && inner(others);
    if (isSchema(items) && !schema.prefixItems) result.items = inner(items);
    if (Array.isArray(anyOf)) result.anyOf = anyOf.map(inner);
    if (!Array.isArray(allOf)) return result;
    return allOf.length === 1 ? { ...inner(allOf[0]), ...result } : { ...result, allOf: allOf.map(inner) };
  }
  return plain(root, ["#"]);
}

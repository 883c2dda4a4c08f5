// The client refuses a whole answer over one slip in it: every tool of a server, or the result of a call that ran.
import { isSpecType, type JSONRPCMessage } from "@modelcontextprotocol/client";

type Fields = Record<string, unknown>;

/** In these, a null is a value. */
const FREE_FORM = ["structuredContent", "properties", "$defs", "definitions", "inputRequests", "_meta"];

/** Many languages write an absent field as null. */
function dropNulls(value: unknown): void {
  if (typeof value !== "object" || !value) return;
  for (const [key, field] of Object.entries(value))
    if (field === null && !Array.isArray(value)) delete (value as Fields)[key];
    else if (!FREE_FORM.includes(key)) dropNulls(field);
}

/** Mends the message in place, before the client reads it. */
export function tidy(message: JSONRPCMessage): void {
  if (!("result" in message)) return;
  const result: Fields = message.result;
  dropNulls(result);
  if (result.nextCursor === "") delete result.nextCursor;
  // An output schema is left out, since a result that breaks it is still the result of a call that ran.
  if (Array.isArray(result.tools))
    result.tools = result.tools.map((tool: Fields | null) => ({
      ...tool,
      inputSchema: { ...(tool?.inputSchema as Fields), type: "object" },
      outputSchema: undefined,
    }));
  if (result.content !== undefined)
    result.content = [result.content]
      .flat()
      .map((block) =>
        isSpecType.ContentBlock(block)
          ? block
          : { type: "text", text: typeof block === "string" ? block : JSON.stringify(block) },
      );
}

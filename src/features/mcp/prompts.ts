// A server's prompts. The user types one as `/server:prompt first second name=value`.
import type { GetPromptResult, Prompt } from "@modelcontextprotocol/client";
import { clipped } from "../../api/clipped.ts";
import type { Cairn } from "../../api/extension.ts";
import { disarmTags } from "../../api/notes.ts";
import { messageOf } from "../../protocol/outcome.ts";
import { wordsOf } from "./entry.ts";
import { contentOf } from "./results.ts";
import type { Held } from "./servers.ts";

export function promptLine({ name, description = "", arguments: fields = [] }: Prompt): string {
  const names = fields.map((field) => `${field.name}${field.required ? "" : "?"}`);
  return `${name} {${names.join(", ")}} ${clipped(description, 120)}`.trim();
}

export function promptText({ messages }: GetPromptResult): string {
  const parts = messages.map(({ content }) => contentOf(content));
  return parts
    .map((part) => (typeof part === "string" ? part : `[${part.mimeType ?? "Binary data"} left out]`))
    .join("\n\n");
}

/** Words without a name fill the arguments in order, and the last takes all that remain. */
function valuesFor(prompt: Prompt, line: string): Record<string, string> {
  const fields = prompt.arguments ?? [];
  const [values, loose] = [new Map<string, string>(), [] as string[]];
  for (const word of wordsOf(line)) {
    const field = fields.find(({ name }) => word.startsWith(`${name}=`));
    if (field) values.set(field.name, word.slice(field.name.length + 1));
    else loose.push(word);
  }
  const open = fields.filter(({ name }) => !values.has(name));
  for (const field of open)
    if (loose.length > 0) values.set(field.name, loose.splice(0, field === open.at(-1) ? Infinity : 1).join(" "));
  if (loose.length > 0 || fields.some(({ name, required }) => required && !values.has(name)))
    throw new Error(`Those arguments don't fit: ${promptLine(prompt)}`);
  return Object.fromEntries(values);
}

/** The text is the server's, so it does not count as the user's own words. */
export async function expand(
  { ui, env }: Cairn,
  { server, link }: Held,
  name: string,
  line: string,
): Promise<{ text: string } | "handled"> {
  const caller = { signal: new AbortController().signal };
  try {
    if (!(await link.offer()).hasPrompts) throw new Error(`${server.name} has no prompts.`);
    const { prompts } = await link.request(caller, (client, options) => client.listPrompts(undefined, options));
    const prompt = prompts.find((known) => known.name === name);
    if (!prompt) throw new Error([`The prompts of ${server.name} are:`, ...prompts.map(promptLine)].join("\n"));
    const params = { name, arguments: valuesFor(prompt, line) };
    const result = await link.request(caller, (client, options) => client.getPrompt(params, options));
    return { text: disarmTags(env.keys.hide(promptText(result))) };
  } catch (error) {
    ui.show({ method: "notify", notifyType: "error", message: env.keys.hide(messageOf(error)) });
    return "handled";
  }
}

// The model reads attachments and Cairn's notes inside tags. A screen shows them without.
import type { ItemOf } from "../protocol/view.ts";

export type Attached = { kind: "file" | "skill"; name: string; text: string } | { kind: "text"; text: string };

export const untagged = (text: string): string => text.replace(/<\/?cairn:[\w-]+>\n?/g, "");

/** What a message's text attachment holds. */
export function attachedIn(text: string): Attached {
  const [opening = "", kind, quoted = ""] = /^<(file|skill) name=("(?:[^"\\\n]|\\.)*").*\n/.exec(text) ?? [];
  if (kind !== "file" && kind !== "skill") return { kind: "text", text };
  try {
    const body = text.slice(opening.length).replace(/\n<\/(file|skill)>$/, "");
    return { kind, name: JSON.parse(quoted) as string, text: body };
  } catch {
    // Piped text that only looks like a tag.
    return { kind: "text", text };
  }
}

/** A prompt as it was typed: the log keeps a skill as an attachment, and only the words after its name. */
export function typedIn({ text, attachments }: Pick<ItemOf<"user">, "text" | "attachments">): string {
  const attached = attachments.flatMap((block) => (block.type === "text" ? attachedIn(block.text) : []));
  const [command] = attached.flatMap((each) => (each.kind === "skill" ? `/skill:${each.name}` : []));
  return command && command !== text ? `${command} ${text}` : text;
}

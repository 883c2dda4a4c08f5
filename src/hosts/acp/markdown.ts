// Editors draw all text as Markdown. Only the model's reply is meant that way.
import type { ContentBlock, ToolCallContent } from "@agentclientprotocol/sdk";

export function fenced(text: string): string {
  let longest = 2;
  for (const [run] of text.matchAll(/`+/g)) longest = Math.max(longest, run.length);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text.replace(/\n$/, "")}\n${fence}`;
}

export const escaped = (line: string): string => line.replace(/[\\`*_[\]<>&~#|]/g, "\\$&");

/** One line stays prose. Several keep their layout. */
export const literal = (text: string): string => (text.trim().includes("\n") ? fenced(text) : escaped(text.trim()));

export const textBlock = (text: string): ContentBlock => ({ type: "text", text });

export const textContent = (markdown: string): ToolCallContent => ({ type: "content", content: textBlock(markdown) });

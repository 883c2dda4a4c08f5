import type { ToolServer } from "../../api/tool.ts";

/** The same for all the ways in which a model may spell a name. */
export const folded = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** The exact match, or else the only one that is spelt alike. */
export function named<Item extends { name: string }>(items: Item[], name: string): Item | undefined {
  const alike = items.filter((item) => folded(item.name) === folded(name));
  return items.find((item) => item.name === name) ?? (alike.length === 1 ? alike[0] : undefined);
}

const LONGEST_NAME = 300;

/** Splits `server.tool`, and what other agents have taught models: `mcp__server__tool`, `server_tool`, `server/tool`. */
export function addressOf(servers: ToolServer[], written: string): { server: ToolServer; tool: string } | undefined {
  const whole = written.trim().slice(0, LONGEST_NAME);
  for (const text of [whole, whole.replace(/^(?:functions\.)?(?:mcp[._:/]+)?/, "")]) {
    // No server has a dot in its name. Of the other splits, `git_hub` is tried before `git`.
    const splits = [...text.matchAll(/\.|$/g)].slice(0, 1).concat([...text.matchAll(/[_:/ -]+/g)].reverse());
    for (const { index, 0: gap } of splits) {
      const server = named(servers, text.slice(0, index));
      if (server) return { server, tool: text.slice(index + gap.length) };
    }
  }
  return undefined;
}

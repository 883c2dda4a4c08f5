// A server's entry, from what a user types.
import type { McpServerConfig } from "../../protocol/mcp.ts";
import { UsageError } from "../../protocol/outcome.ts";

/** Quotes hold words together. A backslash stays as it is, since Windows' paths are full of them. */
export function wordsOf(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|(?<![^\s=])'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|(?<![^=])'([^']*)'/g, "$1$2"));
}

export function pairsOf(lines: string[]): Record<string, string> | undefined {
  const pairs = lines.flatMap((line): [string, string][] => {
    const [, name, value = ""] = /^\s*([\w.-]+)\s*[=:](.*)$/s.exec(line) ?? [];
    // The line may be a key, so it is not quoted.
    if (!name && line.trim()) throw new UsageError("Write each variable or header as NAME=VALUE.");
    return name ? [[name, value.trim()]] : [];
  });
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

export function entryOf(target: string, values: string): McpServerConfig {
  const [[command, ...args], pairs] = [wordsOf(target), pairsOf(values.split("\n"))];
  if (/^https?:\/\//i.test(command ?? "") && args.length === 0) return { url: command, headers: pairs };
  return { command, args: args.length > 0 ? args : undefined, env: pairs };
}

// What a typed line is, when it is not words for the model.

export interface ShellCommand {
  command: string;
  excludeFromContext: boolean;
}

/** `!command`, or `!!command`, whose output the model doesn't read. A picture in Markdown starts with `![`. */
export function shellCommandIn(text: string): ShellCommand | undefined {
  const [, marks, command] = /^(!!?)(?!\[)\s*([^\s!].*)$/s.exec(text) ?? [];
  return command ? { command, excludeFromContext: marks === "!!" } : undefined;
}

/** With more words after it, a name that no command has may be a path that starts a sentence, so it is not `isSure`. */
export function slashCommandIn(text: string): { name: string; args: string; isSure: boolean } | undefined {
  const [, name, args = ""] = /^\/(\S*)\s*(.*)$/s.exec(text) ?? [];
  if (name === undefined) return undefined;
  return { name, args, isSure: name.startsWith("skill:") || (!args && /^[a-z][\w-]*$/i.test(name)) };
}

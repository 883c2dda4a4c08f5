import type { Resources } from "../api/resources.ts";
import type { SlashCommandInfo } from "../protocol/commands.ts";
import type { Resource } from "../protocol/resources.ts";
import type { Registry } from "./registry.ts";
import type { Input } from "./user-message.ts";

export function resourcesFor(registry: Registry, owner: string): Resources {
  async function tell({ owner, kind, value }: Registry["readers"][number], all: readonly Resource[]): Promise<void> {
    const added = all.filter((resource) => resource.kind === kind);
    if (added.length > 0) await registry.attempt(owner, kind, () => value(added));
  }
  return {
    async addResources(given) {
      const usual = { source: `extension:${owner}`, scope: "temporary", origin: "top-level" } as const;
      const added = given.map((resource) => ({ ...usual, ...resource }));
      registry.resources = [...registry.resources, ...added];
      for (const reader of registry.readers) await tell(reader, added);
    },
    readResources(kind, value) {
      registry.readers = [...registry.readers, { owner, kind, value }];
      return tell({ owner, kind, value }, registry.resources);
    },
    addTemplate(template) {
      registry.templates.set(template.name, template);
      // A skill is listed in the system prompt too.
      registry.revision++;
    },
  };
}

/** Splits `/name args`. The name is empty for any other text. */
export function invocationIn(text: string): [name: string, args: string] {
  const [start = "", name = ""] = /^\/(\S+)\s*/.exec(text) ?? [];
  return [name, text.slice(start.length)];
}

/** The input, with a template that it starts with filled in. */
export function expanded({ templates }: Registry, input: Input): Input {
  const [name, args] = invocationIn(input.message);
  const expansion = templates.get(name)?.expand(args);
  if (!expansion) return input;
  const added = expansion.attachment === undefined ? [] : [{ text: expansion.attachment }];
  return { ...input, message: expansion.words, attachments: [...(input.attachments ?? []), ...added] };
}

/** All that can be typed after a slash. A command hides a template of its name. */
export function commandsIn({ slashCommands, templates, installed }: Registry): SlashCommandInfo[] {
  const commands = [...slashCommands.values()].map(({ owner, value: { name, description } }): SlashCommandInfo => {
    const builtIn = { path: owner, source: "builtin", scope: "temporary", origin: "top-level" } as const;
    return { name, description, source: "extension", sourceInfo: installed.get(owner)?.info ?? builtIn };
  });
  const listed = [...templates.values()].filter(({ name, isUnlisted }) => !isUnlisted && !slashCommands.has(name));
  return [
    ...commands,
    ...listed.map(({ name, description, argumentHint, source, sourceInfo }) => {
      return { name, description, argumentHint, source, sourceInfo };
    }),
  ];
}

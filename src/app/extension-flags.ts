// Loaded only for a command line with a flag that Cairn doesn't know, which may be an extension's.
import type { ExtensionFlags } from "../api/extension.ts";
import { loadSettings } from "../config/settings.ts";
import { additionsFor } from "./additions.ts";
import { FLAGS, optionsOf, type ParsedLine, parseFlags } from "./flags.ts";
import { subcommandIn } from "./subcommands.ts";
import { launchOf } from "./workspace.ts";

const nameIn = (word: string): string | undefined => /^--([a-z][\w-]*)(=|$)/i.exec(word)?.[1];

/** Asks the extensions for their flags, and parses the line again. A flag that none has is refused as before. */
export async function parseWithExtensions(argv: string[]): Promise<ParsedLine & { extensionFlags?: ExtensionFlags }> {
  const unknown = argv.flatMap((word) => nameIn(word) ?? []).filter((name) => !Object.hasOwn(FLAGS, name));
  const { flags, words } = parseFlags(argv.map((word) => (unknown.includes(nameIn(word)!) ? "" : word)));
  if (subcommandIn(argv, words.find(Boolean))) return parseFlags(argv);

  const launch = launchOf(optionsOf(flags), { mode: "print", interactive: false });
  const { extensions } = await additionsFor(launch, await loadSettings(launch.home, launch.cwd, launch.approve));
  const declared: Record<string, { type: "boolean" | "string" }> = {};
  for (const extension of extensions)
    // One that is broken is reported when it is set up.
    for (const [name, type] of Object.entries((await extension.flags?.(launch.cwd).catch(() => undefined)) ?? {}))
      if (unknown.includes(name)) declared[name] = { type };

  const parsed = parseFlags(argv, declared);
  const given = Object.entries(parsed.flags).filter(([name]) => Object.hasOwn(declared, name));
  return { ...parsed, extensionFlags: Object.fromEntries(given) as ExtensionFlags };
}

import { EXIT_NEVER_STARTED, messageOf, UsageError } from "../protocol/outcome.ts";
import { oneOf, optionsOf, type ParsedLine } from "./flags.ts";
import type { Options } from "./options.ts";
import { print, say } from "./print.ts";
import { serve } from "./serve.ts";
import { parseCommandLine, subcommandIn, SUBCOMMANDS } from "./subcommands.ts";
import { launchOf } from "./workspace.ts";

const isAtTerminal = (): boolean => process.stdout.isTTY && process.stdin.isTTY && process.env.TERM !== "dumb";

async function parse(argv: string[]): Promise<ParsedLine & Pick<Options, "extensionFlags">> {
  try {
    return parseCommandLine(argv);
  } catch {
    return (await import("./extension-flags.ts")).parseWithExtensions(argv);
  }
}

async function run(argv: string[]): Promise<number> {
  const { flags, words: all, extensionFlags } = await parse(argv);
  const named = subcommandIn(argv, all[0]);
  const words = named ? all.slice(1) : all;
  const mode = oneOf("mode", flags.mode, ["text", "json", "rpc"]) ?? "text";
  const isTui = mode === "text" && !named && !flags.print && isAtTerminal();
  if (flags.resume && !isTui)
    throw new UsageError("--resume shows a list in the terminal UI. Here, use -c or --session.");
  const host = { mode: mode === "text" ? "print" : mode, interactive: mode === "rpc" } as const;
  const launch = isTui
    ? launchOf({ ...optionsOf(flags), extensionFlags, askTrust: true }, { mode: "tui", interactive: true })
    : launchOf({ ...optionsOf(flags), extensionFlags }, host);

  const stray = (["json", "id", "needs", "kind"] as const).find((name) => !named && flags[name] !== undefined);
  if (stray) throw new UsageError(`--${stray} goes with cairn tasks. See cairn --help.`);

  const subcommand = flags.help ? SUBCOMMANDS.help : named;
  if (subcommand) return (await subcommand.load()).run({ flags, words, launch });
  if (!flags.version && !flags["list-models"] && flags.export === undefined) return serve(launch, words, flags);
  await print(await (await import("./inform.ts")).inform(flags, words, launch));
  return 0;
}

export async function main(argv: string[]): Promise<never> {
  const code = await run(argv).catch(async (error: unknown) => {
    await say(`cairn: ${messageOf(error)}`, process.stderr);
    return error instanceof UsageError ? EXIT_NEVER_STARTED : 1;
  });
  // An extension's timer or socket must not keep a finished run alive.
  process.exit(code);
}

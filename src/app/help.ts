import { type Flag, FLAGS } from "./flags.ts";
import { print } from "./print.ts";
import { SUBCOMMANDS } from "./subcommands.ts";

function table(rows: [usage: string, help: string][]): string {
  const width = Math.max(...rows.map(([usage]) => usage.length));
  return rows.map(([usage, help]) => `  ${usage.padEnd(width)}  ${help}`).join("\n");
}

export async function run(): Promise<number> {
  const commands = Object.entries(SUBCOMMANDS).map(([name, { usage, help }]): [string, string] => [
    `cairn ${name}${usage ? ` ${usage}` : ""}`,
    help,
  ]);
  const flags = Object.entries<Flag>(FLAGS).flatMap(([name, { alias, value, help }]): [string, string][] =>
    help ? [[`${alias ? `${alias}, ` : ""}--${name}${value ? ` <${value}>` : ""}`, help]] : [],
  );
  await print(`Usage: cairn [flags] [@file...] [prompt...]

At a terminal this opens the terminal UI, and -p answers once. Each prompt runs in turn.
Files and piped input go with the first.

${table(commands)}

${table(flags)}

Exit codes: 0 done, 1 failed, 2 never started, 3 unmet or blocked, 128 + the signal if interrupted.
`);
  return 0;
}

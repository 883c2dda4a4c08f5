import type { AvailableCommand } from "@agentclientprotocol/sdk";

interface OwnCommand extends Omit<AvailableCommand, "name"> {
  command(args: string): { type: string } & Record<string, unknown>;
  /** What to say once it is carried out. */
  said?(args: string): string;
}

/** What the page has buttons for. An extension's command of the same name wins. */
export const OWN_COMMANDS = new Map<string, OwnCommand>([
  [
    "check",
    {
      description: "The next prompt is done only when this command passes",
      input: { hint: "npm test" },
      command: (check) => ({ type: "set_checks", checks: check ? [check] : [] }),
      said: (check) => (check ? `The next prompt is done only when this passes: ${check}` : "The check is taken off."),
    },
  ],
  [
    "compact",
    {
      description: "Summarize the conversation to make room",
      input: { hint: "what to keep" },
      command: (focus) => ({ type: "compact", customInstructions: focus || undefined }),
    },
  ],
  [
    "resume",
    { description: "Carry on with a run that was cut short, or with open tasks", command: () => ({ type: "resume" }) },
  ],
]);

export function availableCommands(registered: { name: string; description?: string }[]): AvailableCommand[] {
  const own = [...OWN_COMMANDS].filter(([name]) => !registered.some((command) => command.name === name));
  return [
    // Without `input`, an editor sends a command as soon as it is picked.
    ...registered.map(({ name, description = "" }) => ({ name, description, input: { hint: "" } })),
    ...own.map(([name, { description, input }]) => ({ name, description, input })),
  ];
}

// `cairn`: the terminal UI.
import { format } from "node:util";
import type { CommandOf } from "../../protocol/commands.ts";
import type { Connection } from "../../protocol/connection.ts";
import type { Notice } from "../../protocol/entries.ts";
import { whenAborted } from "../outlet.ts";
import { Attendant } from "./attendant.ts";
import { Input } from "./input.ts";
import type { Surroundings } from "./surroundings.ts";
import { Ui } from "./ui.ts";
import { speakChinese, t } from "./words.ts";

export interface Opening {
  prompts: CommandOf<"prompt">[];
  /** Starts with the list of sessions. */
  isChoosingSession: boolean;
}

/** Work that is slow to stop is waited for after the terminal is given back, where Ctrl-C can end the wait. */
const PATIENCE_MS = 1000;

function stopWork({ connection, view }: Ui): Promise<unknown> {
  return Promise.allSettled([
    ...view.dialogs.map(({ id }) => connection.send({ type: "extension_ui_response", id, cancelled: true })),
    connection.send({ type: "abort_bash" }),
    connection.send({ type: "abort" }),
  ]);
}

/** What an extension logs would land wherever the cursor is. */
function catchConsole(ui: Ui): () => void {
  const { log, info, debug, warn, error } = console;
  const as =
    (level: Notice["level"]) =>
    (...values: unknown[]) =>
      ui.tell(level, format(...values));
  Object.assign(console, {
    log: as("info"),
    info: as("info"),
    debug: as("info"),
    warn: as("warning"),
    error: as("error"),
  });
  return () => void Object.assign(console, { log, info, debug, warn, error });
}

async function begin(ui: Ui, { prompts, isChoosingSession }: Opening): Promise<void> {
  const { connection, view } = ui;
  if (ui.settings.theme) await ui.useTheme();
  if (!view.model && !(await connection.send({ type: "get_state" })).model)
    await (await import("./setup.ts")).runSetup(ui);
  if (isChoosingSession) await (await import("./sessions.ts")).chooseSession(ui);
  for (const [index, prompt] of prompts.entries())
    await connection.send({ ...prompt, streamingBehavior: "followUp" }).catch((error: unknown) => {
      ui.giveBack(...prompts.slice(index).map(({ message }) => message));
      throw error;
    });
}

/** Resolves when the user has left, or `stop` is aborted, with the work stopped and the terminal as it was found. */
export async function runTerminal(
  connection: Connection,
  surroundings: Surroundings,
  opening: Opening,
  stop: AbortSignal,
): Promise<void> {
  if (surroundings.language === "zh") await speakChinese();
  const preferences = await surroundings.preferences();
  const ui = new Ui(connection, surroundings, preferences);
  const input = new Input(ui);
  ui.onKey = (data) => input.handle(data);
  const attendant = new Attendant(ui, input);
  if (ui.view.items.length > 0) await ui.prose.load();
  for (const problem of preferences.problems) ui.tell("warning", problem);

  // A terminal that has been closed fails every read and write.
  process.stdout.on("error", ui.quit);
  process.stdin.on("error", ui.quit).on("end", ui.quit);
  whenAborted(stop, ui.quit);
  // The title that the terminal had is put aside, and comes back however the process ends.
  process.stdout.write("\x1b[22;0t");
  process.once("exit", () => process.stdout.write("\x1b[23;0t"));
  const unsubscribe = connection.subscribe((event) => attendant.hear(event));
  const releaseConsole = catchConsole(ui);
  ui.screen.open();
  attendant.attend();
  ui.attempt(() => begin(ui, opening));

  await ui.ended;
  ui.watch(undefined);
  await Promise.race([stopWork(ui), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
  unsubscribe();
  attendant.stop();
  await ui.screen.close();
  releaseConsole();
  const command = surroundings.resumeCommand();
  if (command) process.stdout.write(`\n${t("To go on with this session:")} ${command}\n`);
}

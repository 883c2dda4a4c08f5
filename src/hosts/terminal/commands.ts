// The slash commands that are the terminal's own. Any other goes to the session as a prompt.
import type { TasksAnswer } from "../../protocol/tasks.ts";
import { slashCommandIn } from "../../view/typed.ts";
import { decideTrust, logOut } from "./access.ts";
import { asPaste } from "./editor.ts";
import { type Action, ACTIONS, type KeyName, keysOf } from "./keys.ts";
import { chooseModel, chooseScopedModels, chooseThinking, cycleModelBack } from "./models.ts";
import { muted, paint } from "./paint.ts";
import { choosePanel, openPanel } from "./panels.ts";
import { pick } from "./picker.ts";
import { chooseSession } from "./sessions.ts";
import { changeSettings, chooseTheme } from "./settings.ts";
import { runSetup } from "./setup.ts";
import { chooseSubagent } from "./subagents.ts";
import { count, line, pad } from "./text.ts";
import { chooseFork, chooseInTree } from "./tree.ts";
import type { Ui } from "./ui.ts";
import { known, type Phrase, t } from "./words.ts";

type Run = (ui: Ui, args: string) => unknown;

async function copyReply(ui: Ui): Promise<void> {
  const { text } = await ui.connection.send({ type: "get_last_assistant_text" });
  if (text) await ui.copy(text);
  ui.flash(t(text ? "Copied" : "Nothing here yet."));
}

async function describeSession(ui: Ui): Promise<void> {
  const stats = await ui.connection.send({ type: "get_session_stats" });
  const { input, output, cacheRead } = stats.tokens;
  const tokens = { input: count(input), cached: count(cacheRead), output: count(output) };
  const lines = [
    ui.view.session.name,
    stats.sessionId,
    stats.sessionFile,
    t("{n} messages, {calls} tool calls", { n: stats.totalMessages, calls: stats.toolCalls }),
    t("Tokens: {input} read, {cached} from the cache, {output} written", tokens),
    stats.cost > 0 && `$${stats.cost.toFixed(3)}`,
  ];
  ui.tell("info", lines.filter(Boolean).join("\n"));
}

async function setCheck(ui: Ui, command: string): Promise<void> {
  if (command) await ui.connection.send({ type: "set_checks", checks: command === "off" ? [] : [command] });
  const { checks } = (await ui.connection.send({ type: "get_tasks" })) as TasksAnswer;
  ui.tell(
    "info",
    checks.length > 0 ? `${t("Done when")}: ${checks.join(", ")}` : t("The next run has no check of yours."),
  );
}

const EDITOR_KEYS: [KeyName, Phrase][] = [
  ["tui.input.submit", "Send, or steer the work"],
  ["tui.input.newLine", "New line"],
  ["tui.input.tab", "Complete a path"],
  ["tui.editor.undo", "Undo the last typing"],
  ["tui.altScreen.pageUp", "Scroll up"],
  ["tui.altScreen.search", "Search the transcript"],
];

function showKeys({ screen }: Ui): Promise<unknown> {
  const own = Object.entries(ACTIONS).map(([name, [, words]]) => [name as Action, words] as const);
  const lines = [...EDITOR_KEYS, ...own].flatMap(([name, words]) =>
    keysOf(name).length > 0
      ? ` ${paint("accent", pad(line(keysOf(name).join(", ")), 21))} ${pad(t(words), 38)} ${muted(name)}`
      : [],
  );
  return pick(screen, { title: t("Keys"), body: () => lines });
}

const COMMANDS: Record<string, [description: Phrase, run: Run]> = {
  model: ["Choose a model", chooseModel],
  "scoped-models": ["Choose the models to cycle through", chooseScopedModels],
  thinking: ["Choose how much the model thinks", chooseThinking],
  new: ["Start a new session", (ui) => ui.connection.send({ type: "new_session" })],
  resume: ["Go on with another session", chooseSession],
  import: [
    "Go on with the session in a file",
    (ui, sessionPath) => ui.connection.send({ type: "switch_session", sessionPath }),
  ],
  continue: ["Carry on with open tasks, or a run that was cut short", (ui) => ui.connection.send({ type: "resume" })],
  check: ["The next run is done only when this command passes", setCheck],
  compact: [
    "Summarize the conversation to make room",
    (ui, focus) => ui.connection.send({ type: "compact", customInstructions: focus || undefined }),
  ],
  tree: ["Go back to any point of this session", chooseInTree],
  fork: ["Start a new session from an earlier message", chooseFork],
  clone: [
    "Go on in a copy of this session",
    (ui) => ui.connection.send({ type: "clone" }).then(() => ui.flash(t("Copied"))),
  ],
  name: [
    "Name this session",
    (ui, name) => (name ? ui.connection.send({ type: "set_session_name", name }) : describeSession(ui)),
  ],
  session: ["Show this session's file and totals", describeSession],
  panels: ["Open tasks, changes and other panels", choosePanel],
  agents: ["Watch, steer or stop a subagent", chooseSubagent],
  copy: ["Copy the last reply", copyReply],
  export: [
    "Export as HTML",
    async (ui, path) =>
      ui.tell("info", (await ui.connection.send({ type: "export_html", outputPath: path || undefined })).path),
  ],
  login: ["Connect a model", runSetup],
  logout: ["Remove a key from auth.json", logOut],
  trust: ["Decide whether to trust this project", decideTrust],
  settings: ["Settings", changeSettings],
  theme: ["Choose a theme", chooseTheme],
  hotkeys: ["Show the keys", showKeys],
  quit: ["Quit", (ui) => ui.quit()],
};
const ALIASES: Record<string, string> = { exit: "quit", help: "hotkeys", setup: "login", clear: "new" };
/** The commands of pi that Cairn lacks, and the nearest that it has. */
const LACKING: Record<string, string> = {
  share: "/export",
  llama: "/login",
  bug: "cairn doctor",
  changelog: "cairn --version",
};

interface Command {
  description: string;
  /** Absent for one that the session carries out. */
  run?: Run;
}

/** The session's commands take the place of any of the same name. A panel opens by its key. */
export async function commandsOf(ui: Ui): Promise<Map<string, Command>> {
  const all = new Map<string, Command>();
  for (const [name, [description, run]] of Object.entries(COMMANDS))
    all.set(name, { description: t(description), run });
  for (const { key, panel } of ui.view.panels)
    if (!all.has(key)) all.set(key, { description: known(panel.title), run: () => openPanel(ui, key) });
  for (const { name, description = "", argumentHint = "" } of (await ui.connection.send({ type: "get_commands" }))
    .commands)
    all.set(name, { description: `${argumentHint} ${known(description)}` });
  return all;
}

/** Whether it was dealt with here. A slip in a command's name would cost a request, so it is not sent. */
export async function runCommand(ui: Ui, text: string): Promise<boolean> {
  const { name, args, isSure } = slashCommandIn(text)!;
  const all = await commandsOf(ui);
  const command = all.get(name) ?? all.get(ALIASES[name] ?? "");
  if (!command && Object.hasOwn(LACKING, name))
    throw new Error(t("Cairn has no /{name}. The nearest is {other}.", { name, other: LACKING[name]! }));
  if (!command && isSure) throw new Error(t("There is no command /{name}.", { name }));
  await command?.run?.(ui, args);
  return command?.run !== undefined;
}

async function editOutside(ui: Ui): Promise<void> {
  const [machine, text] = [await ui.surroundings.machine(), ui.screen.editor.getExpandedText()];
  ui.setDraft(await ui.screen.lend(() => machine.editOutside(text)));
}

async function paste(ui: Ui): Promise<void> {
  const pasted = await (await ui.surroundings.machine()).paste();
  if (!pasted) return ui.flash(t("The clipboard is empty, or can't be read from here."));
  const mark = `[picture ${ui.pictures.size + 1}]`;
  if (typeof pasted !== "string") ui.pictures.set(mark, pasted);
  ui.screen.editor.handleInput(asPaste(typeof pasted === "string" ? pasted.replaceAll("\x1b", "") : mark));
  ui.screen.refresh();
}

export const BY_KEY = {
  "app.editor.external": editOutside,
  "app.clipboard.pasteImage": paste,
  "app.message.copy": copyReply,
  "app.thinking.cycle": async (ui) =>
    (await ui.connection.send({ type: "cycle_thinking_level" })) ?? ui.flash(t("This model has no thinking levels.")),
  "app.model.select": chooseModel,
  "app.model.cycleForward": async (ui) =>
    (await ui.connection.send({ type: "cycle_model" })) ?? ui.flash(t("There is no other model.")),
  "app.model.cycleBackward": cycleModelBack,
  "app.panels": choosePanel,
  "app.agents": chooseSubagent,
  "app.session.new": (ui) => ui.connection.send({ type: "new_session" }),
  "app.session.resume": chooseSession,
  "app.session.tree": chooseInTree,
  "app.session.fork": chooseFork,
} satisfies Partial<Record<Action, (ui: Ui) => unknown>>;

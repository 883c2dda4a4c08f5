// `cairn setup`. Flags answer the questions that they can; with --yes, nothing else is asked.
import { UsageError } from "../../protocol/outcome.ts";
import { type Answer, inLanguage, type Screen } from "../../protocol/setup.ts";
import { print } from "../print.ts";
import { stopOnSignals } from "../serve.ts";
import type { Invocation } from "../subcommands.ts";
import { firstStep } from "./start.ts";
import { Terminal } from "./terminal.ts";
import { Wizard } from "./wizard.ts";
import { WORDS } from "./words.ts";

type Given = Partial<Record<Screen["id"], (string | undefined)[]>>;

const WANTED: Partial<Record<Screen["id"], string>> = {
  source: "Name what to use: cairn setup <preset | address | file.gguf | embedded | pi>, or --model.",
  key: "Give the key with --api-key, or in its usual environment variable.",
  model: "Choose one with --model.",
  window: "Give it with --window.",
  unproven: "Nothing was saved. To use it anyway, run cairn setup without --yes.",
};

/** Each is used once, in order. */
function answersIn({ flags, words, launch }: Invocation): Given {
  if (words.length > 1)
    throw new UsageError("cairn setup takes one preset, address or file. Quote a path with spaces.");
  return {
    source: [words[0] ?? flags.provider],
    key: [launch.apiKey],
    model: [flags.model],
    window: [flags.window],
    consent: [flags.yes ? "yes" : undefined],
    done: [flags["allow-checks"] ? "checks" : undefined, flags["review-model"] && "reviewer"],
    reviewer: [flags["review-model"]],
  };
}

function givenAnswer(screen: Screen, given: Given): Answer | undefined {
  const { id, choices, field } = screen;
  const isOffered = (text: string): boolean => choices.some((choice) => choice.id === text);
  for (const queue = given[id] ?? []; queue.length > 0;) {
    const text = queue.shift();
    if (text && id !== "key" && isOffered(text)) return { choice: text };
    if (text && field) return { text };
  }
  const wanted = id === "source" && given.model?.shift();
  if (!wanted) return undefined;
  // On the first screen, a model's id is its place, a space, and `provider/id`.
  const named = choices.filter((choice) => / (.*)/.exec(choice.id)?.[1]?.toLowerCase().includes(wanted.toLowerCase()));
  const exact = named.find((choice) => [` ${wanted}`, `/${wanted}`].some((end) => choice.id.endsWith(end)));
  if (exact ?? named.length === 1) return { choice: (exact ?? named[0]!).id };
  throw new UsageError(`${named[0] ? "Several models match" : "No running or configured model matches"} "${wanted}".`);
}

export async function run(invocation: Invocation): Promise<number> {
  const [given, terminal] = [answersIn(invocation), new Terminal()];
  const wizard = new Wizard(terminal.showWork);
  const stop = stopOnSignals();
  stop.addEventListener("abort", () => {
    wizard.back();
    terminal.write("");
    process.exit(128 + Number(stop.reason));
  });
  await wizard.go((job) => firstStep(invocation.launch, job));

  for (let shown: Screen | undefined; !wizard.state.isFinished;) {
    const { screen, problem, canGoBack } = wizard.state;
    if (!screen) throw new UsageError(inLanguage(problem ?? "", "en"));
    if (problem && invocation.flags.yes) {
      terminal.write();
      throw new Error(terminal.say(problem));
    }
    if (problem) terminal.showProblem(problem);
    const suggested = invocation.flags.yes && screen.choices.find(({ isSuggested }) => isSuggested);
    const ready = givenAnswer(screen, given);
    if (!ready && screen !== shown) {
      terminal.showHeading((shown = screen));
      if (!suggested && !(invocation.flags.yes && screen.id === "unproven")) terminal.showChoices(screen);
    }
    const asked = invocation.flags.yes ? undefined : () => terminal.ask(screen, canGoBack);
    const answer = ready ?? (suggested ? { choice: suggested.id } : await asked?.());
    if (answer === "back") wizard.back();
    else if (answer) await wizard.answer(answer);
    else if (screen.id === "done") break;
    else if (asked) throw new UsageError("The input ended before set-up did. For no questions, pass --yes.");
    else throw new (screen.id === "unproven" ? Error : UsageError)(WANTED[screen.id] ?? "");
  }
  await print(`\n${terminal.say(WORDS.whatNext)}\n`);
  return 0;
}

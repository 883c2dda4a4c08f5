// Draws set-up's screens, and sends back the answers.
import { messageOf } from "../../protocol/outcome.ts";
import { type Answer, gigabytes, inLanguage, type Screen, type Words } from "../../protocol/setup.ts";
import { askText } from "./ask-text.ts";
import { spinner, SPINNER } from "./dock.ts";
import { hints, isKey } from "./keys.ts";
import { mark, muted, paint, toned } from "./paint.ts";
import { choose, frame, type Row } from "./picker.ts";
import type { Setup } from "./surroundings.ts";
import { line, safe, wrap } from "./text.ts";
import type { Ui } from "./ui.ts";
import { t } from "./words.ts";

const say = (ui: Ui, words: Words = ""): string => inLanguage(words, ui.surroundings.language);

/** Shows how the work is going until it ends. Escape stops it. */
async function working(ui: Ui, setup: Setup, work: Promise<void>): Promise<void> {
  const ended = new AbortController();
  const clock = setInterval(() => ui.screen.refresh(), SPINNER.intervalMs);
  const draw = (width: number): string[] => {
    const { label, bytes } = setup.state.work ?? {};
    const share = bytes ? `${Math.floor((100 * bytes.done) / bytes.total)}% / ${gigabytes(bytes.total)}` : "";
    const doing = ` ${spinner(ui.view, Date.now())}${line(say(ui, label))}  ${muted(share)}`;
    return frame(t("Connect a model"), [doing], hints(["tui.select.cancel", t("stop")]), width);
  };
  const handleInput = (data: string): void => (isKey(data, "tui.select.cancel") ? setup.back() : undefined);
  void ui.screen.ask(() => ({ draw, handleInput }), ended.signal);
  await work.finally(() => {
    clearInterval(clock);
    ended.abort();
  });
}

async function ask(
  ui: Ui,
  { title, remarks = [], choices, field }: Screen,
  problem?: Words,
): Promise<Answer | undefined> {
  const body = (width: number): string[] => [
    ...remarks.flatMap(({ tone, text }) => wrap(safe(say(ui, text)), width, ` ${mark(tone)} `)),
    ...(problem ? wrap(toned("bad", safe(say(ui, problem))), width, ` ${mark("bad")} `) : []),
  ];
  const heading = line(say(ui, title));
  const rows: Row<Answer | "type">[] = choices.map(({ id, label, detail, group }) => ({
    value: { choice: id },
    label: `${line(say(ui, label))}  ${muted(line(say(ui, detail)))}`,
    aside: muted(line(say(ui, group))),
  }));
  const label = line(say(ui, field?.label));
  const other = (text: string): Row<Answer> => ({ value: { text }, label: line(text), aside: muted(label) });
  // A row for the field would be out of sight in a long list, so there the search is the field.
  const isTyped = field && field.kind !== "secret" && rows.length > 8;
  if (field && !isTyped) rows.push({ value: "type", label: paint("accent", `${label}…`) });
  const selected = Math.max(
    0,
    choices.findIndex(({ isSuggested }) => isSuggested),
  );
  const search = isTyped ? { placeholder: label, other } : rows.length > 9 ? {} : undefined;
  for (;;) {
    const chosen =
      choices.length > 0 ? await choose(ui.screen, heading, rows, { body, selected, search }) : field && "type";
    if (chosen !== "type") return chosen;
    const input = field!.kind === "secret" ? "secret" : "line";
    const prompt = (width: number): string[] => [...body(width), ` ${muted(label)}`];
    const text = await askText(ui.screen, { title: heading, body: prompt, input });
    if (text !== undefined) return { text };
    if (choices.length === 0) return undefined;
  }
}

export async function runSetup(ui: Ui): Promise<void> {
  const setup = await (await ui.surroundings.machine()).setup();
  await working(ui, setup, setup.start());
  while (!setup.state.isFinished) {
    const { screen, problem, canGoBack } = setup.state;
    if (!screen) return problem ? ui.tell("error", say(ui, problem)) : undefined;
    if (screen.id === "done") await setup.apply().catch((error: unknown) => ui.tell("error", messageOf(error)));
    const answer = await ask(ui, screen, problem);
    if (answer) await working(ui, setup, setup.answer(answer));
    else if (canGoBack) setup.back();
    else break;
  }
}

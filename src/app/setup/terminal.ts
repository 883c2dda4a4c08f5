// Draws set-up's screens as lines of text, and reads the answers.
import {
  type Answer,
  gigabytes,
  inLanguage,
  type Language,
  type Remark,
  type Screen,
  type Words,
  type Work,
} from "../../protocol/setup.ts";
import { terminalLine } from "../../view/terminal-text.ts";
import { localLanguage } from "../language.ts";
import { LineReader } from "./line-reader.ts";
import { WORDS } from "./words.ts";

const MAX_CHOICES = 40;
const MARKS: Record<Remark["tone"], string> = { good: "✓", plain: " ", warning: "!" };

export class Terminal {
  private readonly language: Language = localLanguage();
  /** A reader that has gone, as `head` does, is no error. */
  private readonly out = process.stdout.on("error", () => {});
  private shownWork = "";
  private input?: LineReader;

  say(words: Words): string {
    return terminalLine(inLanguage(words, this.language));
  }

  private styled(code: number, text: string): string {
    return this.out.isTTY && !process.env.NO_COLOR && text ? `\x1b[${code}m${text}\x1b[0m` : text;
  }

  write(...lines: string[]): void {
    this.out.write(`${this.out.isTTY ? "\r\x1b[K" : ""}${lines.map((line) => `${line}\n`).join("")}`);
    this.shownWork = "";
  }

  /** One line that is drawn over, or in a log, a line for each tenth. */
  readonly showWork = ({ label, bytes }: Work): void => {
    const step = this.out.isTTY ? 1 : 10;
    const share = bytes && `${Math.floor((100 * bytes.done) / bytes.total / step) * step}% / ${gigabytes(bytes.total)}`;
    const text = `${this.say(label)}… ${share ?? ""}`.trim();
    if (text === this.shownWork) return;
    // With wrapping off, a long line can still be drawn over.
    this.out.write(this.out.isTTY ? `\r\x1b[K\x1b[?7l${text}\x1b[?7h` : `${text}\n`);
    this.shownWork = text;
  };

  showProblem(problem: Words): void {
    this.write(this.styled(31, `✗ ${this.say(problem)}`));
  }

  showHeading({ title, remarks = [] }: Screen): void {
    this.write(
      "",
      this.styled(1, this.say(title)),
      ...remarks.map(({ tone, text }) => `${MARKS[tone]} ${this.say(text)}`),
    );
  }

  showChoices({ choices, field }: Screen): void {
    const shown = field?.kind === "search" ? choices.slice(0, MAX_CHOICES) : choices;
    for (const [index, { label, detail = "", group }] of shown.entries()) {
      if (group && group !== shown[index - 1]?.group) this.write("", this.say(group));
      this.write(`${`${index + 1}`.padStart(4)}  ${this.say(label)}  ${this.styled(2, this.say(detail))}`.trimEnd());
    }
    this.write(...(shown.length < choices.length ? [`      … +${choices.length - shown.length}`] : []), "");
  }

  /** Nothing once the input has ended. */
  async ask({ choices, field }: Screen, canGoBack: boolean): Promise<Answer | "back" | undefined> {
    const suggested = choices.findIndex(({ isSuggested }) => isSuggested) + 1;
    const label = field?.kind === "secret" ? `${this.say(field.label)} (${this.say(WORDS.unseen)})` : field?.label;
    const hints = [choices.length > 0 && WORDS.aNumber, label, canGoBack && WORDS.goBack];
    const hint = hints.flatMap((words) => (words ? this.say(words) : [])).join(" | ");
    const line = await (this.input ??= new LineReader()).read(
      `${hint}${suggested ? ` [${suggested}]` : ""}: `,
      field?.kind === "secret",
    );
    if (line === undefined) return undefined;
    if (line === "b" && canGoBack) return "back";
    const numbered = /^\d*$/.test(line) ? choices[Number(line || suggested) - 1] : undefined;
    const choice = numbered ?? choices.find(({ id }) => id === line.toLowerCase());
    return choice ? { choice: choice.id } : { text: line };
  }
}

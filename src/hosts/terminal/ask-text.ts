import { Input } from "@earendil-works/pi-tui/dist/components/input.js";
import { CURSOR_MARKER } from "@earendil-works/pi-tui/dist/tui.js";
import { terminalText } from "../../view/terminal-text.ts";
import { hints, isKey, type KeyName } from "./keys.ts";
import { muted } from "./paint.ts";
import { frame } from "./picker.ts";
import type { Screen } from "./screen.ts";
import { line, safe } from "./text.ts";
import { t } from "./words.ts";

export interface TextQuestion {
  /** Safe already. */
  title: string;
  input: "line" | "lines" | "secret";
  body?(width: number): string[];
  value?: string;
  placeholder?: string;
  signal?: AbortSignal;
}

/** Nothing if it is dismissed. */
export function askText(screen: Screen, question: TextQuestion): Promise<string | undefined> {
  const { title, input, value = "", placeholder = "" } = question;
  return screen.ask<string>((done) => {
    const field =
      input === "lines"
        ? screen.newEditor()
        : new Input({ prompt: " › ", placeholder: line(placeholder), placeholderStyle: muted });
    if (field instanceof Input) {
      field.setValue(safe(value).replaceAll("\n", " "));
      field.onSubmit = done;
    } else {
      field.setText(terminalText(value));
      field.onSend = done;
    }
    field.focused = true;
    const drawField = (width: number): string[] => {
      if (!(field instanceof Input))
        return field
          .render(width - 1)
          .map((each) => ` ${each}`)
          .slice(1, -1);
      if (input === "line") return field.render(width);
      return [` › ${"•".repeat(Math.min(field.getValue().length, width >> 1))}${CURSOR_MARKER}`];
    };
    const newLine: [KeyName, string][] = input === "lines" ? [["tui.input.newLine", t("new line")]] : [];
    const hint = hints(["tui.input.submit", t("send")], ...newLine, ["tui.select.cancel", t("close")]);
    return {
      draw: (width) => frame(title, [...(question.body?.(width) ?? []), ...drawField(width)], hint, width),
      handleInput: (data) => (isKey(data, "tui.select.cancel") ? done() : field.handleInput(data)),
    };
  }, question.signal);
}

// The library's editor would turn tabs into spaces, which breaks a pasted Makefile. So it is given a stand-in for each.
import { Editor } from "@earendil-works/pi-tui/dist/components/editor.js";
import { muted } from "./paint.ts";

/** A noncharacter, which Unicode keeps for a program's own use. */
const TAB = "\ufdd0";
const REORDERING = /[\u202a-\u202e\u2066-\u2069]/g;

const PASTE_START = "\x1b[200~";
export const asPaste = (text: string): string => `${PASTE_START}${text}\x1b[201~`;

const held = (text: string): string => text.replaceAll("\t", TAB);
const released = (text: string): string => text.replaceAll(TAB, "\t");

export class TextEditor extends Editor {
  onSend: (text: string) => void = () => {};
  override onSubmit = (text: string): void => this.onSend(released(text).trimEnd());

  override handleInput(data: string): void {
    super.handleInput(data.startsWith(PASTE_START) ? held(data) : data);
  }

  override setText(text: string): void {
    super.setText(held(text));
  }

  override addToHistory(text: string): void {
    super.addToHistory(held(text));
  }

  override getExpandedText(): string {
    return released(super.getExpandedText());
  }

  override render(width: number): string[] {
    return super.render(width).map((each) => each.replaceAll(TAB, muted("→")).replace(REORDERING, ""));
  }
}

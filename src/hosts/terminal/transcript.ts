// The end of a session, as lines. Earlier rows are drawn only when the user goes back to them, and each row only once.
import type { Item, View } from "../../protocol/view.ts";
import { isRepeated, isShown, rowsOf, unloggedOutcome } from "../../view/rows.ts";
import type { ShellCommand } from "../../view/typed.ts";
import { drawBash, drawDraft, drawItem, type Look } from "./items.ts";
import { muted } from "./paint.ts";
import type { Prose } from "./prose.ts";
import { clip, fitted, orFault } from "./text.ts";
import { t } from "./words.ts";

/** The scrolling keys stop at this mark, which shells put before a prompt. */
const PROMPT_MARK = "\x1b]133;A\x07";

export class Transcript {
  /** The first item that is drawn. Unset until the next drawing, which then takes just enough for `tailLines`. */
  start?: number;
  /** A command that the user is running. */
  bash?: ShellCommand;
  private drawnStart?: number;
  private items?: Item[];
  private look?: Look;
  private drawn = new WeakMap<Item, string[]>();
  private drafts: Prose[] = [];
  private readonly tailLines: number;

  constructor(tailLines: number) {
    this.tailLines = tailLines;
  }

  get isStartDrawn(): boolean {
    return this.start === this.drawnStart;
  }

  /** All that was drawn is kept for as long as `look` is the same object. */
  draw(view: View, look: Look, header: string[]): string[] {
    if (view.items !== this.items) [this.items, this.start] = [view.items, undefined];
    if (look !== this.look) [this.look, this.drawn, this.drafts] = [look, new WeakMap(), []];
    const start = (this.drawnStart = this.start ??= this.startBefore(view.items.length));
    const lines =
      start > 0 ? [muted(clip(` … ${t("{n} earlier rows", { n: start })}`, look.width))] : fitted(header, look.width);

    let isAfterBareCall = false;
    const add = (block: readonly string[], isCall = false): void => {
      if (block.length === 0) return;
      if (!(isCall && isAfterBareCall)) lines.push("");
      for (const each of block) lines.push(each);
      isAfterBareCall = isCall && block.length === 1;
    };
    for (const item of rowsOf(view, start, "none")) add(this.linesOf(item), item.kind === "call");
    view.draft?.forEach((block, index) => {
      const prose = (): Prose => (this.drafts[index] ??= look.prose());
      if (block) add(fitted(drawDraft(block, { ...look, prose }), look.width), block.kind === "call");
    });
    if (this.bash) add(fitted(drawBash({ ...this.bash, output: view.bashOutput ?? "" }, look), look.width));
    const outcome = unloggedOutcome(view);
    if (outcome) add(this.linesOf({ kind: "outcome", id: "", outcome }));
    return lines;
  }

  drawEarlier(): void {
    this.start &&= this.startBefore(this.start);
  }

  private startBefore(end: number): number {
    let start = end;
    for (let height = 0; start > 0 && height < this.tailLines;)
      if (!isRepeated(this.items!, --start)) height += this.linesOf(this.items![start]!).length;
    return start;
  }

  private linesOf(item: Item): string[] {
    let lines = this.drawn.get(item);
    if (lines) return lines;
    lines = isShown(item)
      ? fitted(
          orFault(() => drawItem(item, this.look!)),
          this.look!.width,
        )
      : [];
    if (item.kind === "user") lines[0] = PROMPT_MARK + lines[0];
    this.drawn.set(item, lines);
    return lines;
  }
}

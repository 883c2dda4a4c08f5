// Draws what the model says. Until the Markdown parser and the highlighter are first needed, they are not loaded.
import type * as Markdown from "./markdown.ts";
import { safe, wrap } from "./text.ts";

export type Prose = (text: string, width: number) => readonly string[];

export class ProseMaker {
  private markdown?: typeof Markdown;
  private readonly onLoad: () => void;

  /** `onLoad` says that what was drawn can now be drawn better. */
  constructor(onLoad: () => void) {
    this.onLoad = onLoad;
  }

  async load(): Promise<void> {
    if (this.markdown) return;
    this.markdown = await import("./markdown.ts");
    this.onLoad();
  }

  /** Given a text that grows, it draws only the blocks that have changed. */
  make(): Prose {
    if (this.markdown) return this.markdown.markdownProse(this.onLoad);
    void this.load();
    return (text, width) => wrap(safe(text), width);
  }
}

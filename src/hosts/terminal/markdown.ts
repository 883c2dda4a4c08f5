import { Markdown, type MarkdownTheme } from "@earendil-works/pi-tui/dist/components/markdown.js";
import type * as Highlight from "./highlight.ts";
import { bold, italic, paint, painter, strikethrough, underline } from "./paint.ts";
import type { Prose } from "./prose.ts";
import { safe, wrap } from "./text.ts";

const THEME: MarkdownTheme = {
  heading: painter("mdHeading"),
  link: painter("mdLink"),
  linkUrl: painter("mdLinkUrl"),
  code: painter("mdCode"),
  codeBlock: painter("mdCodeBlock"),
  codeBlockBorder: painter("mdCodeBlockBorder"),
  quote: painter("mdQuote"),
  quoteBorder: painter("mdQuoteBorder"),
  hr: painter("mdHr"),
  listBullet: painter("mdListBullet"),
  bold,
  italic,
  strikethrough,
  underline,
};

/** Code can be read without colours, so the first frame, and keys that were typed ahead, go before the highlighter. */
const HIGHLIGHTER_DELAY_MS = 100;

let highlighter: typeof Highlight | undefined;
let loading: NodeJS.Timeout | undefined;

export function markdownProse(onLoad: () => void): Prose {
  function highlightCode(code: string, language?: string): string[] {
    if (language)
      loading ??= setTimeout(() => {
        void import("./highlight.ts").then((loaded) => {
          highlighter = loaded;
          onLoad();
        });
      }, HIGHLIGHTER_DELAY_MS).unref();
    const painted = language && highlighter?.highlight(code, language);
    return painted ? painted.split("\n") : code.split("\n").map((each) => paint("mdCodeBlock", each));
  }
  const markdown = new Markdown("", 1, 0, { ...THEME, highlightCode }, { color: painter("text") });
  return (text, width) => {
    try {
      markdown.setText(safe(text));
      return markdown.render(width);
    } catch {
      // A model that runs away can nest quotes deeper than the parser's stack.
      return wrap(safe(text), width);
    }
  };
}

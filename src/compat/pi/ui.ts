import { stripVTControlCharacters } from "node:util";
import type { Cairn } from "../../api/extension.ts";
import type { Dialog, DialogAnswer, Look } from "../../protocol/dialogs.ts";
import type { Notice } from "../../protocol/entries.ts";
import type { Link } from "./link.ts";
import { themeParts } from "./theme.ts";

export type Screen = Pick<Cairn, "mode"> & { ui: Pick<Cairn["ui"], "interactive" | "ask" | "show"> };

interface Patience {
  signal?: AbortSignal;
  timeout?: number;
}

const LACKING =
  "custom setFooter setHeader setEditorComponent getEditorComponent addAutocompleteProvider onTerminalInput " +
  "pasteToEditor getEditorText setWorkingVisible getAllThemes getTheme getToolsExpanded setToolsExpanded";

/** Extensions are not type-checked, and one that passes a number must not break a screen. */
const plain = (text: unknown): string => stripVTControlCharacters(String(text));

/** `ctx.ui`. Colour codes go only where the terminal draws them. */
export function uiOf(link: Link, { mode, ui }: Screen): object {
  const isTerminal = mode === "tui";
  const styled = isTerminal ? String : plain;
  const setLook = (look: Look): void => (isTerminal ? ui.show({ method: "setLook", look }) : undefined);
  const ask = (dialog: Dialog, { signal, timeout }: Patience = {}): Promise<DialogAnswer> =>
    ui.ask({ ...dialog, title: plain(dialog.title), timeout }, { signal });

  const known = {
    async select(title: string, given: string[], patience?: Patience) {
      const options = given.map(plain);
      const { value } = await ask({ method: "select", title, options }, patience);
      return value === undefined ? undefined : given[options.indexOf(value)];
    },
    confirm: async (title: string, message = "", patience?: Patience) =>
      (await ask({ method: "confirm", title, message: plain(message) }, patience)).confirmed === true,
    input: async (title: string, placeholder?: string, patience?: Patience) =>
      (await ask({ method: "input", title, placeholder: placeholder && plain(placeholder) }, patience)).value,
    editor: async (title: string, prefill?: string) => (await ask({ method: "editor", title, prefill })).value,
    notify: (message: string, notifyType?: Notice["level"]) =>
      ui.show({ method: "notify", message: plain(message), notifyType }),
    setStatus: (statusKey: string, text?: string) =>
      ui.show({ method: "setStatus", statusKey, statusText: text ? styled(text) : undefined }),
    setWidget(widgetKey: string, lines?: string[], options?: { placement?: "aboveEditor" | "belowEditor" }) {
      if (lines && !Array.isArray(lines)) throw link.unsupported("a custom component in ctx.ui.setWidget");
      ui.show({ method: "setWidget", widgetKey, widgetLines: lines?.map(styled), widgetPlacement: options?.placement });
    },
    setTitle: (title: string) => ui.show({ method: "setTitle", title: plain(title) }),
    setEditorText: (text: string) => ui.show({ method: "set_editor_text", text }),
    setWorkingMessage: (message?: string) => setLook({ workingMessage: message ?? null }),
    setWorkingIndicator: (indicator?: Look["workingIndicator"]) => setLook({ workingIndicator: indicator ?? null }),
    setHiddenThinkingLabel: (label?: string) => setLook({ hiddenThinkingLabel: label ?? null }),
    setTheme(theme: unknown) {
      if (typeof theme !== "string") throw link.unsupported("a Theme object in ctx.ui.setTheme");
      setLook({ theme });
      return isTerminal ? { success: true } : { success: false, error: "Only the terminal has themes." };
    },
    theme: link.lacking(
      themeParts(),
      "theme",
      "style colors appearance getColorMode getThinkingBorderColor getBashModeBorderColor",
    ),
  };
  return link.lacking(known, "ctx.ui", LACKING);
}

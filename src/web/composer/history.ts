import type { Ref } from "vue";
import type { SessionContext } from "../session/context.ts";
import { typedIn } from "../../view/tags.ts";
import { isComposing } from "./keys.ts";

const STEPS: Record<string, number> = { ArrowUp: 1, ArrowDown: -1 };

/** Up and Down go through the session's prompts, until one is edited. The function is true if it took the key. */
export function useHistory(session: SessionContext, text: Ref<string>): (event: KeyboardEvent) => boolean {
  let place = 0;
  return (event) => {
    const step = STEPS[event.key];
    if (!step || event.shiftKey || isComposing(event)) return false;
    const typed = session.view.items.flatMap((item) =>
      item.kind === "user" && (item.origin ?? "user") === "user" ? typedIn(item) : [],
    );
    const history = [...new Set(["", ...typed.reverse()])];
    if (text.value === "") place = 0;
    const { selectionStart } = event.target as HTMLTextAreaElement;
    const passed = step > 0 ? text.value.slice(0, selectionStart) : text.value.slice(selectionStart);
    if (text.value !== history[place] || passed.includes("\n") || history[place + step] === undefined) return false;
    text.value = history[(place += step)]!;
    return true;
  };
}

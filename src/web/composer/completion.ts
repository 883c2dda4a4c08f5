import { computed, type Ref, ref, shallowRef, watch } from "vue";
import { t } from "../i18n/index.ts";
import { api, send, sessionPath } from "../state/api.ts";
import { isComposing } from "./keys.ts";

export interface Suggestion {
  /** What replaces the word at the caret. */
  text: string;
  label: string;
  detail?: string;
}

async function commandsLike(id: string, query: string): Promise<Suggestion[]> {
  const { commands } = await send(id, { type: "get_commands" });
  return [{ name: "compact", description: t("Summarize the conversation to make room") }, ...commands]
    .filter(({ name }) => name.toLowerCase().includes(query.toLowerCase()))
    .map(({ name, description }) => ({ text: `/${name} `, label: `/${name}`, detail: description }));
}

async function filesLike(id: string, query: string): Promise<Suggestion[]> {
  const paths = await api<string[]>(sessionPath(id, `/files?q=${encodeURIComponent(query)}`));
  return paths.map((path) => {
    const [, folder = "", name = path] = /^(.*\/)?([^/]+\/?)$/.exec(path) ?? [];
    const text = /\s/.test(path) ? `@"${path}" ` : `@${path}${path.endsWith("/") ? "" : " "}`;
    return { text, label: name, detail: folder };
  });
}

export interface Completion {
  suggestions: Ref<Suggestion[]>;
  index: Ref<number>;
  /** Call it when the caret may have moved. */
  track(this: void): void;
  choose(this: void, suggestion: Suggestion): void;
  /** True if the key was for the list. */
  takes(this: void, event: KeyboardEvent): boolean;
}

/** `@file` anywhere, and `/command` at the start. Chinese puts no space before the `@`. */
export function useCompletion(id: string, field: Readonly<Ref<HTMLTextAreaElement | null>>): Completion {
  const beforeCaret = ref("");
  const word = computed(() => /^\/[^\s/]*$|(?<![\w@])@[^\s@]*$/.exec(beforeCaret.value)?.[0]);
  const suggestions = shallowRef<Suggestion[]>([]);
  const index = ref(0);

  watch(word, async (wanted) => {
    const found = wanted ? await (wanted.startsWith("/") ? commandsLike : filesLike)(id, wanted.slice(1)) : [];
    if (wanted === word.value) [suggestions.value, index.value] = [found, 0];
  });

  function track(): void {
    const box = field.value!;
    beforeCaret.value = document.activeElement === box ? box.value.slice(0, box.selectionStart) : "";
  }

  function choose({ text }: Suggestion): void {
    const box = field.value!;
    box.setRangeText(text, box.selectionStart - (word.value?.length ?? 0), box.selectionStart, "end");
    box.dispatchEvent(new Event("input"));
  }

  const move = (by: number): number =>
    (index.value = (index.value + by + suggestions.value.length) % suggestions.value.length);
  const accept = (): void => choose(suggestions.value[index.value]!);
  const keys: Record<string, () => unknown> = {
    ArrowDown: () => move(1),
    ArrowUp: () => move(-1),
    Enter: accept,
    Tab: accept,
    Escape: () => (suggestions.value = []),
  };

  function takes(event: KeyboardEvent): boolean {
    // A command that is typed in full is sent.
    if (event.key === "Enter" && index.value === 0 && suggestions.value.some(({ label }) => label === word.value))
      return false;
    const act = suggestions.value.length > 0 && !isComposing(event) && !event.shiftKey && keys[event.key];
    if (act) act();
    return Boolean(act);
  }

  return { suggestions, index, track, choose, takes };
}

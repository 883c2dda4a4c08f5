import { computed, inject, type InjectionKey, provide, reactive, type Ref, ref } from "vue";
import type { Attachment, Presence } from "../../protocol/page.ts";
import type { View } from "../../protocol/view.ts";
import { isRunning } from "../../view/transcript.ts";
import { api, sessionPath } from "../state/api.ts";
import { link, sessions } from "../state/link.ts";
import { stored } from "../state/stored.ts";

/** What the parts of a session's screen share. Each fact is its own, so a delta redraws only what shows deltas. */
export interface SessionContext {
  readonly id: string;
  readonly view: View;
  readonly presence: Presence;
  /** The page can't know what is going on now. */
  readonly isUnsure: boolean;
  readonly isRunning: boolean;
  /** The view is a subagent's, while `id` is still its parent's: the session's own commands would not be about it. */
  readonly isSubagent: boolean;
  /** The latest run's changes were put back, so its verdict no longer describes the files. */
  readonly isUndone: boolean;
  /** The key of the panel that is open. */
  panel: string | undefined;
  /** Words that go back to the composer, such as those of a prompt that was refused. */
  returned: { text: string; attachments?: Attachment[] } | undefined;
  /** The "done when" command, which goes with each prompt until it is cleared. */
  check: string;
  /** The `!command` that this tab is running. */
  shell: string | undefined;
  /** Counts the prompts sent from this tab. */
  sent: number;
  /** Starts its process, which brings its extensions' commands and panels. */
  wake(this: void): Promise<unknown>;
}

const KEY: InjectionKey<SessionContext> = Symbol();

export function provideSession(
  id: string,
  shown: Ref<{ view: View; presence: Presence }>,
  { isSubagent = false } = {},
): SessionContext {
  const view = computed(() => shown.value.view);
  const facts = reactive({
    presence: computed(() => shown.value.presence),
    isUnsure: computed(() => link.value !== "open" || shown.value.presence === "elsewhere"),
    isRunning: computed(() => isRunning(view.value)),
    isUndone: computed(() => sessions.value?.find((summary) => summary.id === id)?.standing === "undone"),
    panel: ref<string>(),
    returned: ref<SessionContext["returned"]>(),
    check: stored(`check:${id}`, ""),
    shell: ref<string>(),
    sent: 0,
    wake: async () => shown.value.presence === "asleep" && api(sessionPath(id, "/wake"), {}),
    isSubagent,
    id,
    view,
  });
  provide(KEY, facts);
  return facts;
}

export const useSession = (): SessionContext => inject(KEY)!;

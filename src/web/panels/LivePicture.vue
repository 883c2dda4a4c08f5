<script setup lang="ts">
import { computed, onBeforeUnmount, ref, useTemplateRef, watch } from "vue";
import type { Gesture, Live, LiveFrame, Picture } from "../../protocol/panels.ts";
import { t } from "../i18n/index.ts";
import { useSession } from "../session/context.ts";
import { send } from "../state/api.ts";

const PAUSE_MS = { watching: 300, controlling: 80 };
/** A modifier alone, and keys that are part of composing a character. */
const NO_KEY = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|Dead|Process|Unidentified)$/;

const { still, live, caption } = defineProps<{ still: Picture; live: Live; caption?: string }>();
const session = useSession();
const frame = ref<LiveFrame>({});
const picture = computed(() => frame.value.picture ?? still);
const keys = useTemplateRef("keys");
watch(keys, (field) => field?.focus());

let timer: number | undefined;
let isShown = true;
async function poll(): Promise<void> {
  // Asking a session that has gone to sleep would wake it.
  if (session.presence === "awake" && !session.isUnsure && !document.hidden) {
    const { picture: seen } = frame.value;
    const asked = send(session.id, { ...live.watch, seen: seen?.serial });
    const next = (await asked.catch(() => ({}))) as LiveFrame;
    frame.value = { picture: seen, ...next };
  }
  if (isShown) timer = window.setTimeout(poll, PAUSE_MS[live.input ? "controlling" : "watching"]);
}
void poll();
onBeforeUnmount(() => ((isShown = false), clearTimeout(timer)));

const unsent: Gesture[] = [];
let sending: Promise<unknown> = Promise.resolve();
/** One request at a time, so that keys arrive in their order. */
function queue(gesture: Gesture): void {
  const { input } = live;
  if (!input || unsent.push(gesture) > 1) return;
  sending = sending.catch(() => {}).then(() => send(session.id, { ...input, gestures: unsent.splice(0) }));
}

function placeOf({ clientX, clientY, currentTarget }: MouseEvent): { x: number; y: number } {
  const { left, top, width, height } = (currentTarget as Element).getBoundingClientRect();
  const within = (share: number): number => Math.min(Math.max(share, 0), 1);
  return { x: within((clientX - left) / width), y: within((clientY - top) / height) };
}

function point(kind: "down" | "move" | "up", event: PointerEvent): void {
  if (!live.input || (kind === "move" ? event.buttons !== 1 : event.button !== 0)) return;
  if (kind === "down") (event.currentTarget as Element).setPointerCapture(event.pointerId);
  queue({ kind, ...placeOf(event) });
  keys.value?.focus({ preventScroll: true });
}

function scroll(event: WheelEvent): void {
  if (!live.input) return;
  event.preventDefault();
  queue({ kind: "scroll", ...placeOf(event), by: event.deltaY });
}

/** Characters come through the field, so that pasting and input methods work. Escape is the way out of it. */
function press(event: KeyboardEvent): void {
  const { key, ctrlKey, metaKey, altKey, shiftKey, isComposing } = event;
  const isShortcut = (ctrlKey || metaKey) && !altKey && key.toLowerCase() !== "v";
  if (isComposing || NO_KEY.test(key) || (key.length === 1 && !isShortcut)) return;
  event.preventDefault();
  event.stopPropagation();
  if (key === "Escape") keys.value?.blur();
  queue({ kind: "key", key: `${isShortcut ? "ControlOrMeta+" : ""}${shiftKey ? "Shift+" : ""}${key}` });
}

function enter(event: Event): void {
  const field = event.target as HTMLInputElement;
  if ((event as InputEvent).isComposing || !field.value) return;
  queue({ kind: "text", text: field.value });
  field.value = "";
}
</script>

<template>
  <figure class="stack">
    <figcaption class="muted address">{{ frame.caption ?? caption }}</figcaption>
    <div class="screen" :class="{ controlled: live.input }">
      <img
        :src="`data:${picture.mimeType};base64,${picture.data}`"
        :alt="t('The browser’s page')"
        draggable="false"
        @mousedown.prevent
        @pointerdown="point('down', $event)"
        @pointermove="point('move', $event)"
        @pointerup="point('up', $event)"
        @wheel="scroll"
      />
      <input
        v-if="live.input"
        ref="keys"
        :aria-label="t('Keys for the browser')"
        autocomplete="off"
        autocapitalize="off"
        spellcheck="false"
        @keydown="press"
        @input="enter"
        @compositionend="enter"
      />
    </div>
    <p v-if="live.input && live.isModels" role="alert">
      <strong>{{
        t("The model can change this page, and read what you type in it. Use no real password here.")
      }}</strong>
    </p>
    <p v-else-if="live.input" class="muted">
      {{ t("Click and type on the picture. The model waits, and isn’t shown your keys.") }}
    </p>
  </figure>
</template>

<style scoped>
figure {
  grid-template-columns: minmax(0, 1fr);
  gap: 8px;
  font-size: var(--small);
}
.address {
  padding: 5px 12px;
  overflow: hidden;
  text-overflow: ellipsis;
  white-space: nowrap;
  background: var(--selected);
  border-radius: 99px;
}
.screen {
  position: relative;
  overflow: hidden;
  border: 1px solid var(--line);
  border-radius: 8px;
}
.controlled {
  touch-action: none;
}
.controlled:focus-within {
  outline: 2px solid var(--active);
}
img {
  display: block;
  width: 100%;
}
input {
  position: absolute;
  bottom: 0;
  left: 0;
  pointer-events: none;
  opacity: 0;
}
</style>

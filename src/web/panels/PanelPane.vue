<script setup lang="ts">
import { computed, nextTick, onBeforeUnmount, onMounted, useTemplateRef } from "vue";
import { known, t } from "../i18n/index.ts";
import { useSession } from "../session/context.ts";
import { isWide } from "../state/layout.ts";
import IconButton from "../ui/IconButton.vue";
import { hasContent, isLive, sizeOf } from "./actions.ts";
import PanelBody from "./PanelBody.vue";

const session = useSession();
/** The pane is named for these, so they come first. */
const LEADING = ["tasks", "changes", "ledger"];
const rank = ({ key }: { key: string }): number => (LEADING.includes(key) ? LEADING.indexOf(key) : LEADING.length);
const panels = computed(() => session.view.panels.toSorted((a, b) => rank(a) - rank(b)));
const current = computed(
  () =>
    panels.value.find(({ key }) => key === session.panel) ??
    panels.value.find(({ panel }) => hasContent(panel)) ??
    panels.value[0],
);
/** A title may go on, after a colon, to say how things stand. */
const nameOf = (title: string): string => known(title.split(": ", 1)[0]!);
const close = (): void => (session.panel = undefined);

const pane = useTemplateRef("pane");
onMounted(() => {
  if (!isWide.value) pane.value!.focus();
  return session.wake();
});
onBeforeUnmount(() => {
  if (pane.value!.contains(document.activeElement))
    void nextTick(() => document.getElementById("panels-button")?.focus());
});
</script>

<template>
  <div v-if="!isWide" class="scrim" @click="close" />
  <section
    ref="pane"
    class="pane"
    :class="{ over: !isWide, live: current && isLive(current.panel) }"
    :aria-label="t('Tasks and changes')"
    tabindex="-1"
    @keydown.esc="close"
  >
    <div class="row tabs">
      <div class="row wrap grow">
        <button
          v-for="{ key, panel } in panels"
          :key
          type="button"
          class="button quiet"
          :aria-pressed="key === current?.key"
          @click="session.panel = key"
        >
          {{ nameOf(panel.title) }}<span v-if="sizeOf(panel)" class="muted count">{{ sizeOf(panel) }}</span>
        </button>
      </div>
      <IconButton icon="close" :label="t('Close')" @click="close" />
    </div>
    <PanelBody v-if="current" :key="current.key" :panel="current.panel" />
    <p v-else class="muted none">
      {{ t("Tasks, evidence and changed files appear here as Cairn works.") }}
    </p>
  </section>
</template>

<style scoped>
.pane {
  display: flex;
  flex: none;
  flex-direction: column;
  width: clamp(23rem, 30vw, 36rem);
  background: var(--paper);
  border-left: 1px solid var(--line);
  outline: 0;
}
.over {
  position: fixed;
  inset: 0 0 0 auto;
  z-index: 10;
  width: min(30rem, 100vw);
  box-shadow: var(--float);
}
.live {
  width: clamp(23rem, 46vw, 66rem);
}
.over.live {
  width: min(66rem, 100vw);
}
.tabs {
  min-height: 52px;
  padding: 6px 10px;
}
.tabs .row {
  gap: 2px;
}
.button[aria-pressed="true"] {
  font-weight: 500;
  color: var(--ink);
  background: var(--selected);
}
.count {
  font-size: var(--tiny);
}
.none {
  max-width: 18rem;
  margin: auto;
  text-align: center;
}
</style>

<script setup lang="ts">
import { computed, nextTick, onBeforeUnmount, onMounted, ref, useTemplateRef, watch } from "vue";
import { t } from "../i18n/index.ts";
import { useSession } from "../session/context.ts";
import IconButton from "../ui/IconButton.vue";
import LiveTail from "./LiveTail.vue";
import { rowsOf } from "../../view/rows.ts";
import TranscriptRow from "./TranscriptRow.vue";

/** Only the latest items are drawn, and more as the reader goes back, so a long session costs what a short one does. */
const PAGE = 40;
const NEAR_END = 40;
const NEAR_START = 400;

const session = useSession();
const [scroller, content] = [useTemplateRef("scroller"), useTemplateRef("content")];
const items = computed(() => session.view.items);
const alerts = computed(() => session.view.alerts);
const openCalls = computed(() => session.view.openCalls);
const isFollowing = ref(true);
const start = ref(0);

watch(
  [() => items.value.length, isFollowing],
  ([length]) => {
    const latest = Math.max(0, length - PAGE);
    if (start.value > latest || (isFollowing.value && start.value < latest - PAGE)) start.value = latest;
  },
  { immediate: true },
);

const rows = computed(() => {
  const doubt = session.presence === "elsewhere" ? "open" : session.isUnsure ? "live" : "none";
  return rowsOf({ items: items.value, alerts: alerts.value, openCalls: openCalls.value }, start.value, doubt);
});
const lastOutcome = computed(() =>
  session.isRunning ? undefined : items.value.findLast(({ kind }) => kind === "outcome" || kind === "user"),
);

let lastTop = 0;

function toEnd(): void {
  isFollowing.value = true;
  scroller.value!.scrollTop = scroller.value!.scrollHeight;
  lastTop = scroller.value!.scrollTop;
}

async function showEarlier(): Promise<void> {
  const box = scroller.value!;
  const fromEnd = box.scrollHeight - box.scrollTop;
  isFollowing.value = false;
  start.value = Math.max(0, start.value - PAGE);
  await nextTick();
  box.scrollTop = box.scrollHeight - fromEnd;
}

function onScroll(): unknown {
  const { scrollTop, scrollHeight, clientHeight } = scroller.value!;
  const [gap, isGoingBack] = [scrollHeight - scrollTop - clientHeight, scrollTop < lastTop];
  lastTop = scrollTop;
  if (isGoingBack && gap > 2) isFollowing.value = false;
  else if (gap < NEAR_END) isFollowing.value = true;
  return !isFollowing.value && scrollTop < NEAR_START && start.value > 0 && showEarlier();
}

const resizes = new ResizeObserver(() => isFollowing.value && toEnd());
onMounted(() => [scroller, content].forEach((element) => resizes.observe(element.value!)));
onBeforeUnmount(() => resizes.disconnect());
watch(() => session.sent, toEnd);
</script>

<template>
  <div class="transcript">
    <section ref="scroller" class="scroller" tabindex="0" :aria-label="t('Conversation')" @scroll.passive="onScroll">
      <div ref="content" class="column content">
        <button v-if="start > 0" type="button" class="button quiet small" @click="showEarlier">
          {{ t("Show earlier") }}
        </button>
        <TranscriptRow v-for="item in rows" :key="item.id" :item :is-latest="item === lastOutcome" />
        <LiveTail />
        <slot />
      </div>
    </section>
    <IconButton v-if="!isFollowing" class="to-end" icon="arrowDown" :label="t('Go to the latest')" @click="toEnd" />
  </div>
</template>

<style scoped>
.transcript {
  position: relative;
  flex: 1;
  min-height: 0;
}
.scroller {
  position: absolute;
  inset: 0;
  overflow: hidden auto;
  contain: strict;
  outline-offset: -2px;
}
.transcript::before,
.transcript::after {
  position: absolute;
  inset: 0 12px auto;
  z-index: 1;
  height: 14px;
  pointer-events: none;
  content: "";
  background: linear-gradient(var(--paper), transparent);
}
.transcript::after {
  inset: auto 12px 0;
  rotate: 180deg;
}
.content {
  padding-block: 4px 22px;
}
.content > :deep(*) {
  margin-top: 14px;
}
.content > :deep(.step + .step) {
  margin-top: 0;
}
.button.to-end {
  position: absolute;
  bottom: 12px;
  left: calc(50% - 16px);
  z-index: 2;
  background: var(--raised);
  border-color: var(--line-strong);
  border-radius: 50%;
  box-shadow: var(--lift);
}
</style>

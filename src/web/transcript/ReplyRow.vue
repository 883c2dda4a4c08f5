<script setup lang="ts">
import type { ItemOf } from "../../protocol/view.ts";
import { known, t } from "../i18n/index.ts";
import MarkdownText from "../text/MarkdownText.vue";
import CopyButton from "../ui/CopyButton.vue";
import NoteStep from "./NoteStep.vue";

defineProps<{ reply: ItemOf<"reply"> }>();
</script>

<template>
  <NoteStep v-if="reply.thinking" icon="more" :title="t('Thought')" :text="reply.thinking" />
  <div v-if="reply.text.trim()" class="reply">
    <MarkdownText :text="reply.text" />
    <CopyButton v-if="reply.stopReason === 'stop'" class="copy" :text="reply.text" />
  </div>
  <NoteStep
    v-if="reply.stopReason === 'error'"
    icon="close"
    tone="bad"
    :title="t('The request failed')"
    :text="known(reply.error ?? '')"
  />
</template>

<style scoped>
.copy {
  display: flex;
  margin: 2px 0 -10px -5px;
}
@media (hover: hover) {
  .reply:not(:hover, :focus-within) .copy {
    opacity: 0;
  }
}
</style>

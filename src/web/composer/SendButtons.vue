<script setup lang="ts">
import { computed } from "vue";
import type { Lane } from "../../protocol/entries.ts";
import { t } from "../i18n/index.ts";
import { useSession } from "../session/context.ts";
import { send } from "../state/api.ts";
import Icon from "../ui/Icon.vue";

defineProps<{ canSend: boolean }>();
defineEmits<{ send: [lane: Lane] }>();
const session = useSession();
const isInShell = computed(() => (session.shell ?? session.view.bashOutput) !== undefined);
const canStop = computed(() => isInShell.value || session.isRunning || session.view.compaction !== undefined);
</script>

<template>
  <div class="row buttons">
    <template v-if="session.isRunning && canSend">
      <button
        type="button"
        class="button"
        :title="t('Send when the work is finished (Alt+Enter)')"
        @click="$emit('send', 'followUp')"
      >
        {{ t("Queue") }}
      </button>
      <button
        type="button"
        class="button primary"
        :title="t('Send before the next step (Enter)')"
        @click="$emit('send', 'steer')"
      >
        {{ t("Steer") }}
      </button>
    </template>
    <button
      v-if="canStop"
      type="button"
      class="button square round"
      :aria-label="t('Stop')"
      :title="t('Stop')"
      @click="send(session.id, { type: isInShell ? 'abort_bash' : 'abort' })"
    >
      <Icon class="solid" name="stop" :size="18" />
    </button>
    <button
      v-else
      type="button"
      class="button primary square round"
      :aria-label="t('Send')"
      :title="t('Send')"
      :disabled="!canSend"
      @click="$emit('send', 'steer')"
    >
      <Icon name="arrowUp" />
    </button>
  </div>
</template>

<style scoped>
.buttons {
  gap: 6px;
  margin-left: 4px;
}
.round > .solid {
  fill: currentColor;
}
.round {
  border-radius: 50%;
}
</style>

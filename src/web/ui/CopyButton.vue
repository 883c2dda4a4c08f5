<script setup lang="ts">
import { ref } from "vue";
import { t } from "../i18n/index.ts";
import IconButton from "./IconButton.vue";

const { text } = defineProps<{ text: string; label?: string }>();
const isCopied = ref(false);

async function copy(): Promise<void> {
  await navigator.clipboard.writeText(text);
  isCopied.value = true;
  setTimeout(() => (isCopied.value = false), 1500);
}
</script>

<template>
  <IconButton
    class="small"
    :icon="isCopied ? 'check' : 'copy'"
    :label="isCopied ? t('Copied') : (label ?? t('Copy'))"
    @click="copy"
  />
</template>

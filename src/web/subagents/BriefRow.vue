<script setup lang="ts">
import { t } from "../i18n/index.ts";

defineProps<{ text: string }>();
</script>

<template>
  <div class="brief">
    <p class="caption">{{ t("Brief from the main agent") }}</p>
    <p class="verbatim">{{ text }}</p>
  </div>
</template>

<style scoped>
.brief {
  padding: 9px 15px;
  background: var(--sunken);
  border-radius: 12px;
}
</style>

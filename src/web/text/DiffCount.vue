<script setup lang="ts">
import { computed } from "vue";
import { linesOfPatch } from "../../view/patch.ts";

const { patch } = defineProps<{ patch: string }>();
const kinds = computed(() => linesOfPatch(patch).map(({ kind }) => kind));
const count = (wanted: string): number => kinds.value.filter((kind) => kind === wanted).length;
</script>

<template>
  <code class="count">
    <span v-if="count('added')" class="added">+{{ count("added") }}</span>
    <span v-if="count('removed')" class="removed">−{{ count("removed") }}</span>
  </code>
</template>

<style scoped>
.count {
  display: inline-flex;
  flex: none;
  gap: 6px;
  font-size: var(--tiny);
}
.added {
  color: var(--active);
}
.removed {
  color: var(--bad);
}
</style>

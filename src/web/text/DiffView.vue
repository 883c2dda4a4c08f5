<script setup lang="ts">
import { computed, ref } from "vue";
import { terminalText } from "../../view/terminal-text.ts";
import { t } from "../i18n/index.ts";
import { linesOfPatch } from "../../view/patch.ts";

const { patch } = defineProps<{ patch: string }>();
const SIGNS = { added: "+", removed: "−", same: "", gap: "⋯", remark: "" };
const lines = computed(() => linesOfPatch(patch));
const limit = ref(200);
</script>

<template>
  <div class="diff" tabindex="0">
    <div v-for="({ kind, text, number }, index) in lines.slice(0, limit)" :key="index" class="line" :class="kind">
      <span class="number" aria-hidden="true">{{ number }}</span>
      <span class="sign">{{ SIGNS[kind] }}</span>
      <span class="verbatim">{{ terminalText(text) }}</span>
    </div>
    <button v-if="lines.length > limit" type="button" class="button quiet small" @click="limit += 2000">
      {{ t("Show more ({n} lines left)", { n: lines.length - limit }) }}
    </button>
  </div>
</template>

<style scoped>
.diff {
  max-height: var(--most, 22rem);
  padding: 5px 0;
  overflow: auto;
  font: 0.78rem / 1.65 var(--mono);
  tab-size: 4;
  outline-offset: -2px;
}
.line {
  display: grid;
  grid-template-columns: 3.2em 2em minmax(0, 1fr);
  padding-right: 10px;
}
.number,
.sign {
  color: var(--muted);
  text-align: right;
  user-select: none;
}
.sign {
  text-align: center;
}
.added {
  background: var(--active-wash);
}
.added .sign {
  color: var(--active);
}
.removed {
  background: var(--bad-wash);
}
.removed .sign {
  color: var(--bad);
}
.same,
.remark {
  color: var(--soft);
}
</style>

<script setup lang="ts">
import type { Tone } from "../../protocol/panels.ts";
import { gistOf } from "../../view/describe.ts";
import type { IconName } from "../ui/icons.ts";
import TrailStep from "./TrailStep.vue";

const { tone = "muted" } = defineProps<{
  icon?: IconName;
  tone?: Tone;
  title: string;
  text: string;
  subject?: string;
}>();
</script>

<template>
  <TrailStep :icon :tone :title :subject="subject ?? gistOf(text)">
    <p class="verbatim">{{ text.trim() }}</p>
  </TrailStep>
</template>

<style scoped>
p {
  font-size: var(--small);
  line-height: 1.6;
  color: var(--soft);
}
</style>

<script setup lang="ts">
import type { Tone } from "../../protocol/panels.ts";
import { t } from "../i18n/index.ts";
import OutputText from "../text/OutputText.vue";
import TrailStep from "./TrailStep.vue";

defineProps<{ command?: string; output?: string; tone: Tone }>();
</script>

<template>
  <TrailStep
    :icon="tone === 'active' ? undefined : 'terminal'"
    :tone
    :title="t('You ran')"
    :subject="command"
    starts-open
  >
    <OutputText v-if="output" class="card" :text="output" :is-live="tone === 'active'" />
  </TrailStep>
</template>

<script setup lang="ts">
import { computed } from "vue";
import type { SubagentEnd } from "../../protocol/subagents.ts";
import { known, t } from "../i18n/index.ts";
import { CALL_STATES } from "../i18n/labels.ts";

const { end } = defineProps<{ end: SubagentEnd }>();
const lists = computed(() =>
  [
    { title: t("Files read"), paths: end.read },
    { title: t("Files written"), paths: end.changed },
    { title: t("Changed while its commands ran"), paths: end.changedMeanwhile },
    { title: t("Changed over another agent's work"), paths: end.overwritten },
  ].filter(({ paths }) => paths.length > 0),
);
</script>

<template>
  <section class="card stack record" :aria-label="t('What Cairn saw')">
    <div>
      <h2>{{ t("What Cairn saw") }}</h2>
      <p class="muted verbatim">
        {{ end.outcome.reason ? known(end.outcome.reason) : t("The report is the subagent's own claim.") }}
        <template v-if="end.mayHaveChangedMore">{{ t("What its commands changed is not known.") }}</template>
        <template v-else-if="end.changed.length + end.changedMeanwhile.length === 0">{{
          t("It changed no file.")
        }}</template>
      </p>
    </div>
    <div v-for="{ title, paths } in lists" :key="title">
      <h3 class="caption">{{ title }}</h3>
      <p class="verbatim list" tabindex="0"><code>{{ paths.join(", ") }}</code></p>
    </div>
    <div v-if="end.commands.length > 0">
      <h3 class="caption">{{ t("Commands") }}</h3>
      <ul class="list" tabindex="0">
        <li v-for="({ command, outcome }, index) in end.commands" :key="index" class="row">
          <code class="grow clip" :title="command">{{ command }}</code>
          <span class="badge" :data-tone="CALL_STATES[outcome].tone">{{ t(CALL_STATES[outcome].text) }}</span>
        </li>
      </ul>
    </div>
  </section>
</template>

<style scoped>
.record {
  gap: 10px;
  padding: 12px 14px;
  font-size: var(--small);
}
.list {
  max-height: 12rem;
  overflow-y: auto;
}
li + li {
  margin-top: 3px;
}
</style>

<script setup lang="ts">
import { computed } from "vue";
import { isAtWork } from "../../view/subagents.ts";
import { t } from "../i18n/index.ts";
import { useSession } from "../session/context.ts";
import { route, sessionLink } from "../state/route.ts";
import { standingOf } from "./facts.ts";

const session = useSession();
/** Those at work stay in sight when their cards have scrolled away. From within one, all are a click away. */
const shown = computed(() =>
  session.view.subagents
    .filter((subagent) => route.value.subagentId ?? isAtWork(subagent))
    .map((subagent) => ({
      id: subagent.id,
      brief: subagent.brief.slice(0, 200),
      ...standingOf(subagent, session.isUnsure),
    })),
);
</script>

<template>
  <div v-if="shown.length > (route.subagentId ? 1 : 0)" class="row strip" role="group" :aria-label="t('Subagents')">
    <a
      v-for="{ id, brief, text, tone } in shown"
      :key="id"
      class="button quiet small"
      :href="sessionLink(session.id, id)"
      :title="brief"
      :aria-current="id === route.subagentId ? 'page' : undefined"
    >
      <span class="pebble" :data-tone="tone" /><strong>{{ id }}</strong> {{ text }}
    </a>
  </div>
</template>

<style scoped>
.strip {
  gap: 2px;
  padding: 3px;
  margin-block: -3px -5px;
  overflow-x: auto;
}
strong {
  font-weight: 600;
}
.button[aria-current] {
  color: var(--ink);
  background: var(--selected);
}
</style>

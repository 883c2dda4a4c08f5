<script setup lang="ts">
import { computed } from "vue";
import { known, t } from "../i18n/index.ts";
import ActionButtons from "../panels/ActionButtons.vue";
import { useSession } from "../session/context.ts";
import Icon from "../ui/Icon.vue";
import { latestRunStart } from "../../view/rows.ts";

const session = useSession();
/** The session's latest change may be an earlier run's. */
const changes = computed(() => {
  const panel = session.view.panels.find(({ key }) => key === "changes")?.panel;
  return panel?.kind === "diff" && (panel.at ?? 0) >= latestRunStart(session.view.items) ? panel : undefined;
});
</script>

<template>
  <div v-if="changes" class="card row wrap changed">
    <Icon class="muted" name="file" />
    <span class="grow clip"
      >{{ known(changes.title)
      }}<span class="muted paths">{{ changes.files.map(({ path }) => path).join(", ") }}</span></span
    >
    <button type="button" class="button small" @click="session.panel = 'changes'">{{ t("Review") }}</button>
    <ActionButtons :actions="changes.actions" />
  </div>
</template>

<style scoped>
.changed {
  padding: 8px 12px 8px 17px;
  font-size: var(--small);
}
.grow {
  flex-basis: 9rem;
  padding-left: 7px;
}
.paths {
  margin-left: 10px;
}
</style>

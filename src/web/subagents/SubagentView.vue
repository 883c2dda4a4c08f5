<script setup lang="ts">
import { computed, shallowRef, watch } from "vue";
import { messageOf } from "../../protocol/outcome.ts";
import type { Subagent } from "../../protocol/subagents.ts";
import type { View } from "../../protocol/view.ts";
import { known, t } from "../i18n/index.ts";
import { useSession } from "../session/context.ts";
import { api, sessionPath } from "../state/api.ts";
import { useNow } from "../state/clock.ts";
import { sessions } from "../state/link.ts";
import { sessionLink } from "../state/route.ts";
import CopyButton from "../ui/CopyButton.vue";
import Icon from "../ui/Icon.vue";
import { figuresOf, standingOf } from "./facts.ts";
import SubagentTranscript from "./SubagentTranscript.vue";

const { subagent } = defineProps<{ subagent: Subagent }>();
const session = useSession();
const now = useNow(1000);
const standing = computed(() => standingOf(subagent, session.isUnsure));
const logged = shallowRef<{ view?: View; problem?: string }>({});
const view = computed(() => subagent.view ?? logged.value.view);

// One that last worked in another process is read from its log, and again whenever the parent's log has grown.
watch(
  () => !subagent.view && (sessions.value?.find(({ id }) => id === session.id)?.updatedAt ?? true),
  async (isNeeded) => {
    if (isNeeded)
      logged.value = await api<Subagent>(sessionPath(session.id, `/subagents/${subagent.id}`)).catch(
        (error: unknown) => ({ problem: messageOf(error) }),
      );
  },
  { immediate: true },
);
</script>

<template>
  <div class="column" :data-tone="standing.tone">
    <div class="row bar">
      <a class="button quiet small back" :href="sessionLink(session.id)"
        ><Icon name="chevronRight" :size="14" />{{ t("Back") }}</a
      >
      <h2>{{ t("Subagent {id}", { id: subagent.id }) }}</h2>
      <span id="subagent-status" class="badge" role="status">{{ standing.text }}</span>
      <span v-if="subagent.readOnly" class="badge" data-tone="muted">{{ t("Read-only") }}</span>
      <span class="grow clip muted facts">{{
        [subagent.model, figuresOf(subagent, now)].filter(Boolean).join(" · ")
      }}</span>
      <CopyButton v-if="subagent.file" :text="subagent.file" :label="t('Copy the path of its log')" />
    </div>
  </div>
  <SubagentTranscript v-if="view" :subagent :view />
  <p v-else class="column grow muted verbatim">{{ known(logged.problem ?? "") }}</p>
</template>

<style scoped>
.bar {
  padding-bottom: 8px;
  border-bottom: 1px solid var(--line);
}
h2 {
  flex: none;
}
.button.back {
  gap: 2px;
  padding-left: 2px;
  margin-left: -6px;
}
.back svg {
  rotate: 180deg;
}
.facts {
  font-size: var(--tiny);
  font-variant-numeric: tabular-nums;
  text-align: right;
}
</style>

<script setup lang="ts">
import { computed } from "vue";
import type { Subagent } from "../../protocol/subagents.ts";
import type { View } from "../../protocol/view.ts";
import { isAtWork } from "../../view/subagents.ts";
import { t } from "../i18n/index.ts";
import { provideSession, useSession } from "../session/context.ts";
import NoteStep from "../transcript/NoteStep.vue";
import TranscriptList from "../transcript/TranscriptList.vue";
import { activityOf } from "./facts.ts";
import SubagentRecord from "./SubagentRecord.vue";

const { subagent, view } = defineProps<{ subagent: Subagent; view: View }>();
const parent = useSession();
provideSession(
  parent.id,
  computed(() => ({ view, presence: parent.presence })),
  { isSubagent: true },
);
const isSilent = computed(() => !parent.isUnsure && view.draft?.length === 0 && activityOf(subagent) !== "");
</script>

<template>
  <TranscriptList>
    <NoteStep
      v-for="(text, index) in view.queue.steering"
      :key="index"
      icon="clock"
      :title="t(isAtWork(subagent) ? 'Next step' : 'Not delivered')"
      :text
    />
    <p v-if="isSilent" class="row muted silence">
      <span class="pebble" data-tone="active" />{{ activityOf(subagent) }}
    </p>
    <SubagentRecord v-if="subagent.end" :end="subagent.end" />
  </TranscriptList>
</template>

<style scoped>
.silence {
  gap: 14px;
  padding-left: 5px;
  font-size: var(--small);
}
</style>

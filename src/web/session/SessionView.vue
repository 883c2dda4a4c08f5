<script setup lang="ts">
import { computed, watch } from "vue";
import type { Presence } from "../../protocol/page.ts";
import type { View } from "../../protocol/view.ts";
import { subagentIn } from "../../view/subagents.ts";
import ComposerBox from "../composer/ComposerBox.vue";
import NoModel from "../home/NoModel.vue";
import { t } from "../i18n/index.ts";
import { hasContent, isLive } from "../panels/actions.ts";
import PanelPane from "../panels/PanelPane.vue";
import { isWide } from "../state/layout.ts";
import { overview } from "../state/link.ts";
import { route } from "../state/route.ts";
import { folderName } from "../state/sessions.ts";
import SteerBox from "../subagents/SteerBox.vue";
import SubagentStrip from "../subagents/SubagentStrip.vue";
import SubagentView from "../subagents/SubagentView.vue";
import NoticeLine from "../transcript/NoticeLine.vue";
import TranscriptList from "../transcript/TranscriptList.vue";
import HeroBlock from "../ui/HeroBlock.vue";
import { provideSession } from "./context.ts";
import DialogCard from "./DialogCard.vue";
import QueueList from "./QueueList.vue";
import SessionHeader from "./SessionHeader.vue";
import StatusLine from "./StatusLine.vue";
import WidgetList from "./WidgetList.vue";

const { id, shown } = defineProps<{ id: string; shown: { view: View; presence: Presence } }>();
const session = provideSession(
  id,
  computed(() => shown),
);
const isBlank = computed(() => shown.view.items.length === 0 && !session.isRunning && !session.shell);
const dialog = computed(() => {
  const { dialogs } = shown.view;
  return (subagent.value && dialogs.find(({ subagentId }) => subagentId === subagent.value!.id)) ?? dialogs[0];
});
const subagent = computed(() => subagentIn(shown.view, route.value.subagentId));

// A new session starts at once, to show its protection and its model, which may be an extension's. A stored one is read without a process.
watch(
  () => (overview.value?.problem ? undefined : overview.value?.models.length),
  (models) => models !== undefined && isBlank.value && session.wake(),
  { immediate: true },
);
// Where there is room, a graph comes into view when it first has something in it.
watch(
  () => shown.view.panels.find(({ panel }) => panel.kind === "graph" && hasContent(panel))?.key,
  (key) => isWide.value && session.isRunning && (session.panel ??= key),
  { immediate: true },
);
// So does the browser, which may be opened with no run going on.
watch(
  () => shown.view.panels.find(({ panel }) => isLive(panel))?.key,
  (key) => isWide.value && (session.panel ??= key),
);
// Where there is no room, the pane would cover a question.
watch([() => dialog.value?.id, isWide], ([asked, wide]) => asked && !wide && (session.panel = undefined));
</script>

<template>
  <div class="session">
    <div class="conversation" :inert="session.panel !== undefined && !isWide">
      <SessionHeader />
      <div v-if="isBlank" class="blank">
        <HeroBlock :title="t('What shall we do in {folder}?', { folder: folderName(shown.view.session.cwd) })">
          <p class="muted">
            {{ t("Say what you want. Add a command under “Done when”, and Cairn keeps at it until that passes.") }}
          </p>
          <NoModel v-if="overview?.problem || (shown.presence === 'awake' && !shown.view.model)" />
          <NoticeLine v-for="alert in shown.view.alerts" :key="alert.seq" :notice="alert" />
        </HeroBlock>
      </div>
      <SubagentView v-else-if="subagent" :key="subagent.id" :subagent />
      <TranscriptList v-else />
      <div class="column dock">
        <DialogCard v-if="dialog && !session.isUnsure" :key="dialog.id" :dialog />
        <SubagentStrip />
        <QueueList v-if="!subagent" />
        <WidgetList placement="aboveEditor" />
        <SteerBox v-if="subagent && !session.isUnsure" :key="subagent.id" :subagent />
        <ComposerBox v-show="!subagent" />
        <WidgetList placement="belowEditor" />
        <StatusLine />
      </div>
    </div>
    <PanelPane v-if="session.panel !== undefined" />
  </div>
</template>

<style scoped>
.session {
  display: flex;
  flex: 1;
  min-height: 0;
}
.conversation {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-width: 0;
  container-type: inline-size;
}
.blank {
  display: grid;
  flex: 1;
  overflow: auto;
}
.dock {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 8px;
  padding-bottom: 8px;
}
</style>

<script setup lang="ts">
import { defineAsyncComponent } from "vue";
import type { Panel } from "../../protocol/panels.ts";
import { known, t } from "../i18n/index.ts";
import { useSession } from "../session/context.ts";
import DiffCount from "../text/DiffCount.vue";
import DiffView from "../text/DiffView.vue";
import PictureBlock from "../text/PictureBlock.vue";
import FieldsForm from "../ui/FieldsForm.vue";
import FoldBlock from "../ui/FoldBlock.vue";
import ActionButtons from "./ActionButtons.vue";
import { hasContent, submit } from "./actions.ts";
import RowCard from "./RowCard.vue";

const GraphPanel = defineAsyncComponent(() => import("./GraphPanel.vue"));
const LivePicture = defineAsyncComponent(() => import("./LivePicture.vue"));
const FILES_OPEN = 5;

defineProps<{ panel: Panel }>();
const session = useSession();
</script>

<template>
  <p v-if="!hasContent(panel)" class="muted none">{{ t("Nothing here yet.") }}</p>
  <GraphPanel v-else-if="panel.kind === 'graph'" :nodes="panel.nodes" />
  <div v-else class="stack body" tabindex="0">
    <p v-if="panel.title.includes(': ')" class="caption">{{ known(panel.title) }}</p>
    <p v-if="panel.kind === 'text'" class="callout verbatim" :data-tone="panel.tone ?? 'plain'">{{ panel.text }}</p>
    <template v-else-if="panel.kind === 'list'"><RowCard v-for="row in panel.rows" :key="row.id" :row /></template>
    <template v-else-if="panel.kind === 'diff'">
      <FoldBlock v-for="({ path, patch }, index) in panel.files" :key="path" :starts-open="index < FILES_OPEN">
        <template #head><code class="grow verbatim">{{ path }}</code><DiffCount :patch /></template>
        <DiffView class="card" :patch />
      </FoldBlock>
    </template>
    <LivePicture
      v-else-if="panel.kind === 'image' && panel.live"
      :still="panel"
      :live="panel.live"
      :caption="panel.caption"
    />
    <figure v-else-if="panel.kind === 'image'" class="stack">
      <PictureBlock :image="panel" :alt="panel.caption ?? panel.title" />
      <figcaption v-if="panel.caption" class="muted verbatim">{{ panel.caption }}</figcaption>
    </figure>
    <FieldsForm
      v-else-if="panel.kind === 'form'"
      :key="JSON.stringify(panel.submit)"
      :fields="panel.submit.fields"
      :accept="known(panel.submit.label)"
      :run="(values) => submit(session.id, (panel as Extract<Panel, { kind: 'form' }>).submit, values)"
    />
  </div>
  <ActionButtons class="actions" :actions="panel.actions" />
</template>

<style scoped>
.body {
  --most: none;
  flex: 1;
  gap: 8px;
  align-content: start;
  padding: 2px 16px 16px;
  overflow-y: auto;
  outline-offset: -2px;
}
.none {
  margin: auto;
}
.actions {
  padding: 10px 16px;
  border-top: 1px solid var(--line);
}
</style>

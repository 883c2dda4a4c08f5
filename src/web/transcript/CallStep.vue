<script setup lang="ts">
import { computed } from "vue";
import { textOf } from "../../protocol/messages.ts";
import type { ItemOf } from "../../protocol/view.ts";
import { describeCall } from "../../view/describe.ts";
import { t } from "../i18n/index.ts";
import { CALL_STATES, toolName } from "../i18n/labels.ts";
import PanelBody from "../panels/PanelBody.vue";
import { useSession } from "../session/context.ts";
import DiffCount from "../text/DiffCount.vue";
import DiffView from "../text/DiffView.vue";
import OutputText from "../text/OutputText.vue";
import PictureBlock from "../text/PictureBlock.vue";
import TrailStep from "./TrailStep.vue";

const { call } = defineProps<{ call: ItemOf<"call"> }>();
const session = useSession();
/** A call may make one of its own, as a task does to run its check, and then waits for that one's approval. */
const state = computed(() =>
  call.state === "running" &&
  session.view.dialogs.some(({ toolCallId, subagentId }) => toolCallId !== undefined && !subagentId) &&
  call.tool === "task"
    ? "awaiting"
    : call.state,
);
const label = computed(() => CALL_STATES[state.value]);
const args = computed(() => call.runningArgs ?? call.args);
const drawing = computed(() => call.output?.drawing);
const subject = computed(
  () => drawing.value?.title ?? describeCall(call.tool, args.value).slice(call.tool.length).trim(),
);
const output = computed(() => textOf(call.output?.content ?? []));
const images = computed(() => call.output?.content.filter((block) => block.type === "image") ?? []);
const patch = computed(() => {
  const given = (call.output?.details as { patch?: unknown } | null | undefined)?.patch;
  return typeof given === "string" && call.state === "succeeded" ? given : "";
});
const request = computed(() =>
  call.tool === "bash" && typeof args.value.command === "string"
    ? `$ ${args.value.command}`
    : JSON.stringify(args.value, null, 2),
);
const startsOpen = computed(
  () => patch.value !== "" || drawing.value?.body !== undefined || (output.value !== "" && call.state !== "succeeded"),
);
</script>

<template>
  <TrailStep
    :icon="state === 'running' ? undefined : label.icon"
    :tone="label.tone"
    :title="toolName(call.tool)"
    :subject
    :starts-open
    :data-call="call.callId"
    :data-state="state"
  >
    <template #beside><DiffCount v-if="patch" :patch /></template>
    <template #state>
      <span :class="call.state === 'succeeded' ? 'unseen' : 'state'">{{ t(label.text) }}</span>
    </template>
    <div class="card">
      <template v-if="drawing?.body">
        <OutputText class="request" :text="request" />
        <div class="drawn"><PanelBody :panel="{ ...drawing.body, title: '' }" /></div>
      </template>
      <DiffView v-else-if="patch" :patch />
      <template v-else>
        <OutputText class="request" :text="request" />
        <OutputText v-if="output" :text="output" :is-live="call.state === 'running'" />
        <PictureBlock v-for="(image, index) in images" :key="index" :image :alt="subject" />
      </template>
    </div>
  </TrailStep>
</template>

<style scoped>
.state {
  flex: none;
  font-size: var(--tiny);
  font-weight: 500;
  color: var(--tone);
}
.card {
  overflow: hidden;
  border-radius: 9px;
}
.card > * + * {
  border-top: 1px solid var(--line);
}
.drawn {
  padding-top: 14px;
}
.card > .request {
  --most: 8rem;
  color: var(--ink);
}
</style>

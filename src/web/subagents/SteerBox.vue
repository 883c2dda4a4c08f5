<script setup lang="ts">
import { ref } from "vue";
import type { Subagent } from "../../protocol/subagents.ts";
import { isAtWork } from "../../view/subagents.ts";
import { isSendKey } from "../composer/keys.ts";
import { t } from "../i18n/index.ts";
import { useSession } from "../session/context.ts";
import { send } from "../state/api.ts";
import { stored } from "../state/stored.ts";
import StopButton from "./StopButton.vue";

const { subagent } = defineProps<{ subagent: Subagent }>();
const session = useSession();
const text = stored(`steer:${subagent.id}:${session.id}`, "");
const isSending = ref(false);

/** The words stay until they are accepted: the subagent may end as they are typed. */
async function submit(): Promise<void> {
  const message = text.value;
  if (!message.trim() || isSending.value) return;
  isSending.value = true;
  await send(session.id, { type: "steer_subagent", subagentId: subagent.id, message }).finally(
    () => (isSending.value = false),
  );
  if (text.value.startsWith(message)) text.value = text.value.slice(message.length);
}

function onKey(event: KeyboardEvent): unknown {
  if (!isSendKey(event)) return undefined;
  event.preventDefault();
  return submit();
}
</script>

<template>
  <form v-if="isAtWork(subagent) || text" class="card row steer" @submit.prevent="submit">
    <textarea
      v-model="text"
      class="grow"
      rows="2"
      :aria-label="t('Steer subagent {id}', { id: subagent.id })"
      :placeholder="t('Steer subagent {id}', { id: subagent.id })"
      @keydown="onKey"
    />
    <button class="button primary" :disabled="!text.trim() || !isAtWork(subagent)">{{ t("Steer") }}</button>
    <StopButton v-if="isAtWork(subagent)" :subagent-id="subagent.id" />
  </form>
</template>

<style scoped>
.steer {
  gap: 6px;
  align-items: end;
  padding: 8px 8px 8px 15px;
  border-color: var(--line-strong);
  border-radius: 16px;
  box-shadow: var(--lift);
}
.steer:has(textarea:focus) {
  border-color: var(--stone);
}
textarea {
  padding-top: 4px;
  font-size: var(--reading);
  resize: none;
  outline: 0;
}
</style>

<script setup lang="ts">
import { computed, nextTick, ref, useTemplateRef } from "vue";
import { t } from "../i18n/index.ts";
import { useSession } from "../session/context.ts";
import Icon from "../ui/Icon.vue";
import IconButton from "../ui/IconButton.vue";
import { isComposing } from "./keys.ts";

const session = useSession();
const isAsked = ref(false);
const isShown = computed(() => isAsked.value || session.check !== "");
const field = useTemplateRef("field");

async function show(): Promise<void> {
  isAsked.value = true;
  await nextTick();
  field.value?.focus();
}

const toPrompt = (): void => document.getElementById("prompt")?.focus();

function clear(): void {
  [session.check, isAsked.value] = ["", false];
  toPrompt();
}
</script>

<template>
  <div
    v-if="isShown"
    class="row check"
    :title="session.isRunning ? t('A run keeps the check that it started with.') : undefined"
  >
    <label class="row grow">
      <Icon name="flag" :size="14" />{{ t("Done when") }}
      <input
        ref="field"
        v-model="session.check"
        class="grow"
        :readonly="session.isRunning"
        :placeholder="t('this command passes, such as npm test')"
        spellcheck="false"
        autocapitalize="off"
        @focus="isAsked = true"
        @keydown.enter.prevent="isComposing($event) || toPrompt()"
      />
    </label>
    <IconButton
      class="small"
      icon="close"
      :label="t('Remove the check')"
      :disabled="session.isRunning"
      @click="clear"
    />
  </div>
  <div class="row bar">
    <slot name="before" />
    <button
      v-if="!isShown && !session.isRunning"
      type="button"
      class="button quiet"
      :aria-label="t('Done when')"
      @click="show"
    >
      <Icon name="flag" /><span class="words">{{ t("Done when") }}</span>
    </button>
    <slot />
  </div>
</template>

<style scoped>
.check {
  padding: 2px 2px 2px 9px;
  margin: 2px 8px;
  font-size: var(--small);
  color: var(--soft);
  background: var(--sunken);
  border-radius: 9px;
}
.check:has(input:focus) {
  outline: 2px solid var(--active);
}
.check svg {
  color: var(--blaze);
}
input {
  font-family: var(--mono);
  font-size: 0.78rem;
  color: var(--ink);
  outline: 0;
}
input::placeholder {
  font-family: var(--sans);
}
.bar {
  gap: 2px;
  padding: 4px 8px 8px;
}
@container (max-width: 520px) {
  .words {
    display: none;
  }
}
</style>

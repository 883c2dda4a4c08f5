<script setup lang="ts">
import { computed, onBeforeUnmount, onMounted, useId, useTemplateRef } from "vue";
import type { DialogAnswer } from "../../protocol/dialogs.ts";
import type { Field } from "../../protocol/panels.ts";
import type { OpenDialog } from "../../protocol/view.ts";
import { approvalQuestion, ownTitle } from "../../view/questions.ts";
import { terminalText } from "../../view/terminal-text.ts";
import { known, t } from "../i18n/index.ts";
import { send } from "../state/api.ts";
import { sessionLink } from "../state/route.ts";
import FieldsForm from "../ui/FieldsForm.vue";
import Icon from "../ui/Icon.vue";
import IconButton from "../ui/IconButton.vue";
import ApprovalDetails from "./ApprovalDetails.vue";
import { useSession } from "./context.ts";

const { dialog } = defineProps<{ dialog: OpenDialog }>();
const session = useSession();
const id = useId();
const approval = computed(() => (dialog.method === "select" ? dialog.approval : undefined));

/** An extension's title may run to many lines, of which the first is the question. */
const words = computed(() => {
  if (approval.value) return { title: t(approvalQuestion(approval.value), { tool: approval.value.tool }) };
  const [title = "", ...rest] = terminalText(ownTitle(dialog)).split("\n");
  return {
    title: known(title),
    body: [...rest, dialog.method === "confirm" ? terminalText(dialog.message) : ""].join("\n").trim(),
  };
});

const field = computed((): Field | undefined => {
  const named = { name: "value", label: "Your answer" };
  if (dialog.method === "input") return { ...named, input: "line", placeholder: dialog.placeholder };
  return dialog.method === "editor" ? { ...named, input: "lines", value: dialog.prefill } : undefined;
});

const answer = (given: DialogAnswer & { cancelled?: boolean }): Promise<void> =>
  send(session.id, { type: "extension_ui_response", id: dialog.id, ...given });

/** The next question comes in the same place, where the second half of a double click would answer it unread. */
const refuseDoubleClick = (event: MouseEvent): unknown => event.detail > 1 && event.stopPropagation();

// The card takes the focus, and not a button on it: a key meant for something else must approve nothing.
const card = useTemplateRef("card");
onMounted(() => {
  if (!(document.activeElement as HTMLInputElement | null)?.value)
    (card.value!.querySelector<HTMLElement>(".field") ?? card.value!).focus();
});
onBeforeUnmount(() => card.value!.contains(document.activeElement) && document.getElementById("prompt")?.focus());
</script>

<template>
  <section
    ref="card"
    class="card dialog"
    role="alertdialog"
    :aria-labelledby="id"
    tabindex="-1"
    @click.capture="refuseDoubleClick"
  >
    <div class="row">
      <Icon class="sign" :name="approval ? 'shield' : 'question'" />
      <h2 :id class="grow verbatim">{{ words.title }}</h2>
      <a
        v-if="dialog.subagentId"
        class="badge"
        data-tone="warning"
        :href="sessionLink(session.id, dialog.subagentId)"
        >{{ t("Subagent {id}", { id: dialog.subagentId }) }}</a
      >
      <IconButton class="small" icon="close" :label="t('Dismiss')" @click="answer({ cancelled: true })" />
    </div>
    <ApprovalDetails v-if="approval" :approval />
    <p v-else-if="words.body" class="verbatim body" tabindex="0">{{ known(words.body) }}</p>

    <div v-if="dialog.method === 'select'" class="row wrap options">
      <button
        v-for="(value, index) in dialog.options"
        :key="index"
        type="button"
        class="button"
        :class="{ primary: approval && index === 0 }"
        @click="answer({ value })"
      >
        {{ known(value) }}
      </button>
    </div>
    <FieldsForm
      v-else-if="field"
      :fields="[field]"
      :accept="t('Answer')"
      :run="({ value }) => answer({ value: String(value) })"
    />
    <div v-else class="row">
      <button type="button" class="button primary" @click="answer({ confirmed: true })">{{ t("Yes") }}</button>
      <button type="button" class="button" @click="answer({ confirmed: false })">{{ t("No") }}</button>
    </div>
  </section>
</template>

<style scoped>
.dialog {
  /* On a short screen the diff gives way, so that the reasons stay in view. */
  --most: clamp(4rem, 62dvh - 17rem, 26vh);
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 10px;
  max-height: 62dvh;
  padding: 12px 14px 14px;
  overflow-y: auto;
  border-color: color-mix(in srgb, var(--warning) 55%, var(--line));
  border-radius: 16px;
  outline: 0;
  box-shadow:
    0 0 0 3px var(--warning-wash),
    var(--lift);
  animation: rise 0.25s var(--ease);
}
.sign {
  color: var(--warning);
}
.body {
  max-height: var(--most);
  overflow-y: auto;
  font-size: var(--small);
  color: var(--soft);
}
.options {
  position: sticky;
  bottom: -14px;
  padding-block: 4px 14px;
  margin-block: -4px -14px;
  background: var(--raised);
}
.options .button {
  max-width: 100%;
}
</style>

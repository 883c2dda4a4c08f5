<script setup lang="ts">
import { computed, nextTick, ref, useTemplateRef } from "vue";
import type { Attachment } from "../../protocol/page.ts";
import type { ItemOf } from "../../protocol/view.ts";
import { attachedIn, typedIn } from "../../view/tags.ts";
import AttachmentChip from "../composer/AttachmentChip.vue";
import { isSendKey } from "../composer/keys.ts";
import { sendOrReturn } from "../composer/prompt.ts";
import { t } from "../i18n/index.ts";
import { useSession } from "../session/context.ts";
import { send } from "../state/api.ts";
import CopyButton from "../ui/CopyButton.vue";
import IconButton from "../ui/IconButton.vue";

const { item } = defineProps<{ item: ItemOf<"user"> }>();
const session = useSession();
const edited = ref<string>();
const editor = useTemplateRef("editor");

const typed = computed(() => typedIn(item));
/** A skill is in the words, so a resend loads it afresh. */
const blocks = computed(() =>
  item.attachments.filter((block) => block.type === "image" || attachedIn(block.text).kind !== "skill"),
);
const attachments = computed(() =>
  blocks.value.map((block): Attachment => {
    if (block.type === "image") return { ...block, name: t("Picture") };
    const attached = attachedIn(block.text);
    return { type: "text", name: attached.kind === "text" ? t("Attachment") : attached.name, text: attached.text };
  }),
);

async function edit(): Promise<void> {
  edited.value = typed.value;
  await nextTick();
  editor.value?.focus();
}

/** Going back removes this row, so from then on the words are safe only in the composer. */
async function resend(): Promise<void> {
  // An extension rewords the new text afresh.
  const isOwn = blocks.value.map((block) => block.type === "image" || block.origin !== "extension");
  const prompt = { text: edited.value!, attachments: attachments.value.filter((_, index) => isOwn[index]) };
  await send(session.id, { type: "branch", entryId: item.id });
  await sendOrReturn(session, prompt);
}

function onKey(event: KeyboardEvent): unknown {
  if (event.key === "Escape" && !event.isComposing) edited.value = undefined;
  if (!isSendKey(event)) return undefined;
  event.preventDefault();
  return edited.value?.trim() && resend();
}
</script>

<template>
  <div class="user">
    <div v-if="attachments.length > 0" class="row wrap">
      <AttachmentChip v-for="(attachment, index) in attachments" :key="index" :attachment />
    </div>
    <form v-if="edited !== undefined" class="stack editor" @submit.prevent="resend">
      <textarea
        ref="editor"
        v-model="edited"
        class="field"
        rows="3"
        :aria-label="t('Edit and resend')"
        @keydown="onKey"
      />
      <div class="row">
        <p class="grow muted">{{ t("The conversation goes back to here. Your files don't.") }}</p>
        <button type="button" class="button" @click="edited = undefined">{{ t("Cancel") }}</button>
        <button class="button primary" :disabled="!edited.trim()">{{ t("Resend") }}</button>
      </div>
    </form>
    <div v-else-if="item.text" class="said">
      <span class="actions">
        <CopyButton :text="typed" />
        <IconButton
          v-if="!session.isRunning && !session.isSubagent"
          class="small"
          icon="pencil"
          :label="t('Edit and resend')"
          @click="edit"
        />
      </span>
      <p class="verbatim bubble">{{ typed }}</p>
    </div>
  </div>
</template>

<style scoped>
.user {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 6px;
  justify-items: end;
  padding-block: 10px 6px;
}
.said {
  display: flex;
  gap: 6px;
  align-items: end;
  max-width: 92%;
}
.bubble {
  padding: 9px 15px;
  font-size: var(--reading);
  line-height: 1.55;
  background: var(--selected);
  border-radius: 18px 20px 6px 18px;
}
.actions {
  display: flex;
}
@media (hover: hover) {
  .said:not(:hover, :focus-within) .actions {
    opacity: 0;
  }
}
.editor {
  gap: 8px;
  width: 100%;
}
.editor p {
  font-size: var(--tiny);
}
</style>
